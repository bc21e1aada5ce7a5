"""The manual, shown from the files that come with Tercet."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextBlock, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from tercet.gui.widgets.controls import button
from tercet.gui.widgets.layouts import column, row
from tercet.gui.widgets.theme import colours

_PACKAGE = Path(__file__).parents[2]
# A wheel has the manual inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
CONTENTS = "../README.md#manual"
_WIDTH, _PICTURE_WIDTH = 900, 790


def anchor(heading: str) -> str:
    """The fragment by which a link names this heading, as on GitHub."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Shrink pictures smoothly. Qt would drop pixels, which makes their text unreadable."""
        content = super().loadResource(kind, name)
        if not content or not QUrl(name).path().endswith(".png"):
            return content
        width = round(_PICTURE_WIDTH * self.devicePixelRatioF())
        image = QImage.fromData(content)
        return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tercet manual")
        self.resize(_WIDTH, min(800, self.screen().availableSize().height() - 60))
        self.page = _Page(openLinks=False)
        self.page.setAccessibleName("Manual")
        self.page.anchorClicked.connect(lambda link: self._go(self.page.source().resolved(link)))
        self.page.sourceChanged.connect(self._typeset)
        self._search = QLineEdit(placeholderText="Find on this page")
        self._search.setAccessibleName("Find on this page")
        self._search.returnPressed.connect(self._find)
        buttons = button("Back", self.page.backward), button("Contents", self.open_at)
        for each in buttons:
            each.setAutoDefault(False)
        self.setLayout(column(row(*buttons, None, self._search), self.page, margin=12))

    def open_at(self, topic: str = CONTENTS) -> None:
        self.show()
        self.raise_()
        self._go(QUrl.fromLocalFile(FOLDER / "guide.md").resolved(QUrl(topic)))

    def _go(self, link: QUrl) -> None:
        if not link.path().endswith(".md") or not link.isLocalFile():
            QDesktopServices.openUrl(link)
            return
        self.page.setSource(link)
        self.page.setFocus()
        for block in self._blocks():  # Qt gives headings no anchors
            if block.blockFormat().headingLevel() and anchor(block.text()) == link.fragment():
                top = self.page.document().documentLayout().blockBoundingRect(block).top()
                self.page.document().documentLayout().documentSize()  # lays out the rest
                self.page.verticalScrollBar().setValue(round(top) - 12)

    def _find(self) -> None:
        if not self.page.find(self._search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self._search.text())

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.page.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _typeset(self) -> None:
        """Space the text out and fit the pictures to the window, which Qt's Markdown does not."""
        document = self.page.document()
        document.setDocumentMargin(24)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setCellPadding(5)
                grid.setBorderBrush(QColor(colours().faint))
                table.setFormat(grid)
        for block in self._blocks():
            cursor, look = QTextCursor(block), block.blockFormat()
            if not (cursor.currentTable() or look.nonBreakableLines()):
                look.setTopMargin(22 if look.headingLevel() else 6)
                look.setBottomMargin(10)
                cursor.setBlockFormat(look)
            for run in block.textFormats():
                style = run.format
                if style.isImageFormat():
                    style = style.toImageFormat()
                    style.setWidth(_PICTURE_WIDTH)
                elif style.isAnchor():
                    style.setForeground(QColor(colours().accent))
                else:
                    continue
                cursor.setPosition(block.position() + run.start)
                cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(style)
