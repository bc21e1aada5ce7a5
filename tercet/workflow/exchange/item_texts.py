"""What the texts in a file's item columns look like: numbers, numbered pictures or names."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, compress
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.answer_rows import ItemCells, LeftOut
from tercet.io.formats.columns import Column, Indices, to_number, too_many
from tercet.study import MAX_ITEMS, NONE, name_key
from tercet.workflow.exchange import frame_names, item_names

OUR_PATTERN = "item_#"
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")
_FRAME = re.compile(r"((f|frame)?[\s_-]*#|item_#)?")
# With this many answers an item, the chance that one item is in none by accident is 1 in 20,000.
_DENSE = 10


class ItemTexts:
    """The distinct texts in a file's item columns."""

    def __init__(self, path: Path, given: ItemCells) -> None:
        self.path, self.given = path, given
        self.columns = given.shown or given.positions
        self.counts_from = given.counts_from if given.shown else 0
        for column in self.columns:
            if len(column.texts) > 2 * MAX_ITEMS:
                limit = f"{MAX_ITEMS:,}"
                raise InputError(f"{column.source} has more items than a study holds: {limit}.")
        self.texts = list(dict.fromkeys(text for column in self.columns for text in column.texts))
        self.n_cells = sum(len(column.codes) for column in self.columns)
        self.left_out: LeftOut = {}

    def spread(self, values: Sequence[int] | Indices) -> list[Indices]:
        """Turn a value for each distinct text into a value for each cell."""
        by_text = dict(zip(self.texts, values, strict=True))
        return [
            np.array([by_text[text] for text in column.texts], np.int32)[column.codes]
            for column in self.columns
        ]

    def leave_out(self, bad: Sequence[bool], problem: str, advice: str = "") -> None:
        """Count the rows that hold a bad text, or refuse the file if they are too many."""
        if any(bad):
            cells = np.array(self.spread(bad))
            rows, numbers = cells.any(axis=0), self.columns[0].row_numbers
            if too_many(len(np.unique(numbers[rows])), len(np.unique(numbers))):
                row = int(rows.argmax())
                raise self.columns[int(cells[:, row].argmax())].error(row, problem + advice)
            self.left_out[f"an item that {problem}"] = np.unique(numbers[rows])

    def mostly(self, which: Sequence[bool]) -> bool:
        """Whether more than half of the cells have one of these texts."""
        return bool(self.texts) and 2 * int(np.sum(self.spread(which))) > self.n_cells

    @cached_property
    def _parts(self) -> list[tuple[str | None, int]]:
        return [_pattern_and_number(text) for text in self.texts]

    @cached_property
    def pattern(self) -> str | None:
        """The texts' form: "" for numbers, "f#" for f12.png. None for other names."""
        patterns = Counter(pattern for pattern, _ in self._parts)
        usual = max(patterns, key=patterns.__getitem__, default=None)
        alike = [pattern == usual for pattern, _ in self._parts]
        # A slip among numbers must not turn them all into names.
        mostly_numbers = usual is not None and _FRAME.fullmatch(usual) and self.mostly(alike)
        if not (all(alike) or mostly_numbers):
            return None
        return usual if item_names.in_one_folder(list(compress(self.texts, alike))) else None

    @cached_property
    def numbers(self) -> Indices:
        """The number in each text, or NONE for a text that does not have the `pattern`."""
        return np.array([n if form == self.pattern else NONE for form, n in self._parts], np.int32)

    @property
    def are_frame_numbers(self) -> bool:
        """True for texts such as 12, 12.png and frame_12.png, but not for face12.png."""
        return bool(self.texts and self.pattern is not None and _FRAME.fullmatch(self.pattern))

    @property
    def case_matters(self) -> bool:
        """Whether one question holds names, such as "a" and "A", that differ only in that."""
        keys: dict[str, int] = {}
        loose = self.spread([keys.setdefault(name_key(text), len(keys)) for text in self.texts])
        exact = self.spread(range(len(self.texts)))
        return any(
            ((loose[one] == loose[other]) & (exact[one] != exact[other])).any()
            for one, other in combinations(range(len(self.columns)), 2)
        )

    @cached_property
    def positions(self) -> Indices | None:
        """Each name's place in the tool's own list, where the file has both and they agree."""
        if not (self.given.shown and self.given.positions):
            return None
        texts = np.concatenate(self.spread(range(len(self.texts))))
        given = np.concatenate([_whole_numbers(column) for column in self.given.positions])
        positions = np.full(len(self.texts), NONE, np.int32)
        positions[texts] = given
        one_to_one = len(np.unique(positions)) == len(positions)
        agree = one_to_one and positions.min() >= 0 and (positions[texts] == given).all()
        return positions if agree else None

    def shown_start(self, n_items: int) -> int | None:
        """0 or 1, where the numbers themselves show what they count from."""
        if not self.given.shown:
            return 0
        has_zero, has_last = 0 in self.numbers, n_items in self.numbers
        return None if has_zero == has_last else int(has_last)

    @property
    def lacks_only_zero(self) -> bool:
        is_dense = self.n_cells >= _DENSE * len(self.texts)
        return 0 not in self.numbers and 1 in self.numbers and is_dense


def _pattern_and_number(text: str) -> tuple[str | None, int]:
    number = to_number(text)
    if number is not None:
        is_count = number.is_integer() and abs(number) < 1e9 and "," not in text.removesuffix(",0")
        return ("", int(number)) if is_count else (None, NONE)
    stem = item_names.stem(text)[-200:]
    if name := frame_names.parsed(stem):
        return OUR_PATTERN, name.number
    match = _NUMBERED.fullmatch(stem)
    return (f"{match[1]}#{match[3]}", int(match[2])) if match else (None, NONE)


def _whole_numbers(column: Column) -> Indices:
    parts = map(_pattern_and_number, column.texts)
    numbers = np.array([n if pattern == "" else NONE for pattern, n in parts], np.int32)
    return numbers[column.codes]
