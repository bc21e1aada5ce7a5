"""CARMA's ratings: settings above the header, a marker row below, and each bin under its end."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.columns import column_key, to_number
from tercet.io.formats.csv_out import guarded
from tercet.io.formats.exports import Content
from tercet.io.formats.table import OpenTable, open_table
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import traces_in
from tercet.progress import Progress

_SETTINGS = {"multimediafile", "minimumvalue", "numberofsteps", "magnitude"}


@dataclass(frozen=True)
class Axis:
    """What CARMA's review window wants to be equal among the files that it opens together."""

    low: float
    high: float
    steps: int
    bin_s: float
    n_bins: int
    video: str

    @property
    def settings(self) -> dict[str, float]:
        return {
            "Minimum Value": self.low,
            "Maximum Value": self.high,
            "Number of Steps": self.steps,
        }


def recognises(table: OpenTable) -> bool:
    """Whether CARMA or DARMA wrote the table. Early versions repeat the settings in each row."""
    return "second" in table.keys and not _SETTINGS.isdisjoint([*_settings(table), *table.keys])


def read(table: OpenTable, progress: Progress) -> list[Trace]:
    settings, in_rows = _settings(table), not _SETTINGS.isdisjoint(table.keys)
    rows = table.read(["Second", "Rating", "Filename"] if in_rows else None, progress)
    rows = rows.take(~rows["Second"].where(lambda text: set(text) == {"%"}))
    two_axes = "magnitude" in settings or "button" in table.keys
    return [
        replace(
            _centred(trace),
            video=trace.video or settings.get("multimediafile", ""),
            construct=trace.name if two_axes else "",
        )
        for trace in traces_in(table, rows)
    ]


def read_axis(path: Path) -> Axis:
    with open_table(path, {"second", "rating"}.issubset, "CARMA's ratings") as table:
        rows = table.read()
    rows = rows.take(rows["Second"].where(lambda text: to_number(text) is not None))
    first_row = {key: column[0] for key, column in rows.columns.items() if len(rows)}
    settings = _settings(table) | first_row
    low = to_number(settings.get("minimumvalue", ""))
    high = to_number(settings.get("maximumvalue", ""))
    steps = to_number(settings.get("numberofsteps", ""))
    ends = rows["Second"].numbers()
    if low is None or high is None or low >= high or not len(ends) or ends[-1] <= 0:
        raise InputError(f"{path.name} is not CARMA's ratings, with a minimum, a maximum and rows.")
    video = settings.get("multimediafile") or settings.get("filename", "")
    return Axis(low, high, int(steps or 9), float(ends[-1]) / len(ends), len(ends), video)


def _settings(table: OpenTable) -> dict[str, str]:
    filled = (list(filter(None, row)) for row in table.above)
    return {column_key(cells[0]): cells[1] for cells in filled if len(cells) > 1}


def _centred(trace: Trace) -> Trace:
    """Move each bin's mean to the bin's middle, and extend the outer bins to their edges."""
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
        **content.settings,
        "Second": "Rating",
        "%%%%%%": "%%%%%%",
    }
    for name, value in head.items():
        file.write(f"{_cell(name)},{_cell(value)}\n".encode(errors="replace"))
    for end_s, value in zip(series.times, values, strict=True):
        file.write(f"{end_s:.10g},{value:.6f}\n".replace("nan", "NaN").encode())


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return f"{value:.10g}"
    one_line = guarded(" ".join(value.split()))
    return '"' + one_line.replace('"', '""') + '"'
