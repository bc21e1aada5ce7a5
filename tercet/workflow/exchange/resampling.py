"""A label over time, at its samples or between them. What the answers leave open stays empty."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.io.formats.series import Series
from tercet.study import Study
from tercet.workflow.label import Label

_SAME_TIME_S = 1e-6


def at_samples(study: Study, video: int, label: Label, ranges: bool = False) -> Series:
    items = np.array(study.items_of(video))
    axes = [
        part[items].reshape(len(items), -1).T for part in (label.values, label.lower, label.upper)
    ]
    columns: dict[str, NDArray[Any]] = {
        name: part[0] for name, part in zip(("label", "lower", "upper"), axes, strict=True)
    }
    columns["n_answers"] = label.n_answers[items]
    columns |= {f"label_{axis}": values for axis, values in enumerate(axes[0][1:], start=2)}
    if study.item_names or not all(source.ordered for source in study.videos):
        names = study.item_names or ("",) * study.n_items
        columns["item"] = np.array([names[item] or str(item) for item in items], object)
    if ranges or any(source.segments for source in study.videos):
        columns |= {name: study.items[name][items] for name in ("start_s", "end_s")}
        columns["end_s"] = np.fmin(
            columns["end_s"],
            np.inf if study.videos[video].segments else study.videos[video].duration_s,
        )
    source, construct = study.videos[video], study.constructs[label.construct]
    times = study.items["time_s"][items] if source.ordered else np.full(len(items), np.nan)
    return Series(source, construct, label.direction_known, times, columns)


def with_derivative(series: Series) -> Series:
    """Change per second, by the mean of the slopes to the neighbours that have a value."""
    steps = np.diff(series.columns["label"]) / np.diff(series.times)
    slopes = np.stack([np.append(np.nan, steps), np.append(steps, np.nan)])
    with np.errstate(invalid="ignore"):
        derivative = np.nansum(slopes, axis=0) / np.isfinite(slopes).sum(axis=0)
    return replace(series, columns=series.columns | {"derivative": derivative})


def covered(series: Series, period: float) -> tuple[float, float]:
    """From the time that the first sample stands for, until the next would have been taken."""
    end = np.nanmin([series.times[-1] + period, series.video.end_s, series.video.duration_s])
    return max(series.times[0] - period / 2, 0), max(end, series.times[-1] + 2 * _SAME_TIME_S)


def regular_times(start: float, end: float, rate: float) -> Floats:
    """The multiples of 1 / rate from `start`, and before `end`."""
    first, stop = (math.ceil((edge - _SAME_TIME_S) * rate) for edge in (start, end))
    return np.arange(first, stop) / rate


def resampled(series: Series, times: Floats, period: float) -> Series:
    """Straight lines between the samples, which are `period` apart."""
    start, end = covered(series, period)
    inside = (times >= start - _SAME_TIME_S) & (times < end)
    position = np.interp(times, series.times, np.arange(len(series.times)))
    nearest = position.round().astype(int)
    # A time on a sample takes its value even where a neighbour has none.
    position = np.where(abs(position - nearest) * period < _SAME_TIME_S, nearest, position)
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)

    def at_times(column: NDArray[Any]) -> NDArray[Any]:
        if column.dtype.kind != "f":
            return np.where(inside, column[nearest], "" if column.dtype == object else 0)
        line = column[before] + (position - before) * (column[after] - column[before])
        return np.where(inside, line, np.nan)

    columns = {name: at_times(column) for name, column in series.columns.items()}
    if "annotator" in columns:  # it names the series, and holds outside the samples too
        columns["annotator"][:] = series.columns["annotator"][0]
    return replace(series, times=times, columns=columns)


def in_bins(series: Series, period: float, rate: float, n_bins: int | None = None) -> Series:
    """Equal bins from the video's start: the value at each one's middle, timed by its end.

    By default there are as many as are whole, as in CARMA itself.
    """
    starts = (
        np.arange(n_bins or max(int((covered(series, period)[1] + _SAME_TIME_S) * rate), 1)) / rate
    )
    return replace(resampled(series, starts + 0.5 / rate, period), times=starts + 1 / rate)
