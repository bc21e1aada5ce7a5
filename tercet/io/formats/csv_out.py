"""The one CSV writer. Text that a spreadsheet would run as a formula stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats.outputs import Output
from tercet.progress import Progress, no_progress

# Text is a sequence of str, or an array of them. NaN is written as an empty cell.
type Cells = Sequence[Any] | NDArray[Any]

# Leading apostrophes count too, so that reading can take exactly one away.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_CHUNK_ROWS = 2_000


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(
    path: Path, kind: Output, columns: Mapping[str, Cells], replace: bool = False
) -> None:
    """Write a header and equally long columns."""
    with kind.writing(path, replace) as file:
        write_table(file, columns, no_progress)


def write_table(file: BinaryIO, columns: Mapping[str, Cells], progress: Progress) -> None:
    _write(file, [map(_cell, columns)])
    write_columns(file, list(columns.values()), progress)


def write_columns(
    file: BinaryIO, columns: Sequence[Cells], progress: Progress = no_progress
) -> None:
    n_rows = max(map(len, columns))
    for start in range(0, n_rows, _CHUNK_ROWS):
        chunk = [_column(column[start : start + _CHUNK_ROWS]) for column in columns]
        _write(file, zip(*chunk, strict=True))
        progress(min((start + _CHUNK_ROWS) / n_rows, 1))


def _write(file: BinaryIO, rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    file.write(text.getvalue().encode(errors="replace"))


def _column(cells: Cells) -> list[object]:
    if not isinstance(cells, np.ndarray):
        return list(map(_cell, cells))
    if cells.dtype.kind in "iu":
        return cells.tolist()
    if cells.dtype == np.float32:  # 1.84, and not 1.840000033
        cells = cells.astype(str).astype(float)
    return list(map(_cell, cells.tolist()))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guarded(value)
    if isinstance(value, float | np.floating):
        # Always with a point, so that a column of whole seconds still loads as decimals.
        return repr(float(f"{value:.12g}")) if value == value else ""
    return value
