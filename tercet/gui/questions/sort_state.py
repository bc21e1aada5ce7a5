"""A sort in the making. Pictures are known by their place in the question."""

from collections.abc import Iterable

from tercet.study import NONE

UNSORTED = NONE


class SortState:
    def __init__(self, count: int, n_bins: int) -> None:
        self.count, self.n_bins = count, n_bins
        self.selected: set[int] = set()
        self.current = 0  # where the keyboard is
        # Each sorted picture's bin, in the order of arrival. Earlier states are kept for undo.
        self._steps: list[dict[int, int]] = [{}]

    @property
    def bins(self) -> tuple[int, ...]:
        return tuple(self._steps[-1].get(place, UNSORTED) for place in range(self.count))

    @property
    def unsorted(self) -> list[int]:
        return [place for place in range(self.count) if place not in self._steps[-1]]

    def pile(self, number: int) -> list[int]:
        return [place for place, its_bin in self._steps[-1].items() if its_bin == number]

    def move(self, places: Iterable[int], number: int) -> None:
        """To a bin, or back to UNSORTED. The keyboard goes on to the next unsorted picture."""
        bins = self.bins
        moving = [place for place in sorted(places) if bins[place] != number]
        self.selected = set()
        if not moving:
            return
        staying = {place: at for place, at in self._steps[-1].items() if place not in moving}
        self._steps.append(
            staying if number == UNSORTED else staying | dict.fromkeys(moving, number)
        )
        if left := self.unsorted:
            self.current = next((place for place in left if place >= moving[0]), left[0])

    def undo(self) -> bool:
        if len(self._steps) == 1:
            return False
        undone = self.bins
        self._steps.pop()
        self.current = next(place for place, at in enumerate(self.bins) if at != undone[place])
        self.selected = set()
        return True
