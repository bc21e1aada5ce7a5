"""A label over time, at its samples or between them. What the answers leave open stays empty."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.io.formats.carma import Axis
from tercet.io.formats.exports import ExportFormat, Series
from tercet.study import Study
from tercet.workflow.label import Label
from tercet.workflow.results.trace_files import matching_video

_SAME_TIME_S = 1e-6


def at_samples(study: Study, video: int, label: Label, ranges: bool = False) -> Series:
    source, construct = study.videos[video], study.constructs[label.construct]
    items = np.array(study.items_of(video))
    values, lower, upper = (
        each[items].reshape(len(items), -1).T for each in (label.values, label.lower, label.upper)
    )
    columns: dict[str, NDArray[Any]] = {"label": values[0], "lower": lower[0], "upper": upper[0]}
    columns["n_answers"] = label.n_answers[items]
    columns |= {f"label_{number}": axis for number, axis in enumerate(values[1:], start=2)}
    if study.item_names or not all(source.ordered for source in study.videos):
        names = study.item_names or ("",) * study.n_items
        columns["item"] = np.array([names[item] or str(item) for item in items], object)
    if ranges or any(source.segments for source in study.videos):
        columns |= {name: study.items[name][items] for name in ("start_s", "end_s")}
        if not source.segments:
            columns["end_s"] = np.fmin(columns["end_s"], source.duration_s)
    if any(each.speaker for each in study.videos):
        columns["speaker"] = np.full(len(items), source.speaker, object)
    if ranges:
        texts = study.item_names[items[0] : items[-1] + 1] if source.ordered else ()
        columns["text"] = np.array(texts or [""] * len(items), object)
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
    """The span that the samples stand for, up to when the next one would have been taken."""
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
    n_bins = n_bins or max(int((covered(series, period)[1] + _SAME_TIME_S) * rate), 1)
    starts = np.arange(n_bins) / rate
    return replace(resampled(series, starts + 0.5 / rate, period), times=starts + 1 / rate)


@dataclass(frozen=True, eq=False)
class Timing:
    """The times at which an export gives its values."""

    study: Study
    form: ExportFormat
    rate: float | str
    derivative: bool
    axis: Axis | None  # of a CARMA file whose bins to take
    frames: Mapping[int, Floats]  # each video's frame times, if the rate is "frames"

    def series(self, label: Label, videos: Sequence[int]) -> Iterator[Series]:
        """A series for each video: of the label, or of each person's view of it."""
        people = np.unique(label.fit.data.annotators).tolist() if self.form.by_person else [None]
        for person in people:
            view = label if person is None else label.view(person)
            for video in videos:
                series = at_samples(self.study, video, view, self.form.in_ranges)
                if person is not None:
                    names = np.full(len(series.times), self.study.annotators[person].name, object)
                    series = replace(series, columns={"annotator": names} | series.columns)
                yield self._at_rate(with_derivative(series) if self.derivative else series, video)

    def _at_rate(self, series: Series, video: int) -> Series:
        period, rate, axis = 1 / self.study.settings.rate, self.rate, self.axis
        if axis:
            names = [each.name for each in self.study.videos]
            same = len(names) == 1 or matching_video(axis.video, names, names) == names[video]
            return in_bins(series, period, 1 / axis.bin_s, axis.n_bins if same else None)
        if self.form.in_bins:
            return in_bins(series, period, 1 / period if isinstance(rate, str) else rate)
        if isinstance(rate, str):
            return resampled(series, self.frames[video], period) if self.frames else series
        return resampled(series, regular_times(*covered(series, period), rate), period)
