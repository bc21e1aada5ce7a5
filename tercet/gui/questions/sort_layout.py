"""Where things lie on the sorting board: unsorted pictures on the left, bins on the right."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRect, QSize

from tercet.gui.questions.sort_state import UNSORTED, SortState

NUMBER_WIDTH = 30  # at the left of each bin

_POOL_SHARE = 0.56
_GAP = 6
_EDGE = 4  # for the ring around a picture


@dataclass(frozen=True)
class SortLayout:
    pool: QRect
    bins: list[QRect]
    slots: list[QRect]  # each picture's own in the pool, so that the rest never shift
    tiles: list[QRect]  # where each picture is now

    @classmethod
    def of(cls, state: SortState, size: QSize, aspect: float) -> "SortLayout":
        pool = QRect(0, 0, round(_POOL_SHARE * size.width()), size.height())
        left, pitch = pool.width() + 2 * _GAP, (size.height() + _GAP) / state.n_bins
        bins = [
            QRect(left, round(number * pitch), size.width() - left, round(pitch) - _GAP)
            for number in range(state.n_bins)
        ]
        slots = _grid(pool.adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE), state.count, aspect, None)
        tiles = list(slots)
        for number, box in enumerate(bins):
            pile, room = state.pile(number), box.adjusted(NUMBER_WIDTH, _GAP, -_GAP, -_GAP)
            for place, tile in zip(pile, _grid(room, len(pile), aspect, slots[0]), strict=True):
                tiles[place] = tile
        return cls(pool, bins, slots, tiles)

    def tile_at(self, point: QPoint) -> int | None:
        return next((place for place, tile in enumerate(self.tiles) if tile.contains(point)), None)

    def bin_at(self, point: QPoint) -> int | None:
        """UNSORTED over the pool; None off the board."""
        for number, box in enumerate(self.bins):
            if box.adjusted(-_GAP, -_GAP // 2, _GAP, _GAP // 2).contains(point):
                return number
        return UNSORTED if self.pool.contains(point) else None

    def neighbour(self, place: int, across: int, down: int) -> int:
        """The nearest picture in that direction, or the same one where there is none."""

        def cost(other: int) -> float:
            step = self.tiles[other].center() - self.tiles[place].center()
            ahead = step.x() * across + step.y() * down
            return ahead + 3 * abs(step.x() * down + step.y() * across) if ahead > 2 else math.inf

        return min([place, *range(len(self.tiles))], key=cost)


def _grid(room: QRect, count: int, aspect: float, largest: QRect | None) -> list[QRect]:
    """Equal tiles, as large as fit: centred, or from the left where `largest` bounds them."""
    if not count:
        return []

    def tile_width(columns: int) -> float:
        by_height = ((room.height() + _GAP) / math.ceil(count / columns) - _GAP) * aspect
        by_width = (room.width() + _GAP) / columns - _GAP
        return min(by_width, by_height, largest.width() if largest else math.inf)

    columns = max(range(count, 0, -1), key=tile_width)
    columns = math.ceil(count / (rows := math.ceil(count / columns)))
    width = max(int(tile_width(columns)), 4)
    height = max(round(width / aspect), 4)
    left = room.left() + (0 if largest else (room.width() + _GAP - columns * (width + _GAP)) // 2)
    top = room.top() + (room.height() + _GAP - rows * (height + _GAP)) // 2
    return [
        QRect(left + column * (width + _GAP), top + row * (height + _GAP), width, height)
        for row, column in (divmod(index, columns) for index in range(count))
    ]
