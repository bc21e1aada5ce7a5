"""A table's cells, a column at a time, and what becomes of those that make no sense."""

import json
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Mask
from tercet.errors import InputError
from tercet.study import name_key
from tercet.words import listed

type Indices = NDArray[np.int32]

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none"})

_MOST_BAD = 0.05
_ENTRY = re.compile(r"(.+)\[(\d{1,3})\]")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.])\d{3}")
# With a decimal mark as well, or a second group, there is no doubt.
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(\1\d{3})*((?!\1)[,.]\d+)?")


def too_many(n_bad: int, n_rows: int) -> bool:
    """Whether a file must have been misunderstood. A slip or two is left out, and counted."""
    several = n_bad > 1 and (2 * n_bad >= n_rows or n_bad > max(2, _MOST_BAD * n_rows))
    return several or n_bad == n_rows > 0


def rows_in_words(numbers: Sequence[int] | Indices) -> str:
    return f"{'rows' if len(numbers) > 1 else 'row'} {listed([str(n) for n in numbers[:5]], 4)}"


def column_key(name: str) -> str:
    """`Participant ID`, `participant.id` and `participant_id` are one column."""
    return re.sub(r"[\W_]+", "", name_key(name))


def given_key(name: str) -> str:
    """The key of a column that a user named. "shown[0]" is an entry of the lists in "shown"."""
    return column_key(match[1] if (match := _ENTRY.fullmatch(name)) else name)


def quoted(text: str) -> str:
    """A cell's text, shortened and in quotation marks, for a message."""
    shown = text if len(text) <= 60 else f"{text[:57]}…"
    return '"' + "".join(letter if letter.isprintable() else " " for letter in shown) + '"'


def to_number(text: str) -> float | None:
    """Parse a number with a decimal point or comma. None if the text is no finite number."""
    text = text.replace("−", "-")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return to_number(text.replace(mark, "")) if (mark := _thousands_mark(text)) else None
    # Python reads "1_10" as 110.
    return number if math.isfinite(number) and "_" not in text else None


@dataclass(frozen=True, eq=False)
class Column:
    """Row `i` holds `texts[codes[i]]`, so that work is done once for each distinct text."""

    source: str
    name: str
    texts: list[str]
    codes: Indices
    row_numbers: Indices  # as a spreadsheet shows them
    comma_is_decimal: bool = False
    notes: list[str] = field(default_factory=list)  # the same list as its table's

    def __getitem__(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(text)) for text in self.texts], dtype=bool)[self.codes]

    def error(self, row: int, problem: str) -> InputError:
        """`problem` goes on from the cell's text: "is not a number"."""
        cell = quoted(self[row]) if self[row] else "an empty cell"
        place = f"{self.source}, row {self.row_numbers[row]}, column {quoted(self.name)}"
        return InputError(f"{place}: {cell} {problem}.")

    def refuse(self, bad: Mask, problem: str) -> None:
        """Raise for the first bad row, if there is one."""
        if bad.any():
            raise self.error(int(bad.argmax()), problem)

    def tolerate(self, bad: Mask, problem: str, optional: bool = False) -> None:
        """Note the bad cells, which the caller leaves out. Refuse too many, if they matter."""
        if not optional and too_many(int(bad.sum()), len(bad)):
            self.refuse(bad, problem + (f", like {bad.sum() - 1:,} more" if bad.sum() > 1 else ""))
        if bad.any():
            self.notes.append(
                f"{self.source}: left out {bad.sum():,} in column {quoted(self.name)} "
                f"({rows_in_words(self.row_numbers[bad])}): "
                f"{quoted(self[int(bad.argmax())])} {problem}."
            )

    def numbers(self, *, allow_missing: bool = False, optional: bool = False) -> Floats:
        """The cells as numbers, NaN if bad. With `allow_missing`, a blank cell is not reported."""
        texts, marks = self.texts, {_thousands_mark(text) for text in self.texts} & {",", "."}
        with_comma = [] if self.comma_is_decimal else [text for text in texts if "," in text]
        if len(marks) == 1:
            texts = [
                t.replace(t[-4], "") if _MAYBE_THOUSANDS.fullmatch(t) and {t[-4]} == marks else t
                for t in texts
            ]
        elif with_comma and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
            problem = "may have a decimal comma or a thousands separator. Write it without a comma"
            if not optional:
                self.refuse(self.where(lambda text: "," in text), problem)
            texts = ["?" if "," in text else text for text in texts]
        values = np.array([to_number(text) for text in texts], dtype=float)[self.codes]
        bad = np.isnan(values)
        if (allow_missing or optional) and bad.any():
            bad &= ~self.blank
        self.tolerate(bad, "is not a number", optional)
        return values

    @property
    def blank(self) -> Mask:
        return self.where(lambda text: text.casefold() in MISSING)

    def mapped(self, change: Callable[[str], str]) -> Column:
        known: dict[str, int] = {}
        codes = [known.setdefault(change(text), len(known)) for text in self.texts]
        return replace(self, texts=list(known), codes=np.array(codes, np.int32)[self.codes])

    def entry(self, place: int) -> Column:
        """For cells that hold lists, a column of each list's entry at this place."""
        column = self.mapped(lambda text: "".join(list_in(text)[place : place + 1]))
        return replace(column, name=f"{self.name}[{place}]")

    @staticmethod
    def interleaved(columns: Sequence[Column]) -> Column:
        """One column with the cells of all these, row after row."""
        offsets = np.cumsum([0, *(len(column.texts) for column in columns)], dtype=np.int32)
        return replace(
            columns[0],
            name=f"{columns[0].name} to {columns[-1].name}",
            texts=[text for column in columns for text in column.texts],
            codes=(np.column_stack([column.codes for column in columns]) + offsets[:-1]).ravel(),
            row_numbers=np.repeat(columns[0].row_numbers, len(columns)),
        ).mapped(str)

    def take(self, which: NDArray[Any]) -> Column:
        """Some rows, by mask or position, and only their texts."""
        codes = self.codes[which]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return replace(
            self,
            texts=list(compress(self.texts, used.tolist())),
            codes=(np.cumsum(used, dtype=np.int32) - 1)[codes],
            row_numbers=self.row_numbers[which],
        )


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that hold something. Index by a column's name, spelled in any way."""

    columns: dict[str, Column]
    row_numbers: Indices

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Column:
        return self.columns[column_key(name)]

    def given(self, name: str) -> Column:
        """A column that a user named, as `given_key` takes it."""
        match = _ENTRY.fullmatch(name)
        return self[match[1]].entry(int(match[2])) if match else self[name]

    def get(self, *names: str) -> Column | None:
        """The first of these columns that the table has."""
        return next((self[name] for name in names if column_key(name) in self.columns), None)

    def take(self, which: NDArray[Any]) -> Rows:
        columns = {key: column.take(which) for key, column in self.columns.items()}
        return Rows(columns, self.row_numbers[which])


def _thousands_mark(text: str) -> str:
    match = len(text) > 4 and _THOUSANDS.fullmatch(text)
    return match[1] if match and not _MAYBE_THOUSANDS.fullmatch(text) else ""


def list_in(text: str) -> list[str]:
    """The entries of a cell such as ["a.png","b.png"], which jsPsych and others write."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return list(map(str, json.loads(text if '"' in text else text.replace("'", '"'))))
    return []
