"""Read values over time from any file that holds them, whichever tool wrote it."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError, UnsettledError
from tercet.io.formats import arff, carma, label_hdf5, pagan, trace_table
from tercet.io.formats.columns import to_number
from tercet.io.formats.table import NoHeaderError, OpenTable, open_table
from tercet.io.formats.trace import Trace
from tercet.progress import Progress, no_progress

_BY_SUFFIX = {".h5": label_hdf5.read, ".hdf5": label_hdf5.read, ".arff": arff.read}


def read_traces(
    path: Path, progress: Progress = no_progress, rate: float | None = None
) -> tuple[list[Trace], list[str]]:
    """The series in a plain, RECOLA, CARMA, PAGAN or exported file, and notes for the user.

    `rate` is for a file with no times.
    """
    read = _BY_SUFFIX.get(path.suffix.lower())
    traces, notes = (
        (read(path), []) if read and path.is_file() else _read_table(path, progress, rate)
    )
    traces = [trace for trace in traces if np.isfinite(trace.values).any()]
    if not traces:
        raise InputError(f"{path.name} has no values.")
    return traces, notes


def read_bare_values(path: Path) -> Floats | None:
    """A table of one column, with a header or none. None if the file is anything else."""
    try:
        with open_table(path, any, "a value") as table:
            if any(table.header[1:]):
                return None
            (column,) = table.read().columns.values()
    except InputError:
        return None
    first = to_number(table.header[0])
    return np.append([] if first is None else [first], column.numbers(allow_missing=True))


def _read_table(
    path: Path, progress: Progress, rate: float | None
) -> tuple[list[Trace], list[str]]:
    try:
        with open_table(
            path,
            lambda keys: pagan.is_header(keys) or trace_table.is_header(keys),
            'a time column (such as "time_s") and a column of values',
        ) as table:
            if pagan.is_header(table.keys):
                traces = pagan.read(table, progress)
            elif carma.recognises(table):
                traces = carma.read(table, progress)
            else:
                traces = trace_table.traces_in(table, table.read(progress=progress))
    except NoHeaderError as error:
        if rate is None and path.suffix.lower() == ".json":
            raise  # its message lists the fields, of which one is probably the time
        if rate is None:
            question = f"{error} If it has only values, how many are there a second?"
            raise UnsettledError(question, "--rate") from error
        if not 0 < rate < math.inf:
            raise InputError("The rate must be above 0 values a second.") from None
        with open_table(path, _are_values, "values under it") as table:
            table = _under_its_names(table)
            traces = trace_table.traces_in(table, table.read(progress=progress), rate)
    return traces, table.notes


def _are_values(keys: Sequence[str]) -> bool:
    return any(keys) and all(re.fullmatch(r"\d*(e\d+)?|nan?|inf(inity)?", key) for key in keys)


def _under_its_names(table: OpenTable) -> OpenTable:
    """For a table that was opened at its first row of values, take the row above as header."""
    names = next((row for row in reversed(table.above) if any(row)), [])
    width, table = sum(map(bool, table.header)), table.without_header()
    if width > 1 and sum(map(bool, names)) != width:
        raise InputError(f"{table.source} has several columns, or decimal commas, and no header.")
    return replace(table, header=names) if sum(map(bool, names)) == width else table
