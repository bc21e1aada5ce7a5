"""A ranking as it is being given, with no Qt."""

type Slots = tuple[int | None, ...]


class Order:
    """`slots` has, from least to most, the item that is there: its place on screen."""

    def __init__(self, count: int) -> None:
        self.slots: Slots = (None,) * count
        self._earlier: list[Slots] = []

    @property
    def complete(self) -> bool:
        return None not in self.slots

    @property
    def response(self) -> tuple[int, ...]:
        """Each item's rank, from 0 for the most."""
        return tuple(self.slots[::-1].index(item) for item in range(len(self.slots)))

    def pick(self, item: int) -> None:
        """Put an item in the first free slot, or take it out again."""
        if item in self.slots:
            self._change([None if each == item else each for each in self.slots], imply=False)
        else:
            self.drop(item, self.slots.index(None))

    def drop(self, item: int, slot: int) -> None:
        """Those in the way move up or down, towards the nearest free slot."""
        slots = [None if each == item else each for each in self.slots]
        free = (place for place, each in enumerate(slots) if each is None)
        del slots[min(free, key=lambda place: abs(place - slot))]
        slots.insert(slot, item)
        self._change(slots, imply=True)

    def undo(self) -> bool:
        if not self._earlier:
            return False
        self.slots = self._earlier.pop()
        return True

    def _change(self, slots: list[int | None], imply: bool) -> None:
        if imply and slots.count(None) == 1:
            (slots[slots.index(None)],) = set(range(len(slots))) - set(slots)
        if tuple(slots) != self.slots:
            self._earlier.append(self.slots)
            self.slots = tuple(slots)
