"""PAGAN's log: a row whenever a rating changes, for many people and videos, in milliseconds."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tercet.io.formats.columns import quoted, rows_in_words
from tercet.io.formats.table import OpenTable
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import groups_of, milliseconds
from tercet.progress import Progress

_SESSION_COLUMNS = ("OriginalName", "Participant", "SessionID", "ExternalPID")
_DURATION_SUFFIX = re.compile(r"\s+-\s+[\d.,]+$")


def is_header(keys: Sequence[str]) -> bool:
    return {"participant", "videotime", "value"} <= set(keys)


def read(table: OpenTable, progress: Progress) -> list[Trace]:
    # PAGAN quotes no cell, even where a video's title holds a comma.
    table = replace(table, unquoted_first=True)
    rows = table.read([*_SESSION_COLUMNS, "Timestamp", "VideoTime", "Value"], progress)
    times = milliseconds(rows["VideoTime"])
    rows, times = rows.take(np.isfinite(times)), times[np.isfinite(times)]
    values, clock = rows["Value"].numbers(allow_missing=True), rows.get("Timestamp")
    logged = np.zeros(len(rows)) if clock is None else clock.numbers(optional=True)
    if clock is None or np.isnan(logged).any():
        logged = np.arange(float(len(rows)))
    if in_steps := set(values[np.isfinite(values)]) == {-1, 0, 1}:
        table.notes.append(f"{table.source} has steps up and down (BTrace), which were added up.")
    traces = []
    for (video, person, _, known_as), which in groups_of(
        [rows.get(name) for name in _SESSION_COLUMNS]
    ):
        if not np.ptp(times[which]):
            table.notes.append(
                f"{table.source}: the session of {quoted(known_as or person)} is empty, and is "
                f"left out ({rows_in_words(rows.row_numbers[which])})."
            )
            continue
        which = which[np.lexsort((times[which], logged[which]))]
        at, rated = times[which], values[which]
        if in_steps:
            rated = np.nancumsum(rated)
        elif rated[-1] == 0:
            # The closing marker is no rating, and only says how long the last one held.
            at[-1], rated[-1] = max(at[-2:]), rated[-2]
        # After a rewind the later pass counts.
        kept = at < np.append(np.minimum.accumulate(at[::-1])[-2::-1], np.inf)
        video = _DURATION_SUFFIX.sub("", video)
        traces.append(Trace(known_as or person, at[kept], rated[kept], True, video))
    return traces
