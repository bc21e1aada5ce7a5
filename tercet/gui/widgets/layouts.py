"""Rows, columns, forms and cards, and the small widgets that are laid out from them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from tercet.gui.widgets.controls import text, tooltip

type Element = QWidget | QLayout | None  # None is empty space that stretches
PAGE_MARGIN = 16


def row(*elements: Element, spacing: int = 8, margin: int = 0, grow: Element = None) -> QBoxLayout:
    """Lay elements out side by side. `grow` is the one that takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, elements, spacing, margin, grow)


def column(
    *elements: Element, spacing: int = 10, margin: int = 0, grow: Element = None
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, elements, spacing, margin, grow)


def _box(
    direction: QBoxLayout.Direction,
    elements: Sequence[Element],
    spacing: int,
    margin: int,
    grow: Element,
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for element in elements:
        if element is None:
            box.addStretch(1)
        elif isinstance(element, QLayout):
            box.addLayout(element, int(element is grow))
        else:
            box.addWidget(element, int(element is grow))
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


def card(*elements: Element, grow: Element = None) -> QFrame:
    return frame(column(*elements, margin=16, grow=grow), "card")


def stack(*pages: QWidget) -> QStackedWidget:
    """A widget that shows one of `pages` at a time, starting with the first."""
    made = QStackedWidget()
    for page in pages:
        made.addWidget(page)
    return made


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
        self.title = text(title, "heading", centred=True)
        self.advice = text(advice, "muted", centred=True)
        content = frame(column(self.title, self.advice, row(None, *actions, None), spacing=12))
        self.setLayout(column(centred(content, 480)))

    def say(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self.advice.setText(advice)


class Statistic(QWidget):
    """A number with its name under it, and room for a detail."""

    def __init__(self, name: str, explanation: str = "") -> None:
        super().__init__()
        self.value = text("–", "figure", wrap=False)
        self.value.setAccessibleDescription(name)
        self.setToolTip(explanation and tooltip(explanation))
        self.detail = text(role="muted", wrap=False)
        self.setLayout(column(self.value, text(name, "muted", wrap=False), self.detail, spacing=0))
