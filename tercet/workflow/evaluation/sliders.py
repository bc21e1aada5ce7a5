"""Slider ratings from other tools: read, fused, and kept in a study or written out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.engine.sliders.fusion import FUSIONS, RATE_HZ, Fusion, FusionSettings, fuse
from tercet.errors import InputError
from tercet.io.formats.csv_out import Cells, write_csv
from tercet.io.formats.outputs import table
from tercet.io.formats.trace import Trace
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Curve, Study
from tercet.words import shown
from tercet.workflow.results.trace_files import (
    NO_HINTS,
    Hints,
    VideoTraces,
    as_traces,
    at_items,
    read_for_study,
    read_placed,
)
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of

STUDY_FEATURES = {
    "label": "The triplet label",
    "brightness": "The frames' brightness",
    "motion": "Movement between frames",
}
MAX_RATERS = 500
MAX_RATER_HOURS = 1000
_UNEVEN_LENGTH = 0.8

FUSED_TABLE = table("table of fused ratings", "(video,)?time_s(,(mean|evaldep|em))+")


@dataclass(frozen=True, eq=False)
class FusedVideo:
    video: str
    times: Floats
    curves: dict[str, Floats]  # by method; NaN where nobody rated
    raters: list[str]
    lags_s: Floats  # this and `noise` have a value for each rater
    noise: Floats

    @property
    def table(self) -> list[tuple[str, str, str]]:
        """Each rater's name, lag and unexplained share, in words."""
        return [
            (name, shown(lag_s, "{:.1f} s"), shown(noise, "{:.0%}"))
            for name, lag_s, noise in zip(self.raters, self.lags_s, self.noise, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class FusedRatings:
    videos: list[FusedVideo]
    notes: list[str]

    @property
    def methods(self) -> list[str]:
        return list(self.videos[0].curves)

    def traces(self, method: str) -> dict[str, Trace]:
        return {
            each.video: Trace(FUSIONS[method], each.times, each.curves[method])
            for each in self.videos
        }

    def curves(self, study: Study, construct: int) -> list[Curve]:
        curves = [
            Curve(f"Sliders: {FUSIONS[method]}", construct, at_items(study, self.traces(method)))
            for method in self.methods
        ]
        if all(np.isnan(curve.values).all() for curve in curves):
            first, last = self.videos[0].times[[0, -1]]
            raise InputError(f"The ratings run from {first:g} to {last:g} s, which has no frames.")
        return curves

    def write_csv(self, path: Path, replace: bool = False) -> None:
        names = [each.video for each in self.videos for _ in each.times]
        columns: dict[str, Cells] = {"video": names} if any(names) else {}
        columns["time_s"] = np.concatenate([each.times for each in self.videos])
        for method in self.methods:
            columns[method] = np.concatenate([each.curves[method] for each in self.videos])
        write_csv(path, FUSED_TABLE, columns, replace)


def fuse_files(
    files: Sequence[Path],
    features: Sequence[Path],
    settings: FusionSettings,
    hints: Hints = NO_HINTS,
    progress: Progress = no_progress,
) -> FusedRatings:
    """Fuse the ratings of each video. Files that name no video are taken to be of the same one."""
    ratings = read_placed(files, None, hints, progress=part_of(progress, 0, 0.2))
    measured = VideoTraces()
    if features:
        measured = read_placed(features, list(ratings.by_video), Hints(rate=hints.rate))
    return fuse_placed(ratings, measured, settings, part_of(progress, 0.2, 1))


def fuse_for_study(
    study_path: Path,
    study: Study,
    construct: int,
    files: Sequence[Path],
    features: Sequence[str | Path],
    settings: FusionSettings,
    label: Floats | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress = no_progress,
) -> FusedRatings:
    """Fuse ratings of a study's videos. A feature is a file or one of STUDY_FEATURES."""
    ratings = read_for_study(files, study, construct, hints, part_of(progress, 0, 0.2))
    feature_files = [Path(name) for name in features if name not in STUDY_FEATURES]
    measured = VideoTraces()
    if feature_files:
        measured = read_for_study(feature_files, study, construct, hints)
    if "label" in features and (label is None or np.isnan(label).all()):
        raise InputError("There is no label yet to time the ratings by. Choose another feature.")
    for step, name in enumerate(ratings.by_video):
        found = measured.by_video.setdefault(name, [])
        if "label" in features and label is not None:
            found += filter(None, [as_traces(study, label).get(name)])
        if "brightness" in features or "motion" in features:
            measuring = step_of(part_of(progress, 0.2, 0.4), step, len(ratings.by_video))
            measures = _frame_measures(study_path, study, name, measuring)
            found += [trace for trace in measures if trace.name in features]
    return fuse_placed(ratings, measured, settings, part_of(progress, 0.4, 1))


def _frame_measures(study_path: Path, study: Study, name: str, progress: Progress) -> list[Trace]:
    from tercet.io.media.picture import brightness_and_motion

    index = [video.name for video in study.videos].index(name)
    items = study.items_of(index)
    if not source_of(study.videos[index]).has_pictures or len(items) < 2:
        raise InputError(f'"{name}" has no frames to measure. Choose another feature.')
    files = [frame_file(study_path, study, item) for item in items]
    brightness, motion = brightness_and_motion(files, progress)
    times = study.items["time_s"][items]
    between = (times[1:] + times[:-1]) / 2
    return [Trace("brightness", times, brightness), Trace("motion", between, motion)]


def fuse_placed(
    ratings: VideoTraces,
    features: VideoTraces,
    settings: FusionSettings,
    progress: Progress = no_progress,
) -> FusedRatings:
    result = FusedRatings([], ratings.notes + features.notes)
    count = len(ratings.by_video)
    for step, (video, raters) in enumerate(ratings.by_video.items()):
        times = _grid(raters)
        measured = [feature.at(times) for feature in features.by_video.get(video, [])]
        fusion = fuse(
            np.array([rater.at(times) for rater in raters]),
            np.array(measured) if measured else None,
            settings,
            step_of(progress, step, count),
        )
        names = [rater.name for rater in raters]
        result.videos.append(
            FusedVideo(video, times, fusion.curves, names, fusion.lags_s, fusion.noise)
        )
        doubts = _doubts(raters, fusion, settings)
        if features.by_video and not fusion.used_features and set(settings.methods) != {"mean"}:
            doubts.append("No feature follows the ratings, so the raters were timed by each other.")
        result.notes.extend(f"{video}: {doubt}" if count > 1 else doubt for doubt in doubts)
    return result


def _grid(raters: Sequence[Trace]) -> Floats:
    first = min(rater.times[0] for rater in raters)
    last = max(rater.times[-1] for rater in raters)
    if len(raters) > MAX_RATERS or len(raters) * (last - first) > MAX_RATER_HOURS * 3600:
        raise InputError(
            f"{len(raters):,} raters over {(last - first) / 3600:.1f} hours is too much: a video "
            f"may have {MAX_RATERS} raters, and {MAX_RATER_HOURS:,} hours of ratings in all."
        )
    return np.arange(math.floor(first * RATE_HZ + 0.5), round(last * RATE_HZ) + 1) / RATE_HZ


def _doubts(raters: Sequence[Trace], fusion: Fusion, settings: FusionSettings) -> list[str]:
    doubts = []
    ends = [rater.times[-1] for rater in raters]
    if min(ends) < _UNEVEN_LENGTH * max(ends):
        doubts.append(
            f"The ratings end between {min(ends):,.0f} and {max(ends):,.0f} s. "
            "Check that they are all of one video."
        )
    spans = [np.nanmax(rater.values) - np.nanmin(rater.values) for rater in raters]
    if not settings.standardise and max(spans) > 10 * np.median(spans) > 0:
        doubts.append(
            f'"{raters[int(np.argmax(spans))].name}" has a far wider range than the others and '
            "outweighs them. Put the raters on one scale, or leave that column out."
        )
    if set(settings.methods) != {"mean"}:
        doubts += [
            f'"{rater.name}" seems over {settings.max_lag_s:g} s late, or follows something else.'
            for rater, lag_s in zip(raters, fusion.lags_s, strict=True)
            if lag_s >= settings.max_lag_s > 0
        ]
    return doubts
