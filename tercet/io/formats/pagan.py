"""PAGAN's log: a row whenever a rating changes, for many people and videos, in milliseconds."""

import re
from collections.abc import Sequence

import numpy as np

from tercet.io.formats.table import OpenTable
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import groups_of, milliseconds
from tercet.progress import Progress

_WHOSE = ("OriginalName", "Participant", "SessionID", "ExternalPID")
_DURATION_SUFFIX = re.compile(r"\s+-\s+[\d.,]+$")


def is_header(keys: Sequence[str]) -> bool:
    return {"participant", "videotime", "value"} <= set(keys)


def read(table: OpenTable, progress: Progress) -> list[Trace]:
    rows = table.read([*_WHOSE, "Timestamp", "VideoTime", "Value"], progress)
    times, values = milliseconds(rows["VideoTime"]), rows["Value"].numbers()
    clock = rows.get("Timestamp")
    logged = np.arange(len(rows)) if clock is None else clock.numbers()
    traces = []
    for (video, person, _, known_as), which in groups_of([rows.get(name) for name in _WHOSE]):
        if len(which) == 1:
            row = rows.row_numbers[which[0]]
            table.notes.append(f"{table.source}, row {row} is part of no rating, and is left out.")
            continue
        which = which[np.lexsort((times[which], logged[which]))]
        at, rated = times[which], values[which]
        if rated[-1] == 0:
            # The closing marker is no rating, and only says how long the last one held.
            at[-1], rated[-1] = max(at[-2:]), rated[-2]
        # After a rewind the later pass counts.
        stands = at < np.append(np.minimum.accumulate(at[::-1])[-2::-1], np.inf)
        video = _DURATION_SUFFIX.sub("", video)
        traces.append(Trace(known_as or person, at[stands], rated[stands], True, video))
    return traces
