"""The frames at both ends of an attribute."""

from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.item_images import for_the_lead
from tercet.gui.widgets.parts import column, row, shortened, text, tooltip
from tercet.gui.widgets.picture import Picture
from tercet.workflow.results.places import place_in_words
from tercet.workflow.sources.table import has_pictures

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
                picture.set_image(for_the_lead(path, study, items[index], 256))
                picture.setToolTip(tooltip(names[index]))
