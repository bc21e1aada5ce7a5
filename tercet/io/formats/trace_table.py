"""A plain table of values over time: a time column, and a column for each series.

RECOLA's ratings and Tercet's own label CSV are such tables. Columns that name a video, a
construct or a rater split the rows into several series.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.formats.columns import Column, Rows, column_key, quoted, to_number
from tercet.io.formats.layouts import ANNOTATOR
from tercet.io.formats.table import OpenTable
from tercet.io.formats.trace import Trace
from tercet.study import name_key

MAX_TIME_S = 48 * 3600

_TIME = re.compile(
    r"(?:(?:frame|video)?time(?:stamp)?|t)?(?:in)?"
    r"(?:(?P<ms>ms|msecs?|milliseconds?)|(?P<min>(?<=.)(?:mins?|minutes?))|(?<=.)s|secs?|seconds?)?"
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d*)?)")
_FIGURE = re.compile(r"[^\w:/]*\d[\d\s.,]*[^\w:/]*")  # meant as a number, however written
_VIDEO = ("video", "video id", "instance name", "clip", "file", "filename")
_RANGE = ("starts", "ends")  # the keys of start_s and end_s
_RATER = ANNOTATOR.split()
_NOT_VALUES = {
    *("frame", "frames", "framenumber", "frameindex", "index", "item", "id", "row", "sample"),
    *("sourcetimes", "nanswers", "lower", "upper", "unnamed0", "directionknown"),
    *("button", "trial", "block", "session", "marker", "event", "frameid", "frameno", "speaker"),
}
_SUMMARIES = {"mean", "average", "avg", "median", "sd", "std", "sem", "goldstandard"}
_CONSTRUCTS = {"valence", "arousal", "dominance", "warmth", "control", "liking", "x", "y"}


def is_header(keys: Sequence[str]) -> bool:
    # A title such as "Time, 10:00" names no second column.
    return any(map(_is_time, keys)) and any(key and not _is_time(key) for key in keys)


def traces_in(table: OpenTable, rows: Rows, rate: float | None = None) -> list[Trace]:
    """Split a table into its series. `rate` is for a table with no time column."""
    if not len(rows):
        raise InputError(f"{table.source} has a header and no rows.")
    # A bare "timestamp" beside another time column is the wall clock.
    time_key = min(filter(_is_time, table.keys), key=lambda key: key == "timestamp", default="")
    if time_key:
        seconds = _seconds(rows[time_key], time_key)
        rows, seconds = rows.take(np.isfinite(seconds)), seconds[np.isfinite(seconds)]
    whose = [rows.get(*_VIDEO), rows.get("construct"), rows.get(*_RATER)]
    others = [c for key, c in rows.columns.items() if not _is_time(key) and key not in _NOT_VALUES]
    # An export of segments gives each row's range, which is no series.
    ranges = [rows[key] for key in _RANGE] if {"label", *_RANGE} <= set(table.keys) else []
    series = _series(table, [column for column in others if column not in whose + ranges])
    edges = np.array([column.numbers(allow_missing=True) for column in ranges])
    # Columns are constructs, and not people, if there is a column of raters or their names say so.
    are_constructs = len(series) > 1 and (
        whose[-1] is not None or len(_CONSTRUCTS & set(map(column_key, series))) > 1
    )
    traces = []
    for (video, construct, rater), which in groups_of(whose, len(rows)):
        if len(which) == 1 < len(rows) / 4:
            row = rows.row_numbers[which[0]]
            table.notes.append(f"{table.source}, row {row} is part of no series, and is left out.")
            continue
        if time_key:
            which = _in_time_order(which, seconds, rows[time_key])
            times = seconds[which]
        else:
            times = _row_places(table.source, rows.row_numbers[which]) / (rate or 1)
        for name, values in series.items():
            about = name if are_constructs else construct
            ends = _ends(times, edges[:, which]) if ranges else None
            traces.append(Trace(rater or name, times, values[which], False, video, about, ends))
    return traces


def _ends(times: Floats, ranges: Floats) -> Floats | None:
    """A segment is timed by its start, and an evenly sampled item by its middle."""
    starts, ends = ranges
    return ends if np.array_equal(times, starts) and (ends > starts).all() else None


def _series(table: OpenTable, columns: Sequence[Column]) -> dict[str, Floats]:
    series = {}
    for column in columns:
        if any(to_number(text) is not None or _FIGURE.fullmatch(text) for text in column.texts):
            series[column.name] = column.numbers(allow_missing=True)
        elif not column.blank.all():
            table.notes.append(f"{table.source}: column {quoted(column.name)} has no numbers.")
    if not series:
        raise InputError(f"{table.source} has times, but no column of values.")
    steady = {
        name for name, values in series.items() if np.fmin.reduce(values) == np.fmax.reduce(values)
    }
    summaries = {name for name in series if column_key(name) in _SUMMARIES}
    if set(map(column_key, series)) <= {"mean", "evaldep", "em"}:  # Tercet's own fused ratings
        return series
    for names, why in ((steady, "never changes"), (summaries, "sums up the others")):
        for name in sorted(names & series.keys()) if series.keys() - names else ():
            table.notes.append(f"{table.source}: column {quoted(name)} {why}, and is left out.")
            del series[name]
    return series


def _row_places(source: str, numbers: NDArray[np.int32]) -> NDArray[np.intp]:
    steps = np.diff(numbers)
    if len(uneven := np.flatnonzero(steps > steps.min(initial=len(numbers) + 1))):
        raise InputError(
            f"{source}, row {numbers[uneven[0]] + 1} is empty, and with no times that may or may "
            "not be a gap. Write NaN there, or delete the row."
        )
    return np.arange(len(numbers))


def to_seconds(text: str) -> float | None:
    """Parse a time such as 65.5 or 1:05.5."""
    if clock := _CLOCK.fullmatch(text):
        return float(np.array([to_number(part) for part in clock.groups("0")]) @ [3600, 60, 1])
    return to_number(text)


def groups_of(
    columns: Sequence[Column | None], n_rows: int = 0
) -> Iterator[tuple[list[str], NDArray[np.int64]]]:
    """Group the rows by their names in `columns`. A missing column gives the name ""."""
    codes = [column.mapped(name_key).codes for column in columns if column is not None]
    codes = codes or [np.zeros(n_rows, int)]
    order = np.lexsort(codes[::-1])
    changes = np.diff(np.array(codes)[:, order]).any(axis=0)
    for which in np.split(order, np.flatnonzero(changes) + 1) if len(order) else ():
        yield ["" if column is None else column[which[0]] for column in columns], which


def milliseconds(column: Column) -> Floats:
    """Read a column of milliseconds, and return seconds."""
    pointed = [text for text in column.texts if "." in text]
    if pointed and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) for text in pointed):
        problem = "may have a thousands separator. Write whole milliseconds"
        column.refuse(column.where(lambda text: "." in text), problem)
    return column.numbers() / 1000


def _is_time(key: str) -> bool:
    return key not in ("", "in") and _TIME.fullmatch(key) is not None


def _seconds(column: Column, key: str) -> Floats:
    if 2 * column.where(lambda text: ":" in text).sum() >= len(column.codes):
        clocks = [to_seconds(text) if ":" in text else None for text in column.texts]
        seconds = np.array(clocks, float)[column.codes]
        column.tolerate(np.isnan(seconds), "is not a time")
    else:
        match = _TIME.fullmatch(key)
        unit = match.lastgroup if match else None
        seconds = milliseconds(column) if unit == "ms" else column.numbers() * (60 if unit else 1)
    too_late = np.abs(seconds) > MAX_TIME_S
    column.tolerate(
        too_late,
        f"is over {MAX_TIME_S // 3600} hours. Count seconds from the video's start, "
        'or call the column "time_ms"',
    )
    return np.where(too_late, np.nan, seconds)


def _in_time_order(which: NDArray[np.int64], seconds: Floats, time: Column) -> NDArray[np.int64]:
    """Sort the rows by time. Where a logger wrote one time twice running, the later row counts."""
    which = which[np.argsort(seconds[which], kind="stable")]
    repeated = np.diff(seconds[which]) == 0
    again = which[1:][repeated & (np.diff(which) > 1)]
    if len(again):
        raise time.error(
            int(again.min()), 'comes a second time. Say whose rows these are in a column "rater"'
        )
    return which[np.append(~repeated, True)]


def label_traces(
    videos: list[str],
    constructs: list[str],
    times: Floats,
    values: Floats,
    ranges: Floats | None = None,
) -> list[Trace]:
    """Split the columns of an exported label into a series for each video and construct."""
    rows_of: dict[tuple[str, str], list[int]] = {}
    for row, whose in enumerate(zip(videos, constructs, strict=True)):
        rows_of.setdefault(whose, []).append(row)
    rising = all((np.diff(times[rows]) > 0).all() for rows in rows_of.values())
    if not (rising and (np.abs(times) <= MAX_TIME_S).all()) or np.isinf(values).any():
        raise ValueError("not values over time")
    ranges = np.array([times, times]) if ranges is None else ranges
    return [
        Trace(
            "label", times[rows], values[rows], False, *whose, _ends(times[rows], ranges[:, rows])
        )
        for whose, rows in rows_of.items()
    ]
