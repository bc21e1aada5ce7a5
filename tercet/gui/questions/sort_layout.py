"""Where things lie on the sorting board: unsorted pictures on the left, bins on the right."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

from PySide6.QtCore import QPoint, QRect, QSize

from tercet.gui.questions.sort_state import UNSORTED, SortState

NUMBER_WIDTH = 30  # at the left of each bin

_POOL_SHARE, _EMPTY_POOL_SHARE = 0.5, 0.04
_EMPTY_BIN = 40  # high enough to drop on
_GAP = 6
_EDGE = 4  # for the ring around a picture


@dataclass(frozen=True)
class SortLayout:
    pool: QRect
    bins: list[QRect]
    homes: list[QRect]  # each picture's own place in the pool, so that the rest never shift
    tiles: list[QRect]  # where each picture is now

    @classmethod
    def of(cls, state: SortState, size: QSize, aspect: float) -> SortLayout:
        # Once all are sorted, the bins take the whole board, for a last look.
        share = _POOL_SHARE if state.unsorted else _EMPTY_POOL_SHARE
        pool = QRect(0, 0, round(share * size.width()), size.height())
        homes = _grid(pool.adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE), state.count, aspect, None)
        board = QRect(
            QPoint(pool.width() + 2 * _GAP, 0), QPoint(size.width() - 1, size.height() - 1)
        )
        bins, largest = _bins(board, [len(state.pile(n)) for n in range(state.n_bins)], aspect)
        tiles = list(homes)
        for number, box in enumerate(bins):
            pile, room = state.pile(number), box.adjusted(NUMBER_WIDTH, _GAP, -_GAP, -_GAP)
            for place, tile in zip(pile, _grid(room, len(pile), aspect, largest), strict=True):
                tiles[place] = tile
        return cls(pool, bins, homes if state.unsorted else [], tiles)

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


def _bins(board: QRect, piles: list[int], aspect: float) -> tuple[list[QRect], QRect]:
    """Each as high as its pile needs, so that pictures stay large; and the pictures' size."""
    room = board.width() - NUMBER_WIDTH

    def heights(width: int) -> list[float]:
        across = max(room // (width + _GAP), 1)
        rows = (math.ceil(pile / across) for pile in piles)
        return [max(count * (width / aspect + _GAP) + 2 * _GAP + 2, _EMPTY_BIN) for count in rows]

    widest = min(room // 2, round(aspect * board.height() / 3))
    width = next((w for w in range(widest, 8, -4) if sum(heights(w)) <= board.height() + _GAP), 8)
    spare = (board.height() + _GAP - sum(heights(width))) / len(piles)
    edges = [
        round(edge) for edge in accumulate((each + spare for each in heights(width)), initial=0.0)
    ]
    bins = [
        QRect(board.left(), top, board.width(), end - top - _GAP) for top, end in pairwise(edges)
    ]
    return bins, QRect(0, 0, width, 0)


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
