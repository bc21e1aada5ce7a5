"""Small parts that pages are built from. Their `role` picks a look in resources/style.qss."""

import html
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

type Part = QWidget | QLayout | None  # None is empty space that stretches
PAGE_MARGIN = 16
_WIDEST_COLUMN = 260


def text(words: str = "", role: str = "", wrap: bool = True, centred: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(words)
    label.setWordWrap(wrap)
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


def literal(words: str) -> str:
    """Users' words for a button, tab or menu, where & would mark a shortcut."""
    return words.replace("&", "&&")


def shortened(words: str, length: int) -> str:
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def button(words: str, action: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: "primary" for the page's one main action, "link" for a quiet one."""
    made = QPushButton(words)
    made.setProperty("role", role)
    made.clicked.connect(lambda: action())
    return made


class _TypingOverWords(QObject):
    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        typed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if typed and isinstance(box, QAbstractSpinBox) and box.text() == box.specialValueText():
            box.selectAll()
        return False


def name_minimum(box: QAbstractSpinBox, words: str) -> None:
    """Show `words` for the lowest value. A number that is typed replaces them."""
    box.setSpecialValueText(words)
    box.installEventFilter(_TypingOverWords(box))


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=1000, textVisible=False)
    bar.setAccessibleName(name)
    return bar


def row(*parts: Part, spacing: int = 8, margin: int = 0, grow: Part = None) -> QBoxLayout:
    """Side by side. `grow` names the part that takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin, grow)


def column(*parts: Part, spacing: int = 10, margin: int = 0, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin, grow)


def _box(
    direction: QBoxLayout.Direction, parts: Sequence[Part], spacing: int, margin: int, grow: Part
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def form(*fields: tuple[str, QWidget]) -> QFormLayout:
    """Titled fields. The title is also the field's name for screen readers."""
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(8)
    for title, field in fields:
        field.setAccessibleName(title)
        layout.addRow(text(title, wrap=False), field)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    """Roles: "card", "notice", "problem", "stage"; with none it only holds the layout."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def card(*parts: Part, grow: Part = None) -> QFrame:
    return frame(column(*parts, margin=16, grow=grow), "card")


def centred(content: QWidget, width: int = 560) -> QScrollArea:
    """`content` in the middle of the page, scrolling where the window is too small."""
    content.setMaximumWidth(width)
    across = row(None, content, None)
    across.setStretch(1, 100)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(frame(column(None, across, None, margin=PAGE_MARGIN)))
    return area


class Message(QWidget):
    """What a page shows when it has nothing else: what is the matter, and what to do next."""

    def __init__(self, title: str = "", advice: str = "", *actions: QWidget) -> None:
        super().__init__()
        self.title, self.advice = text(title, "heading", centred=True), text(advice, "muted")
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        content = frame(column(self.title, self.advice, row(None, *actions, None), spacing=12))
        self.setLayout(column(centred(content, 480)))

    def say(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self.advice.setText(advice)


class Figure(QWidget):
    """A number with its name under it, and room for a detail."""

    def __init__(self, name: str, explanation: str = "") -> None:
        super().__init__()
        self.value = text("–", "figure", wrap=False)
        self.value.setAccessibleDescription(name)
        self.setToolTip(explanation and tooltip(explanation))
        self.detail = text(role="muted", wrap=False)
        self.setLayout(column(self.value, text(name, "muted", wrap=False), self.detail, spacing=0))


class Table(QTableWidget):
    """Read-only rows of text, of which one can be selected."""

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(headings))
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

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(len(rows))
        for row_index, cells in enumerate(rows):
            for column_index, cell in enumerate(cells):
                self.setItem(row_index, column_index, QTableWidgetItem(cell))
        for index in range(self.columnCount()):
            self.resizeColumnToContents(index)
            if index < self.columnCount() - 1:
                self.setColumnWidth(index, min(self.columnWidth(index), _WIDEST_COLUMN))


def choices(entries: Iterable[tuple[object, str]]) -> QComboBox:
    """A drop-down of values, each with its words."""
    box = QComboBox()
    for value, words in entries:
        box.addItem(words, value)
    return box
