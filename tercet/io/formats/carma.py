"""CARMA's ratings: settings above the header, a marker row below, and each bin under its end."""

from dataclasses import replace

import numpy as np

from tercet.io.formats.table import OpenTable, column_key
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import traces_in
from tercet.progress import Progress

_SETTINGS = {"multimediafile", "minimumvalue", "numberofsteps"}


def recognises(table: OpenTable) -> bool:
    return "second" in table.keys and not _SETTINGS.isdisjoint(_settings(table))


def read(table: OpenTable, progress: Progress) -> list[Trace]:
    rows = table.read(progress=progress)
    rows = rows.take(~rows["Second"].where(lambda text: set(text) == {"%"}))
    video = _settings(table).get("multimediafile", "")
    return [replace(_centred(trace), video=video) for trace in traces_in(table, rows)]


def _settings(table: OpenTable) -> dict[str, str]:
    filled = (list(filter(None, row)) for row in table.above)
    return {column_key(cells[0]): cells[1] for cells in filled if len(cells) > 1}


def _centred(trace: Trace) -> Trace:
    """Each bin's mean at its middle, and the outer bins out to their edges."""
    width = trace.step_s if len(trace.times) > 1 else trace.times[0]
    first, last = trace.times[[0, -1]]
    times = np.concatenate([[first - width], trace.times - width / 2, [last]])
    return replace(trace, times=times, values=np.pad(trace.values, 1, "edge"))
