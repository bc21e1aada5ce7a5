"""Curves from elsewhere, kept in a study and set beside its label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.measures import aligned_mse, correlation
from tercet.engine.sliders.lags import MIN_OVERLAP, best_lag, lag_in_step
from tercet.errors import InputError
from tercet.io.formats.trace import Trace
from tercet.study import Curve, Study, name_key
from tercet.workflow.results.trace_files import (
    NO_HINTS,
    Hints,
    as_traces,
    at_items,
    read_for_study,
    single_series,
)

MAX_LAG_S = 6.0
MAX_CURVES_AT_ONCE = 20
_FINEST_LAG_S = 0.1
_MOST_SAMPLES = 500_000  # in a search for the lag; beyond 14 hours it gets coarser


@dataclass(frozen=True)
class Agreement:
    """How well a curve agrees with a reference, over the frames where both have a value."""

    frames: int
    correlation: float
    mse: float  # in the reference's units, after the curve's best scale and shift
    lag_s: float  # by which the curve trails the reference
    correlation_at_lag: float

    @property
    def words(self) -> str:
        if math.isnan(self.correlation):
            return "nothing to compare yet"
        said = f"correlation {self.correlation:.3f}"
        if math.isnan(self.lag_s):
            return said
        if not self.lag_s:
            return f"{said}, no lag"
        when = f"{abs(self.lag_s):.1f} s {'late' if self.lag_s > 0 else 'early'}"
        return f"{said}, {when} ({self.correlation_at_lag:.3f} when shifted)"


def agreement(study: Study, values: Floats, reference: Floats) -> Agreement:
    """Compare two arrays, each with a value for the study's first so many items."""
    return agreement_with(study, values, as_traces(study, padded(study, reference)))


def agreement_with(study: Study, values: Floats, references: dict[str, Trace]) -> Agreement:
    """Compare the items' values with a series for each of some videos, as their export would be."""
    curves = as_traces(study, padded(study, values))
    found = agreement_of(
        [(curves[name], references[name]) for name in curves if name in references]
    )
    if all(video.ordered for video in study.videos):
        return found
    return replace(found, lag_s=math.nan, correlation_at_lag=math.nan)


def agreement_of(pairs: Sequence[tuple[Trace, Trace]]) -> Agreement:
    """Compare each video's curve with its reference, at the times of the sparser of the two.

    A segment's value is compared with the reference's mean over that segment.
    """
    curve, reference = _side_by_side(pairs)
    rho, lag_s, at_lag = correlation(curve, reference), math.nan, math.nan
    if not math.isnan(rho):
        segmented = any(own.ends is not None for own, _ in pairs)
        lag_s = (_lag_of_segments if segmented else _lag)(pairs, math.copysign(1, rho))
    if not math.isnan(lag_s):
        at_lag = correlation(*_side_by_side(pairs, lag_s))
    frames = int(np.count_nonzero(np.isfinite(curve + reference)))
    return Agreement(frames, rho, aligned_mse(curve, reference), lag_s, at_lag)


def _sparser_times(pair: tuple[Trace, Trace]) -> Floats:
    return max(pair, key=lambda trace: round(trace.step_s, 3)).times


def _side_by_side(pairs: Sequence[tuple[Trace, Trace]], lag_s: float = 0.0) -> Floats:
    """The curves' values above the references', with a lag of the curves taken out."""
    parts = [np.empty((2, 0))]
    for curve, reference in pairs:
        if curve.ends is None:
            times = _sparser_times((curve, reference))
            parts.append(np.array([curve.at(times + lag_s), reference.at(times)]))
        else:
            over = reference.mean_over if lag_s else reference.over
            parts.append(np.array([curve.values, over(curve.times - lag_s, curve.ends - lag_s)]))
    return np.hstack(parts)


def _lag(pairs: Sequence[tuple[Trace, Trace]], sign: float) -> float:
    times = list(map(_sparser_times, pairs))
    step = max(_FINEST_LAG_S, sum(np.ptp(grid) for grid in times) / _MOST_SAMPLES)
    # Each video's grid runs past its end, so that no lag reaches into the next one.
    fine = [np.arange(grid[0], grid[-1] + MAX_LAG_S + step, step) for grid in times]
    curve, reference = (
        np.concatenate(list(map(Trace.at, side, fine, strict=True)))
        for side in zip(*pairs, strict=True)
    )
    steps = lag_in_step(sign * curve, reference, int(MAX_LAG_S / step))
    return math.nan if steps is None else round(steps * float(step), 3)


def _lag_of_segments(pairs: Sequence[tuple[Trace, Trace]], sign: float) -> float:
    """Slide the segments along the reference. One with only a value a segment shows no lag."""
    by_range = (ref.is_by_range(own.times, own.ends) for own, ref in pairs if own.ends is not None)
    if any(by_range) or sum(len(own.times) for own, _ in pairs) < MIN_OVERLAP:
        return math.nan
    reach = round(MAX_LAG_S / _FINEST_LAG_S)
    steps = np.arange(-reach, reach + 1)
    scores = [sign * correlation(*_side_by_side(pairs, step * _FINEST_LAG_S)) for step in steps]
    best = best_lag(steps, np.array(scores))
    return math.nan if best is None else round(best * _FINEST_LAG_S, 3)


def padded(study: Study, values: Floats) -> Floats:
    """Extend `values` with NaN for the items that were added since they were made."""
    return np.pad(values, (0, study.n_items - len(values)), constant_values=np.nan)


def curves_of(study: Study, construct: int) -> list[Curve]:
    kept = (curve for curve in study.curves if curve.construct == construct)
    # A removed curve stays as an empty one, or a merge would bring it back.
    return [
        replace(curve, values=padded(study, curve.values))
        for curve in kept
        if np.isfinite(curve.values).any()
    ]


def read_curve(
    study: Study, construct: int, file: Path, hints: Hints = NO_HINTS
) -> tuple[Curve, list[str]]:
    """A file's one series at the study's frames, named after the file, and notes for the user."""
    curve, _, notes = read_reference(study, construct, file, hints)
    return curve, notes


def read_reference(
    study: Study, construct: int, file: Path, hints: Hints = NO_HINTS
) -> tuple[Curve, dict[str, Trace], list[str]]:
    """As `read_curve`, and also each video's series at the file's own times."""
    placed, column = read_for_study([file], study, construct, hints), hints.column
    name = f"{file.stem}: {column}" if column else file.stem
    series = single_series(placed, file, column)
    return _curve(study, construct, name, series), series, placed.notes


def read_curves(
    study: Study, construct: int, files: Sequence[Path], hints: Hints = NO_HINTS
) -> tuple[list[Curve], list[str]]:
    """A curve for each column. Files of one video each join into one curve."""
    placed = read_for_study(files, study, construct, hints)
    one_each = all(len(traces) == 1 for traces in placed.by_video.values())
    series: dict[str, dict[str, Trace]] = {}
    for video, traces in placed.by_video.items():
        for trace in traces:
            name = f"{files[0].stem}: {trace.name}" if len(files) == 1 else trace.name
            series.setdefault(files[0].stem if one_each else name, {})[video] = trace
    if len(series) > MAX_CURVES_AT_ONCE:
        raise InputError(
            f"That makes {len(series):,} curves. Add up to {MAX_CURVES_AT_ONCE} at a time, "
            "or import them as slider ratings."
        )
    return [_curve(study, construct, *named) for named in series.items()], placed.notes


def _curve(study: Study, construct: int, name: str, by_video: dict[str, Trace]) -> Curve:
    values = at_items(study, by_video)
    if np.isnan(values).all():
        first, last = next(iter(by_video.values())).times[[0, -1]]
        raise InputError(f'"{name}" runs from {first:g} to {last:g} s, where there are no frames.')
    return Curve(name, construct, values)


def with_curves(study: Study, curves: Sequence[Curve]) -> Study:
    """Keep `curves`. One of the same name keeps its values in the videos that the new one lacks."""
    for curve in curves:
        values = padded(study, curve.values)
        for old in curves_of(study, curve.construct):
            if old.name == curve.name:
                videos = study.items["video"]
                values = np.where(np.isin(videos, videos[np.isfinite(values)]), values, old.values)
        study = study.with_curve(replace(curve, values=values))
    return study


def without_curve(study: Study, construct: int, name: str) -> Study:
    names = [curve.name for curve in curves_of(study, construct)]
    for known in names:
        if name_key(known) == name_key(name):
            return study.with_curve(Curve(known, construct, np.full(study.n_items, np.nan)))
    listing = ", ".join(names) or "none"
    raise InputError(f'The study has no curve called "{name}". It has: {listing}.')
