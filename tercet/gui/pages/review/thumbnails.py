"""Small pictures of items: one under the pointer, and a strip from the lowest to the highest."""

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.controls import explain, shortened, text
from tercet.gui.widgets.item_images import preview_image
from tercet.gui.widgets.layouts import column, row
from tercet.gui.widgets.picture import Picture
from tercet.words import shown
from tercet.workflow.label import Label
from tercet.workflow.results.places import place_in_words
from tercet.workflow.results.review import lowest_to_highest

STRIP_LENGTH = 9
_THUMBNAIL = QSize(192, 108)


def value_in_words(label: Label | None, item: int) -> str:
    if label is None or item >= len(label.values):
        return ""
    value, lower, upper = (
        shown(curve[item], "{:.2f}").replace("-", "−")
        for curve in (label.values, label.lower, label.upper)
    )
    if np.isnan(label.values[item]):
        return "Not rated" if label.unratable[item] else "No value yet"
    return f"Label {value}" + ("" if np.isnan(label.lower[item]) else f" ({lower} to {upper})")


def thumbnail(document: Document, item: int) -> QImage:
    """The item's picture, small enough to decode quickly yet sharp on a high-density screen."""
    return preview_image(document.path, document.study, item, 2 * _THUMBNAIL.width())


class HoverCard(QFrame):
    """Floats over `page`, with the middle of its bottom edge at a given point."""

    def __init__(self, page: QWidget, document: Document) -> None:
        super().__init__(page)
        self._page, self.document = page, document
        self.setProperty("role", "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.picture, self.words = Picture(), text(wrap=False, centred=True)
        self.picture.setMinimumSize(_THUMBNAIL)
        self.setLayout(column(self.picture, self.words, spacing=4, margin=6))
        self._item: int | None = None
        self.hide()

    def show_item(self, item: int, label: Label | None, foot: QPoint) -> None:
        if item != self._item or self.isHidden():
            self._item = item
            self.picture.set_image(thumbnail(self.document, item))
            self.picture.setVisible(not self.picture.image.isNull())
            lines = place_in_words(self.document.study, item), value_in_words(label, item)
            self.words.setText("\n".join(filter(None, lines)))
            self.adjustSize()
        at = self._page.mapFromGlobal(foot)
        left = min(max(at.x() - self.width() // 2, 0), self._page.width() - self.width())
        self.move(left, max(at.y() - self.height(), 0))
        self.raise_()
        self.show()


class Strip(QWidget):
    chosen = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.items: list[int] = []
        self.low, self.high = text(role="muted", wrap=False), text(role="muted", wrap=False)
        self.buttons = [QToolButton(autoRaise=True) for _ in range(STRIP_LENGTH)]
        for index, made in enumerate(self.buttons):
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            made.setCursor(Qt.CursorShape.PointingHandCursor)
            made.clicked.connect(lambda _=False, index=index: self.chosen.emit(self.items[index]))
        self.setLayout(
            column(row(self.low, None, self.high), row(*self.buttons, spacing=0), spacing=0)
        )

    def show_label(self, label: Label, among: range) -> None:
        study = self.document.study
        self.items = lowest_to_highest(label.values, among, STRIP_LENGTH)
        construct = study.constructs[label.construct]
        ends = (self.low, "Lowest", construct.low), (self.high, "Highest", construct.high)
        for caption, end, meaning in ends:
            caption.setText(
                f"{end}: {shortened(meaning, 40)}" if meaning and label.direction_known else end
            )
        for index, made in enumerate(self.buttons):
            made.setVisible(index < len(self.items))
        for made, item in zip(self.buttons, self.items, strict=False):
            words = f"{place_in_words(study, item)}. {value_in_words(label, item)}"
            made.setIcon(QIcon(QPixmap(thumbnail(self.document, item))))
            explain(made, words)
            made.setAccessibleName(words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = min(self.width() // STRIP_LENGTH - 6, _THUMBNAIL.width())
        for made in self.buttons:
            made.setIconSize(QSize(width, width * 9 // 16))
