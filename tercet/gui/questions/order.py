"""A ranking as it is being given, with no Qt."""

type Ranked = tuple[int | None, ...]


class Order:
    """`items` runs from least to most. Each is a place on screen, or None for a free rank."""

    def __init__(self, count: int) -> None:
        self.items: Ranked = (None,) * count
        self._earlier: list[Ranked] = []

    @property
    def complete(self) -> bool:
        return None not in self.items

    @property
    def response(self) -> tuple[int, ...]:
        """Each item's rank, from 0 for the most."""
        return tuple(self.items[::-1].index(item) for item in range(len(self.items)))

    def pick(self, item: int) -> None:
        """Put an item in the first free rank, or take it out again."""
        if item in self.items:
            self._change([None if each == item else each for each in self.items], fill_last=False)
        else:
            self.drop(item, self.items.index(None))

    def drop(self, item: int, rank: int) -> None:
        """Those in the way move up or down, towards the nearest free rank."""
        items = [None if each == item else each for each in self.items]
        free = (place for place, each in enumerate(items) if each is None)
        del items[min(free, key=lambda place: abs(place - rank))]
        items.insert(rank, item)
        self._change(items, fill_last=True)

    def undo(self) -> bool:
        if not self._earlier:
            return False
        self.items = self._earlier.pop()
        return True

    def _change(self, items: list[int | None], fill_last: bool) -> None:
        if fill_last and items.count(None) == 1:
            (items[items.index(None)],) = set(range(len(items))) - set(items)
        if tuple(items) != self.items:
            self._earlier.append(self.items)
            self.items = tuple(items)
