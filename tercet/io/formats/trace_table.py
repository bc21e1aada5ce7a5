"""A plain table of values over time: a time column, and a column for each series.

RECOLA's ratings and Tercet's own label CSV are such tables. Columns that name a video, a
construct or a rater split the rows into several series.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.formats.table import MISSING, Column, OpenTable, Rows, quoted, to_number
from tercet.io.formats.trace import Trace
from tercet.study import name_key

MAX_TIME_S = 48 * 3600

_TIME = re.compile(
    r"(?:(?:frame|video)?time(?:stamp)?|t)?(?:in)?"
    r"(?:(?P<ms>ms|msecs?|milliseconds?)|(?P<min>(?<=.)(?:mins?|minutes?))|(?<=.)s|secs?|seconds?)?"
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d*)?)")
_FIGURE = re.compile(r"[^\w:/]*\d[\d\s.,]*[^\w:/]*")  # meant as a number, however written
_VIDEO = ("video", "instance name", "clip", "file")
_RATER = ("rater", "annotator", "participant", "subject", "rater id", "annotator id")
_NOT_VALUES = {
    *("frame", "frames", "framenumber", "frameindex", "index", "item", "id", "row", "sample"),
    *("sourcetimes", "nanswers", "lower", "upper", "unnamed0", "directionknown"),
}


def is_header(keys: Sequence[str]) -> bool:
    # A title such as "Time, 10:00" names no second column.
    return any(map(_is_time, keys)) and any(key and not _is_time(key) for key in keys)


def traces_in(table: OpenTable, rows: Rows) -> list[Trace]:
    if not len(rows):
        raise InputError(f"{table.source} has a header and no rows.")
    # A bare "timestamp" beside another time column is the wall clock.
    time_key = min(filter(_is_time, table.keys), key=lambda key: key == "timestamp")
    seconds = _seconds(rows[time_key], time_key)
    whose = [rows.get(*_VIDEO), rows.get("construct"), rows.get(*_RATER)]
    series = {}
    for key, column in rows.columns.items():
        if _is_time(key) or key in _NOT_VALUES or column in whose:
            continue
        if any(to_number(text) is not None or _FIGURE.fullmatch(text) for text in column.texts):
            series[column.name] = column.numbers(allow_missing=True)
        elif not all(text.casefold() in MISSING for text in column.texts):
            table.notes.append(f"{table.source}: column {quoted(column.name)} has no numbers.")
    if not series:
        raise InputError(f"{table.source} has times, but no column of values.")
    if whose[-1] is not None and len(series) > 1:
        raise InputError(
            f"{table.source} has a column of raters and several of values "
            f"({', '.join(series)}). Keep the one that is to be used."
        )
    traces = []
    for (video, construct, rater), which in groups_of(whose, len(rows)):
        which = _in_time_order(which, seconds, rows[time_key])
        common = Trace("", seconds[which], seconds[which], video=video, construct=construct)
        traces += [
            replace(common, name=rater or name, values=values[which])
            for name, values in series.items()
        ]
    return traces


def groups_of(
    columns: Sequence[Column | None], n_rows: int = 0
) -> Iterator[tuple[list[str], NDArray[np.int64]]]:
    """The texts that some rows share in `columns`, and those rows. A missing column reads ""."""
    codes = [_by_name(column) for column in columns if column is not None] or [
        np.zeros(n_rows, int)
    ]
    order = np.lexsort(codes[::-1])
    changes = np.diff(np.array(codes)[:, order]).any(axis=0)
    for which in np.split(order, np.flatnonzero(changes) + 1) if len(order) else ():
        yield ["" if column is None else column[which[0]] for column in columns], which


def milliseconds(column: Column) -> Floats:
    """As seconds."""
    pointed = [text for text in column.texts if "." in text]
    if pointed and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) for text in pointed):
        problem = "may have a thousands separator. Write whole milliseconds"
        column.refuse(column.where(lambda text: "." in text), problem)
    return column.numbers() / 1000


def _by_name(column: Column) -> NDArray[np.int64]:
    """Codes in which names that differ only in letter case or spacing are one."""
    first: dict[str, int] = {}
    merged = [first.setdefault(name_key(text), code) for code, text in enumerate(column.texts)]
    return np.array(merged, np.int64)[column.codes]


def _is_time(key: str) -> bool:
    return key not in ("", "in") and _TIME.fullmatch(key) is not None


def _seconds(column: Column, key: str) -> Floats:
    if any(":" in text for text in column.texts):
        clocks = [_CLOCK.fullmatch(text) for text in column.texts]
        column.refuse(np.array([not clock for clock in clocks])[column.codes], "is not a time")
        parts = [[to_number(part) for part in clock.groups("0")] for clock in clocks if clock]
        seconds = (np.array(parts, float) @ [3600, 60, 1])[column.codes]
    else:
        match = _TIME.fullmatch(key)
        unit = match.lastgroup if match else None
        seconds = milliseconds(column) if unit == "ms" else column.numbers() * (60 if unit else 1)
    column.refuse(
        np.abs(seconds) > MAX_TIME_S,
        f"is over {MAX_TIME_S // 3600} hours. Count seconds from the video's start, "
        'or call the column "time_ms"',
    )
    return seconds


def _in_time_order(which: NDArray[np.int64], seconds: Floats, time: Column) -> NDArray[np.int64]:
    """A logger may write one time twice running, and then the later row counts."""
    which = which[np.argsort(seconds[which], kind="stable")]
    repeated = np.diff(seconds[which]) == 0
    again = which[1:][repeated & (np.diff(which) > 1)]
    if len(again):
        raise time.error(
            int(again.min()), 'comes a second time. Say whose rows these are in a column "rater"'
        )
    return which[np.append(~repeated, True)]
