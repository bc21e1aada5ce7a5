"""Files of values over time, sorted to the videos that they belong to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.formats.table import column_key, quoted
from tercet.io.formats.trace import Trace
from tercet.io.formats.traces import read_traces
from tercet.progress import Progress, no_progress, step_of
from tercet.study import Study, index_of, name_key
from tercet.words import listed


@dataclass(frozen=True)
class VideoTraces:
    by_video: dict[str, list[Trace]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_placed(
    files: Sequence[Path],
    videos: Sequence[str] | None = None,
    video: str | None = None,
    construct: str | None = None,
    progress: Progress = no_progress,
) -> VideoTraces:
    """Read `files`, and give each series to one of `videos`, or else to the video it names.

    With `video`, keep only what is of that video or does not say.
    """
    found: list[tuple[Path, Trace]] = []
    notes: list[str] = []
    files = list({file.resolve(): file for file in files}.values())
    for step, file in enumerate(files):
        share = step_of(progress, step, len(files))
        traces, said = read_traces(file, share)
        found += [(file, trace) for trace in _of_construct(file, traces, construct)]
        notes += said
    named = list(dict.fromkeys(trace.video for _, trace in found if trace.video))
    candidates = [video] if video else videos or named or [""]
    placed, n_series = VideoTraces(notes=notes), Counter(file for file, _ in found)
    for file, trace in found:
        home = _home(file, trace, candidates, len(named))
        if trace.video and (home is None or _matching(trace.video, [home]) is None):
            fate = "left out" if home is None else f"taken to be of {quoted(home)}"
            notes.append(f"{file.name}: what it has of {quoted(trace.video)} is {fate}.")
        if home is not None:
            name = trace.name
            if len(files) > 1:
                name = file.stem if n_series[file] == 1 else f"{file.stem}: {name}"
            placed.by_video.setdefault(home, []).append(replace(trace, name=name))
    if not placed.by_video:
        raise InputError(
            f"The files are of {_listed(named)}, and not of {_listed(candidates)}. "
            "Give the videos the same names."
        )
    notes[:] = dict.fromkeys(notes)
    return placed


def read_for_study(
    files: Sequence[Path],
    study: Study,
    construct: int,
    video: str | None = None,
    progress: Progress = no_progress,
) -> VideoTraces:
    videos = [source.name for source in study.videos]
    if video is not None:
        video = videos[index_of(study.videos, video, "video")]
    placed = read_placed(files, videos, video, study.constructs[construct].name, progress)
    for name, traces in placed.by_video.items():
        duration_s = study.videos[videos.index(name)].duration_s
        longest = max(traces, key=lambda trace: trace.times[-1])
        if longest.times[-1] > 20 * duration_s + 600:
            raise InputError(
                f"{quoted(longest.name)} runs to {longest.times[-1]:,.0f} s, and the video lasts "
                f'{duration_s:,.0f} s. If its times are milliseconds, call the column "time_ms".'
            )
    return placed


def single_series(placed: VideoTraces, file: Path, column: str | None) -> dict[str, Trace]:
    """The one series of each video, such as its truth."""
    wanted = {column_key(column)} if column else {"truth", "label"}
    chosen = {}
    for video, traces in placed.by_video.items():
        names = _listed([trace.name for trace in traces])
        if column or len(traces) > 1:
            traces = [trace for trace in traces if column_key(trace.name) in wanted]
        if len(traces) != 1:
            raise InputError(
                f"{file.name} has the columns {names}. Name one of them as the column."
            )
        chosen[video] = traces[0]
    return chosen


def at_items(study: Study, by_video: dict[str, Trace]) -> Floats:
    """A value for each item; NaN where its video has no series or the series does not reach."""
    values = np.full(study.n_items, np.nan)
    for index, video in enumerate(study.videos):
        if video.name in by_video:
            items = study.items_of(index)
            values[items] = by_video[video.name].at(study.items["time_s"][items])
    return values


def as_traces(study: Study, values: Floats, name: str = "") -> dict[str, Trace]:
    """The inverse of `at_items`."""
    return {
        video.name: Trace(name, study.items["time_s"][items], values[items])
        for index, video in enumerate(study.videos)
        if (items := study.items_of(index))
    }


def _of_construct(file: Path, traces: list[Trace], construct: str | None) -> list[Trace]:
    names = list(dict.fromkeys(trace.construct for trace in traces))
    if len(names) == 1:
        return traces
    if kept := [
        trace for trace in traces if name_key(trace.construct) == name_key(construct or "")
    ]:
        return kept
    raise InputError(f"{file.name} has the constructs {_listed(names)}. Name one of them.")


def _home(file: Path, trace: Trace, videos: Sequence[str], n_named: int) -> str | None:
    if trace.video and (match := _matching(trace.video, videos)) is not None:
        return match
    if len(videos) == 1 and not (trace.video and n_named > 1):
        return videos[0]
    if trace.video:
        return None
    # "clip_1_rater_2.csv" is of "clip_1", and not of "clip_10" or "clip".
    within = [video for video in videos if _words(video) in _words(file.stem)]
    if not within:
        raise InputError(
            f"{file.name} does not say which video it is of ({_listed(videos)}). "
            "Choose the video, or put its name in the file's name."
        )
    return max(within, key=len)


def _matching(name: str, videos: Sequence[str]) -> str | None:
    """Other tools write a video's whole file name, or even its path."""
    spellings = (name_key(name), name_key(PureWindowsPath(name).stem))
    return next((video for key in spellings for video in videos if name_key(video) == key), None)


def _words(name: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", name.casefold()), ""])


def _listed(names: Sequence[str]) -> str:
    return listed(list(map(quoted, names)), 6)
