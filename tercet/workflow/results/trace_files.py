"""Files of values over time, sorted to the videos that they belong to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError, UnsettledError
from tercet.io.formats.columns import column_key, quoted
from tercet.io.formats.trace import Trace
from tercet.io.formats.traces import read_traces
from tercet.io.media.streams import MEDIA_SUFFIXES
from tercet.progress import Progress, no_progress, step_of
from tercet.study import Study, index_of, name_key
from tercet.words import listed


@dataclass(frozen=True)
class VideoTraces:
    by_video: dict[str, list[Trace]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Hints:
    """What the user says about files of values over time."""

    video: str | None = None  # keep only what is of this video, or does not say
    column: str | None = None  # of several that hold different things
    rate: float | None = None  # of files with no times


NO_HINTS = Hints()


def read_placed(
    files: Sequence[Path],
    videos: Sequence[str] | None = None,
    hints: Hints = NO_HINTS,
    construct: str | None = None,
    progress: Progress = no_progress,
) -> VideoTraces:
    """Read `files`, and give each series to one of `videos`, or else to the video it names."""
    found: list[tuple[Path, Trace]] = []
    notes: list[str] = []
    files = list({file.resolve(): file for file in files}.values())
    for step, file in enumerate(files):
        traces, said = read_traces(file, step_of(progress, step, len(files)), hints.rate)
        found += [(file, trace) for trace in _of_construct(file, traces, hints.column, construct)]
        notes += said
    found = _without_folders(found, notes)
    named = list(dict.fromkeys(trace.video for _, trace in found if trace.video))
    candidates = [hints.video] if hints.video else videos or named or [""]
    placed, n_series = VideoTraces(notes=notes), Counter(file for file, _ in found)
    for file, trace in found:
        home = _video_of(file, trace, candidates, named)
        if trace.video and (
            home is None or matching_video(trace.video, [_unnumbered(home), home], [home]) is None
        ):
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
    hints: Hints = NO_HINTS,
    progress: Progress = no_progress,
) -> VideoTraces:
    videos = [source.name for source in study.videos]
    if hints.video is not None:
        hints = replace(hints, video=videos[index_of(study.videos, hints.video, "video")])
    placed = read_placed(files, videos, hints, study.constructs[construct].name, progress)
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
        names = [trace.name for trace in traces]
        if column or len(traces) > 1:
            traces = [t for t in traces if wanted & {column_key(t.name), column_key(t.construct)}]
        if len(traces) != 1:
            raise UnsettledError(f"Which column of {file.name} is meant?", "--column", names)
        chosen[video] = traces[0]
    return chosen


def at_items(study: Study, by_video: dict[str, Trace]) -> Floats:
    """A value for each item; NaN where its video has no series or the series does not reach."""
    values = np.full(study.n_items, np.nan)
    for index, video in enumerate(study.videos):
        if video.name in by_video:
            items, trace = study.items_of(index), by_video[video.name]
            times, ends = study.items["time_s"][items], study.items["end_s"][items]
            values[items] = trace.over(times, ends) if video.segments else trace.at(times)
    return values


def as_traces(study: Study, values: Floats, name: str = "") -> dict[str, Trace]:
    """The inverse of `at_items`."""
    times, ends = study.items["time_s"], study.items["end_s"]
    return {
        video.name: Trace(
            name, times[items], values[items], ends=ends[items] if video.segments else None
        )
        for index, video in enumerate(study.videos)
        if (items := study.items_of(index))
    }


def _without_folders(found: list[tuple[Path, Trace]], notes: list[str]) -> list[tuple[Path, Trace]]:
    """Name each video by its file alone, since each rater may have had it in another folder.

    Folders still tell videos apart where one file of ratings has several of the same name.
    """
    paths: dict[str, dict[Path, set[str]]] = {}  # by the video's name, and the file that names it
    for file, trace in found:
        if (video := PureWindowsPath(trace.video)).suffix.lower() in MEDIA_SUFFIXES:
            paths.setdefault(name_key(video.name), {}).setdefault(file, set()).add(trace.video)
    names: dict[str, str] = {}
    for by_file in paths.values():
        spellings = sorted(set().union(*by_file.values()))
        if len(spellings) > 1 and all(len(own) == 1 for own in by_file.values()):
            names |= dict.fromkeys(spellings, PureWindowsPath(spellings[0]).name)
            notes.append(f"These are taken to be one video: {_listed(spellings)}.")
    return [(file, replace(t, video=names.get(t.video, t.video))) for file, t in found]


def _of_construct(file: Path, traces: list[Trace], *choices: str | None) -> list[Trace]:
    names = list(dict.fromkeys(trace.construct for trace in traces))
    if len(names) == 1:
        return traces
    for choice in filter(None, choices):
        if kept := [trace for trace in traces if name_key(trace.construct) == name_key(choice)]:
            return kept
    raise UnsettledError(f"{file.name} has several constructs. Which is meant?", "--column", names)


def _video_of(file: Path, trace: Trace, videos: Sequence[str], named: Sequence[str]) -> str | None:
    if trace.video and (match := matching_video(trace.video, videos, named)) is not None:
        return match
    if len(videos) == 1 and not (trace.video and len(named) > 1):
        return videos[0]
    if trace.video:
        return None
    # "clip_1_rater_2.csv" is of "clip_1", and not of "clip_10" or "clip".
    within = [video for video in videos if _words(video) in _words(file.stem)]
    if not within:
        raise UnsettledError(f"{file.name} does not say which video it is of.", "--video", videos)
    return matching_video(max(within, key=len), videos, within)


def matching_video(name: str, videos: Sequence[str], named: Sequence[str]) -> str | None:
    """The video that a file means by a name or a path. `named` is all the names in that file."""
    spellings = (name_key(name), name_key(PureWindowsPath(name).stem))
    found = next((video for key in spellings for video in videos if name_key(video) == key), None)
    namesakes = [video for video in videos if _unnumbered(video) == found]
    # A file that has Tercet's own "video (2)" means the first by "video".
    if len(namesakes) > 1 and set(namesakes[1:]).isdisjoint(named):
        question = f"The study has several videos from files called {quoted(name)}. Which is meant?"
        raise UnsettledError(question, "--video", namesakes)
    return found


def _unnumbered(video: str) -> str:
    return re.sub(r" \(\d+\)$", "", video)


def _words(name: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", name.casefold()), ""])


def _listed(names: Sequence[str]) -> str:
    return listed(list(map(quoted, names)), 6)
