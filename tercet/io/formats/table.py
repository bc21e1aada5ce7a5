"""The one reader of users' tables (CSV, TSV, workbooks, JSON), as people really save them.

    with open_table(path, lambda keys: "time" in keys, 'a column "time"') as table:
        rows = table.read()
    times = rows["time"].numbers()

Columns go by their key: the name in lower case, without spaces and punctuation.
"""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.cells import HEAD_ROWS, IsHeader, Row, Sheet, open_sheets
from tercet.io.formats.columns import (
    Column,
    Indices,
    Rows,
    column_key,
    quoted,
    rows_in_words,
    too_many,
)
from tercet.io.formats.csv_out import unguarded
from tercet.progress import Progress, no_progress
from tercet.words import listed

_CHUNK_ROWS = 500


class NoHeaderError(InputError):
    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True, eq=False)
class OpenTable:
    source: str  # for messages: the file's name, and the sheet's
    above: list[Row]  # title rows
    header: Row
    _sheet: Sheet
    notes: list[str] = field(
        default_factory=list
    )  # for the user; complete once the table is closed
    headed: bool = True  # if not, `header` is 1, 2, ...
    unquoted_first: bool = False  # the first cell may hold the separator
    _too_wide: list[int] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header]

    @property
    def sheet_name(self) -> str:
        return self._sheet.name

    def without_header(self, least_width: int = 0) -> OpenTable:
        """The same table, with the row that was taken for the header as its first row of data."""
        sheet = replace(self._sheet, rows=chain([self.header], self._sheet.rows))
        numbers = [str(place + 1) for place in range(max(len(self.header), least_width))]
        return replace(self, header=numbers, _sheet=sheet, headed=False)

    def first_rows(self, count: int) -> list[Row]:
        return next(self._chunks(no_progress), ([], None))[0][:count]

    def read(self, names: Iterable[str] | None = None, progress: Progress = no_progress) -> Rows:
        """Read those of the named columns that the table has; by default, all that have a name."""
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
        if wide := self._too_wide:
            problem = f"more cells than the header's {len(self.header)}"
            if too_many(len(wide), len(wide) + len(row_numbers)):
                raise InputError(
                    f"{self.source}, {rows_in_words(wide)}: {problem}. "
                    "A cell that holds the separator needs quotes around it."
                )
            self.notes.append(
                f"{self.source}: left out {len(wide):,} with {problem} ({rows_in_words(wide)})."
            )
        columns = {
            self.keys[position]: Column(
                self.source,
                self.header[position],
                *_tidied(texts, np.concatenate(part)),
                row_numbers,
                comma_is_decimal=self._sheet.separator == ";",
                notes=self.notes,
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
        taken, width, first_name = len(self.above) + self.headed, len(self.header), self.header[0]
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
            if not self.unquoted_first:
                self._too_wide.append(number)
                return False
            spill = len(row) - width + 1
            row[:spill] = [f"{self._sheet.separator} ".join(row[:spill])]
        row += [""] * (width - len(row))
        cells = [cell.strip() for cell in row[:width]]
        return any(cells) and not (self.headed and cells == self.header)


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
        tables = tables_in(path, sheets, names_columns, expected)
        table = next(tables)
        yield table
        for other in tables:
            table.notes.append(f"{other.source} was not read. Save it as a file of its own.")


def tables_in(
    path: Path, sheets: Iterable[Sheet], is_header: IsHeader, expected: str
) -> Iterator[OpenTable]:
    """The table of each sheet that has one. Raises if none has."""
    is_json, found = path.suffix.lower() == ".json", False
    heads: list[list[Row]] = []
    for sheet in sheets:
        kind = "list" if is_json else "sheet"
        source = f"{path.name}, {kind} {quoted(sheet.name)}" if sheet.name else path.name
        above: list[Row] = []
        heads.append(above)
        while len(above) < HEAD_ROWS and (taken := _take_rows(source, sheet, 1, len(above))):
            row = [unguarded(cell.strip()) for cell in taken[0]]
            if is_header(row):
                found = True
                yield OpenTable(source, above, row, sheet)
                break
            above.append(row)
    if found:
        return
    firsts = [row for head in heads for row in head if any(row)]
    if not firsts:
        raise InputError(f"{path.name} is empty.")
    if is_json:
        fields = list(dict.fromkeys(quoted(name) for head in heads for name in head[0]))
        problem = f"has no list of objects with {expected}. Its fields are {listed(fields, 12)}"
        raise NoHeaderError(path, f"{path.name} {problem}.")
    raise no_header(path, expected, firsts[0])


def no_header(path: Path, expected: str, first_row: Row) -> NoHeaderError:
    shown = ", ".join(first_row)
    start = f" It starts with {quoted(shown)}." if shown.expandtabs().isprintable() else ""
    return NoHeaderError(path, f"{path.name} has no header with {expected}.{start}")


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
    """Strip the spaces around each text, and the apostrophe that `guarded` adds."""
    texts = list(raw)
    tidy = [unguarded(text) if text[:1] == "'" else text for text in map(str.strip, texts)]
    if tidy == texts:
        return texts, codes
    known = defaultdict[str, int](count().__next__)
    recoded = np.fromiter(map(known.__getitem__, tidy), np.int32, len(tidy))
    return list(known), recoded[codes]
