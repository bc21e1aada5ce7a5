"""Laying out a question's items, equally large, and as large as their shape allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, Qt

GAP = 10
CAPTION_HEIGHT = 24
type Rows = Sequence[Sequence[int]]  # which items go in each row


@dataclass(frozen=True)
class Place:
    picture: QRect
    caption: QRect
    side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter  # of its words within the caption


def arranged(room: QRect, ways: Sequence[Rows], aspect: float, caption_width: int) -> list[Place]:
    """Places by the first of the `ways` that make the pictures largest.

    Captions go beside the pictures where height is short, as it is with wide pictures.
    """
    options = [(rows, beside) for rows in ways for beside in (False, True)]
    options = [(rows, beside) for rows, beside in options if not beside or max(map(len, rows)) < 3]

    def width_of(rows: Rows, beside: bool) -> int:
        across = max(map(len, rows))
        wide = (room.width() - 2 * caption_width * beside + GAP) / across - GAP
        high = (room.height() + GAP) / len(rows) - GAP - CAPTION_HEIGHT * (not beside)
        return max(int(min(wide, high * aspect)), 8)

    rows, beside = max(options, key=lambda option: width_of(*option))
    width = width_of(rows, beside)
    height, above = math.ceil(width / aspect), CAPTION_HEIGHT * (not beside)
    top = room.top() + (room.height() + GAP - len(rows) * (height + above + GAP)) // 2
    places = {}
    for number, row in enumerate(rows):
        left = room.left() + (room.width() + GAP - len(row) * (width + GAP)) // 2
        y = top + above + number * (height + above + GAP)
        for column, item in enumerate(row):
            picture = QRect(left + column * (width + GAP), y, width, height)
            places[item] = _place(picture, caption_width if beside else 0, on_the_left=column == 0)
    return [places[item] for item in sorted(places)]


def grids(count: int) -> list[Rows]:
    """In reading order, from one row to one column."""
    return [
        [range(first, min(first + across, count)) for first in range(0, count, across)]
        for across in range(count, 0, -1)
    ]


def _place(picture: QRect, beside: int, on_the_left: bool) -> Place:
    if not beside:
        top = picture.top() - CAPTION_HEIGHT
        return Place(picture, QRect(picture.left(), top, picture.width(), CAPTION_HEIGHT - 4))
    left = picture.left() - beside if on_the_left else picture.right() + GAP
    side = Qt.AlignmentFlag.AlignRight if on_the_left else Qt.AlignmentFlag.AlignLeft
    return Place(picture, QRect(left, picture.top(), beside - GAP, picture.height()), side)
