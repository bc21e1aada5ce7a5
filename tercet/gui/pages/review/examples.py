"""Giving values to example items, which sets the scale of exports."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from tercet.gui.document import Document
from tercet.gui.widgets.controls import Table, button, text
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.item_images import preview_image
from tercet.gui.widgets.layouts import form, row
from tercet.gui.widgets.number_field import NumberField
from tercet.gui.widgets.picture import Picture
from tercet.study import Study
from tercet.workflow.results.places import place_in_words
from tercet.workflow.results.scale import with_example
from tercet.workflow.setup.settings import with_settings

_ABOUT = (
    "Exports then use your scale. One example, such as a neutral face at 0, sets where the scale "
    "starts. A second, far from the first, sets its unit."
)


class ExamplesDialog(FormDialog):
    def __init__(self, document: Document, item: int) -> None:
        study, self._construct = document.study, document.construct
        self._document, self._item = document, item
        self._before = dict(study.examples_of(self._construct)[["item", "value"]].tolist())
        self._values = {item: 0.0} | self._before
        picture = Picture()
        picture.set_image(preview_image(document.path, study, item, 640))
        picture.setMinimumHeight(0 if picture.image.isNull() else 160)
        self.value = NumberField(minimum=-1e6, maximum=1e6, value=self._values[item])
        self.value.valueChanged.connect(self._set)
        self.table = Table("Examples", ("Value", "Where"))
        self.table.setFixedHeight(140)
        self.remove = button("Remove the selected example", self._remove, "link")
        self.shown = QCheckBox("Show the examples to annotators, with their instructions")
        self.shown.setChecked(study.settings.examples == "shown")
        field = form((f"The value at {place_in_words(study, item)}", self.value))
        about, remove = text(_ABOUT, "muted"), row(self.remove, None)
        content = about, picture, field, self.table, remove, self.shown
        save = partial(document.save, self._change)
        super().__init__(document.window, "Examples", "Save", save, *content)
        self._list()
        self.value.selectAll()

    def _set(self, value: float) -> None:
        self._values[self._item] = value
        self._list()

    def _remove(self) -> None:
        if self.table.selectedItems():
            del self._values[list(self._values)[self.table.currentRow()]]
            self._list()

    def _list(self) -> None:
        study = self._document.study
        self.table.fill(
            [(f"{v:g}", place_in_words(study, item)) for item, v in self._values.items()]
        )

    def _change(self, study: Study) -> Study:
        items = self._before | self._values
        study = with_settings(study, examples="shown" if self.shown.isChecked() else "hidden")
        for item in items:
            if self._before.get(item) != self._values.get(item):
                study = with_example(study, self._construct, item, self._values.get(item))
        return study
