"""How to sort, by a finished example."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF
from PySide6.QtWidgets import QFrame

from tercet.gui.questions.sort_canvas import SortCanvas
from tercet.gui.questions.sort_state import SortState
from tercet.gui.widgets.controls import text
from tercet.gui.widgets.layouts import column, frame
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text

# Each picture's shape (0 disc, 1 square, 2 triangle), which is also its bin, and its half-width.
_EXAMPLE = ((0, 36), (2, 24), (1, 30), (0, 20), (2, 38), (1, 18), (2, 28), (0, 28), (1, 36))
_SORTED = 6


def sorting_example(words: Wording) -> QFrame:
    state, canvas = SortState(len(_EXAMPLE), 3), SortCanvas()
    for place in range(_SORTED):
        state.move([place], _EXAMPLE[place][0])
    canvas.show_sort(state, [_drawn(*each) for each in _EXAMPLE])
    canvas.setFixedHeight(150)
    caption = words(Text.SORT_EXAMPLE)
    canvas.setAccessibleName(caption)
    return frame(
        column(text(caption, "caption", wrap=False), canvas, spacing=6, margin=10), "stage"
    )


def _drawn(shape: int, reach: int) -> QImage:
    image = QImage(160, 90, QImage.Format.Format_RGB32)
    image.fill(QColor("#303030"))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(80, 45)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#e0e0e0"))
        if shape == 0:
            painter.drawEllipse(QPointF(), reach, reach)
        elif shape == 1:
            painter.drawRect(-reach, -reach, 2 * reach, 2 * reach)
        else:
            corners = ((-reach, reach), (reach, reach), (0, -reach))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    return image
