"""Labels, buttons, tables and other controls. A `role` picks a look in resources/style.qss."""

import html
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QProgressBar,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

_WIDEST_COLUMN = 260


def text(words: str = "", role: str = "", wrap: bool = True, centred: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    label = QLabel(words, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    if centred:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def tooltip(words: str) -> str:
    """Qt reads a tooltip as markup if it looks like it, so make it markup that says `words`."""
    return f"<qt>{html.escape(words)}</qt>"


def explain(widget: QWidget, words: str) -> None:
    widget.setToolTip(tooltip(words))


def literal(words: str) -> str:
    """Escape users' words for a button, tab or menu, where & would mark a shortcut."""
    return words.replace("&", "&&")


def shortened(words: str, length: int) -> str:
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def button(words: str, action: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: "primary" for the page's one main action, "link" for a quiet one."""
    made = QPushButton(words)
    made.setProperty("role", role)
    made.clicked.connect(lambda: action())
    return made


def check_box(words: str, checked: bool) -> QCheckBox:
    box = QCheckBox(words)
    box.setChecked(checked)
    return box


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=1000, textVisible=False)
    bar.setAccessibleName(name)
    return bar


class Note(QLabel):
    """A line of plain text that is hidden while it has nothing to say."""

    def __init__(self, role: str = "bad") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        self.hide()

    def say(self, words: str) -> None:
        self.setText(words)
        self.setVisible(bool(words))


class Table(QTableWidget):
    """Read-only rows of text, of which one can be selected."""

    def __init__(self, name: str, headings: Sequence[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.set_headings(headings)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(50)

    @property
    def selected_row(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return rows[0].row() if rows else None

    def set_headings(self, headings: Sequence[str]) -> None:
        self.setColumnCount(len(headings))
        self.setHorizontalHeaderLabels(list(headings))

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(len(rows))
        for row_index, cells in enumerate(rows):
            for column_index, cell in enumerate(cells):
                self.setItem(row_index, column_index, QTableWidgetItem(cell))
        for index in range(self.columnCount()):
            self.resizeColumnToContents(index)
            if index < self.columnCount() - 1:
                self.setColumnWidth(index, min(self.columnWidth(index), _WIDEST_COLUMN))


def choices(
    entries: Iterable[tuple[object, str]] = (), name: str = "", letters: int = 0
) -> QComboBox:
    """A drop-down of values, each with its words. `name` is for screen readers.

    With `letters` it asks for room for that many, and not for its longest entry.
    """
    box = QComboBox(minimumContentsLength=letters)
    box.setAccessibleName(name)
    if letters:
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for value, words in entries:
        box.addItem(words, value)
    return box
