"""One attribute: its curve or map, the frames at its ends, and what can be done with it."""

from PySide6.QtWidgets import QCheckBox, QFrame, QSizePolicy, QWidget

from tercet.gui.document import Document
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.thumbnail_map import HINT, ThumbnailMap
from tercet.gui.widgets.construct_form import ConstructForm
from tercet.gui.widgets.controls import button, shortened, text, tooltip
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.item_images import preview_image
from tercet.gui.widgets.layouts import column, row
from tercet.gui.widgets.picture import Picture
from tercet.words import counted
from tercet.workflow.results.attributes import GAP_WARNING, Attributes, with_named_attribute
from tercet.workflow.results.places import place_in_words
from tercet.workflow.sources.table import has_pictures


class AttributeCard(QFrame):
    def __init__(self, document: Document, attribute: int, is_map: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._document, self._attribute = document, attribute
        self._found: Attributes | None = None
        self._named: int | None = None
        self.is_map = is_map
        self.title, self.share = text(role="strong", wrap=False), text(role="muted", wrap=False)
        self.share.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.plot = ThumbnailMap() if is_map else LabelPlot()
        self.plot.setMinimumHeight(300 if is_map else 110)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setToolTip(tooltip(HINT) if is_map else "")
        self._count = 2 if is_map else 4
        titles = ("Left", "Right", "Bottom", "Top") if is_map else ("Lowest", "Highest")
        self.ends = [End(document, title, self._count) for title in titles]
        self.name_button = button("Name it…", self._name)
        self.label_button = button("See its label", lambda: self._open("Review"))
        self.refine_button = button("Refine it", lambda: self._open("Annotate"))
        actions = (self.name_button, self.label_button, self.refine_button)
        heading = row(self.title, self.share, *actions, grow=self.share)
        pairs = (row(*self.ends[at : at + 2], spacing=24) for at in range(0, len(titles), 2))
        self.warning = text(GAP_WARNING, "bad")
        self.setLayout(
            column(heading, self.warning, self.plot, *pairs, spacing=4, margin=12, grow=self.plot)
        )

    def show_attribute(self, found: Attributes, named: int | None) -> None:
        """`named` is the construct that the attribute has become, if it was given a name."""
        path, study, attribute = self._document.path, self._document.study, self._attribute
        self._found, self._named, points = found, named, found.maps[attribute]
        name, count = found.names[attribute], found.counts[attribute]
        self.title.setText(
            name if named is None else f"{name}: {shortened(study.constructs[named].name, 30)}"
        )
        self.share.setText(f"{counted(count, 'answer')} ({count / len(found.answers):.0%})")
        self.warning.setVisible(attribute in found.gapped)
        self.plot.setAccessibleName(name)
        if isinstance(self.plot, ThumbnailMap):
            self.plot.show_map(path, study, points)
        else:
            self.plot.show_label(study, None, {name: points[:, 0]}, first_colour=attribute)
        sides = (found.ends(attribute, self._count, axis) for axis in range(len(self.ends) // 2))
        for end, items in zip(self.ends, (side for pair in sides for side in pair), strict=True):
            end.show_items(items)
        can_name = points.shape[1] == 1 and found.method == "groups"
        self.name_button.setVisible(can_name and named is None)
        self.name_button.setEnabled(count > 0)
        for each in (self.label_button, self.refine_button):
            each.setVisible(can_name and named is not None)

    def _name(self) -> None:
        if self._found:
            NamingDialog(self._document, self._found, self._attribute).open()

    def _open(self, page: str) -> None:
        """Open the named construct, after giving it the attribute's newer answers."""
        found, named, document = self._found, self._named, self._document
        if found is None or named is None:
            return
        construct = document.study.constructs[named]
        if document.apply(lambda old: with_named_attribute(old, found, self._attribute, construct)):
            document.choose_construct(named)
            document.page_wanted.emit(page)


_SHOWN = 3


class NamingDialog(FormDialog):
    def __init__(self, document: Document, found: Attributes, attribute: int) -> None:
        self.fields = ConstructForm(("triplets", "sorts", "mixed"))
        self.flip = QCheckBox("Swap low and high")
        self._ends = [End(document, title, _SHOWN) for title in ("Low", "High")]
        self._items = found.ends(attribute, _SHOWN)

        def submit() -> None:
            construct, flip = self.fields.construct(), self.flip.isChecked()
            document.save(lambda old: with_named_attribute(old, found, attribute, construct, flip))

        answers = counted(found.counts[attribute], "answer")
        note = text(
            f"It becomes a construct whose label rests on the {answers} that followed it. "
            "You can export that label, or refine it with more questions.",
            "muted",
        )
        title, ends = f"Name {found.names[attribute].lower()}", row(*self._ends, spacing=24)
        super().__init__(
            document.window, title, "Name it", submit, ends, self.flip, self.fields, note
        )
        self.setMinimumWidth(680)
        self.flip.toggled.connect(self._show_ends)
        self._show_ends()
        self.fields.setFocus()

    def _show_ends(self) -> None:
        order = -1 if self.flip.isChecked() else 1
        for end, items in zip(self._ends, self._items[::order], strict=True):
            end.show_items(items)


_HEIGHT = 58


class End(QWidget):
    """A few items in a row: as pictures or, where there are none, by name."""

    def __init__(self, document: Document, title: str, count: int) -> None:
        super().__init__()
        self._document = document
        self.items: list[int] = []
        self._pictures = [Picture() for _ in range(count)]
        for picture in self._pictures:
            picture.setFixedHeight(_HEIGHT)
        self._names, self.title = text(), text(title, "muted")
        self._names.hide()
        self.setLayout(column(self.title, row(*self._pictures, spacing=4), self._names, spacing=2))

    def show_items(self, items: list[int]) -> None:
        path, study, earlier = self._document.path, self._document.study, self.items
        self.items, pictured = items, has_pictures(study)
        names = [place_in_words(study, item) for item in items]
        self._names.setText(", ".join(shortened(name, 40) for name in names))
        self._names.setVisible(not pictured)
        self.setAccessibleName(f"{self.title.text()}: {self._names.text()}")
        for index, picture in enumerate(self._pictures):
            picture.setVisible(pictured and index < len(items))
            if pictured and index < len(items) and earlier[index : index + 1] != [items[index]]:
                picture.set_image(preview_image(path, study, items[index], 256))
                picture.setToolTip(tooltip(names[index]))
