"""The one reader of users' tables (CSV, TSV, workbooks), as people really save them.

    with open_table(path, lambda keys: "time" in keys, 'a column "time"') as table:
        rows = table.read()
    times = rows["time"].numbers()

Columns go by their key: the name in lower case, without spaces and punctuation.
"""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress, count, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Mask
from tercet.errors import InputError
from tercet.io.formats.cells import HEAD_ROWS, Row, Sheet, open_sheets
from tercet.io.formats.csv_out import unguarded
from tercet.progress import Progress, no_progress
from tercet.study import name_key

Indices = NDArray[np.int32]

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none"})

_CHUNK_ROWS = 500
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def column_key(name: str) -> str:
    """`Participant ID`, `participant.id` and `participant_id` are one column."""
    return re.sub(r"[\W_]+", "", name_key(name))


def quoted(text: str) -> str:
    """A cell in a message."""
    shown = text if len(text) <= 60 else f"{text[:57]}…"
    return '"' + "".join(letter if letter.isprintable() else " " for letter in shown) + '"'


def to_number(text: str) -> float | None:
    """With a decimal point or comma. None where the text is no finite number."""
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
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

    def numbers(self, *, allow_missing: bool = False) -> Floats:
        """With `allow_missing`, an empty cell, NaN or n/a gives NaN."""
        values = np.array([to_number(text) for text in self.texts], dtype=float)[self.codes]
        bad = np.isnan(values)
        if allow_missing and bad.any():
            bad &= ~self.where(lambda text: text.casefold() in MISSING)
        self.refuse(bad, "is not a number")
        with_comma = [text for text in self.texts if "," in text]
        could_be_thousands = with_comma and all(map(_GROUPED_THOUSANDS.fullmatch, with_comma))
        if could_be_thousands and not self.comma_is_decimal:
            self.refuse(
                self.where(lambda text: "," in text),
                "may have a decimal comma or a thousands separator. Write it without a comma",
            )
        return values

    def mixed(self, other: "Column", mine: Mask) -> "Column":
        """This column's cells where `mine` is true, and the other's elsewhere."""
        codes = np.where(mine, self.codes, other.codes + len(self.texts))
        name = " or ".join(sorted([self.name, other.name]))
        both = replace(self, name=name, texts=self.texts + other.texts, codes=codes)
        return both.take(np.arange(len(codes)))

    def take(self, which: NDArray[Any]) -> "Column":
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

    def get(self, *names: str) -> Column | None:
        """The first of these columns that the table has."""
        return next((self[name] for name in names if column_key(name) in self.columns), None)

    def take(self, which: NDArray[Any]) -> "Rows":
        columns = {key: column.take(which) for key, column in self.columns.items()}
        return Rows(columns, self.row_numbers[which])


@dataclass(frozen=True, eq=False)
class OpenTable:
    source: str  # for messages: the file's name, and the sheet's
    above: list[Row]  # title rows
    header: Row
    _sheet: Sheet
    notes: list[str] = field(default_factory=list)  # to tell the user; whole once closed

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header]

    def read(self, names: Iterable[str] | None = None, progress: Progress = no_progress) -> Rows:
        """Those of the named columns that are there; by default, all that have a name."""
        positions = self._positions(names)
        # A text's code is the number of texts that came before it.
        known = [defaultdict[str, int](count().__next__) for _ in positions]
        parts: list[list[Indices]] = [[np.empty(0, np.int32)] for _ in positions]
        numbers = [np.empty(0, np.int32)]
        for chunk, chunk_numbers in self._chunks(progress):
            numbers.append(chunk_numbers)
            for position, codes, part in zip(positions, known, parts, strict=True):
                cells = map(itemgetter(position), chunk)
                part.append(np.fromiter(map(codes.__getitem__, cells), np.int32, len(chunk)))
        row_numbers = np.concatenate(numbers)
        columns = {
            self.keys[position]: Column(
                self.source,
                self.header[position],
                *_tidied(texts, np.concatenate(part)),
                row_numbers,
                comma_is_decimal=self._sheet.separator == ";",
            )
            for position, texts, part in zip(positions, known, parts, strict=True)
        }
        return Rows(columns, row_numbers)

    def _positions(self, names: Iterable[str] | None) -> list[int]:
        keys = self.keys
        wanted = set(keys if names is None else map(column_key, names)) - {""}
        positions = [position for position, key in enumerate(keys) if key in wanted]
        for position in positions:
            if keys.index(keys[position]) != position:
                name = quoted(self.header[position])
                raise InputError(f"{self.source} has two columns called {name}. Rename one.")
        return positions

    def _chunks(self, progress: Progress) -> Iterator[tuple[list[Row], Indices]]:
        """Rows as wide as the header, without empty ones and repeats of the header."""
        taken, width, first_name = len(self.above) + 1, len(self.header), self.header[0]
        while chunk := _take_rows(self.source, self._sheet, _CHUNK_ROWS, taken):
            numbers = np.arange(taken + 1, taken + 1 + len(chunk), dtype=np.int32)
            taken += len(chunk)
            keep = [
                (len(row) == width and row[0].strip() not in ("", first_name))
                or self._fit_to_header(row, number)
                for number, row in enumerate(chunk, int(numbers[0]))
            ]
            yield list(compress(chunk, keep)), numbers[keep]
            progress(self._sheet.share_read(taken))

    def _fit_to_header(self, row: Row, number: int) -> bool:
        """Pad a short row. False for one that holds no data."""
        width = len(self.header)
        if "".join(row[width:]).strip():
            raise InputError(
                f"{self.source}, row {number}: it has {len(row)} cells, and the header has "
                f"{width}. A cell that holds the separator needs quotes around it."
            )
        row += [""] * (width - len(row))
        cells = [cell.strip() for cell in row[:width]]
        return any(cells) and cells != self.header


@contextmanager
def open_table(
    path: Path, is_header: Callable[[Sequence[str]], bool], expected: str
) -> Iterator[OpenTable]:
    """The table under the first row whose column keys pass `is_header`.

    `expected` ends the message "FILE has no header with ...".
    """

    def names_columns(row: Row) -> bool:
        return is_header([column_key(cell) for cell in row])

    with open_sheets(path, names_columns) as sheets:
        heads: list[Row] = []
        tables = filter(None, (_table_in(path, sheet, names_columns, heads) for sheet in sheets))
        table = next(tables, None)
        if table is None:
            first = next((row for row in heads if any(row)), None)
            if first is None:
                raise InputError(f"{path.name} is empty.")
            shown = ", ".join(first)
            start = f" It starts with {quoted(shown)}." if shown.expandtabs().isprintable() else ""
            raise InputError(f"{path.name} has no header with {expected}.{start}")
        yield table
        for other in tables:
            table.notes.append(f"{other.source} was not read. Save it as a file of its own.")


def _table_in(
    path: Path, sheet: Sheet, is_header: Callable[[Row], bool], heads: list[Row]
) -> OpenTable | None:
    source = f"{path.name}, sheet {quoted(sheet.name)}" if sheet.name else path.name
    above: list[Row] = []
    while len(above) < HEAD_ROWS and (taken := _take_rows(source, sheet, 1, len(above))):
        row = [unguarded(cell.strip()) for cell in taken[0]]
        if is_header(row):
            return OpenTable(source, above, row, sheet)
        above.append(row)
    heads += above
    return None


def _take_rows(source: str, sheet: Sheet, n_rows: int, taken: int) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(islice(sheet.rows, n_rows))
    except csv.Error as error:
        raise InputError(
            f"{source}, row {taken + len(rows) + 1}: this is not valid CSV ({error}). "
            "Look for a stray quotation mark."
        ) from error
    return rows


def _tidied(raw: Iterable[str], codes: Indices) -> tuple[list[str], Indices]:
    """Without spaces around a text, or the guard of our own writer."""
    texts = list(raw)
    tidy = [unguarded(text) if text[:1] == "'" else text for text in map(str.strip, texts)]
    if tidy == texts:
        return texts, codes
    known = defaultdict[str, int](count().__next__)
    recoded = np.fromiter(map(known.__getitem__, tidy), np.int32, len(tidy))
    return list(known), recoded[codes]
