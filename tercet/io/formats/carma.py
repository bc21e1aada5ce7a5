"""CARMA's ratings: settings above the header, a marker row below, and each bin under its end."""

import math
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import BinaryIO

import numpy as np

from tercet.io.formats.csv_out import guarded
from tercet.io.formats.exports import Content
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


def write(file: BinaryIO, content: Content) -> None:
    """`series.times` are the ends of its bins. CARMA reads the rows above them by position."""
    (series,) = content.series
    values, construct = series.columns["label"].round(6), series.construct
    reach = math.ceil(np.nanmax(abs(values), initial=1))
    low, high = construct.low or f"Low {construct.name}", construct.high or f"High {construct.name}"
    unknown = "Direction unknown"
    head = {
        "Time of Rating": f"{datetime.now():%Y-%m-%d %H:%M:%S}",
        "Multimedia File": PurePosixPath(series.video.path).name or series.video.name,
        "Lower Label": low if series.direction_known else unknown,
        "Upper Label": high if series.direction_known else unknown,
        "Minimum Value": -reach if (values < 0).any() else 0,
        "Maximum Value": reach,
        "Number of Steps": 9,
        "Second": "Rating",
        "%%%%%%": "%%%%%%",
    }
    for name, value in head.items():
        file.write(f"{_cell(name)},{_cell(value)}\n".encode(errors="replace"))
    for end_s, value in zip(series.times, values, strict=True):
        file.write(f"{end_s:.10g},{value:.6f}\n".replace("nan", "NaN").encode())


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return str(value)
    one_line = guarded(" ".join(value.split()))
    return '"' + one_line.replace('"', '""') + '"'
