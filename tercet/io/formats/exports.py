"""What writers are given, and how each describes its format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.io.formats.outputs import Output
from tercet.progress import Progress
from tercet.study import Construct, Kind, Study, Table, Video, blank_answers


@dataclass(frozen=True, eq=False)
class Series:
    video: Video
    construct: Construct
    direction_known: bool
    times: Floats  # NaN for items that are in no order
    # label, lower, upper and n_answers; then label_2... for a map, derivative, item and speaker.
    columns: dict[str, NDArray[Any]]


def stacked(series: Sequence[Series]) -> dict[str, NDArray[Any]]:
    """The label table: all series, one below the other."""
    lengths = [len(one.times) for one in series]
    return {
        "video": np.repeat(np.array([one.video.name for one in series], object), lengths),
        "construct": np.repeat(np.array([one.construct.name for one in series], object), lengths),
        "time_s": np.concatenate([one.times for one in series]),
    } | {name: np.concatenate([one.columns[name] for one in series]) for name in series[0].columns}


TABLE = (".csv", ".txt")


@dataclass(frozen=True)
class FitFacts:
    """How one construct's label came about."""

    construct: str
    direction_known: bool
    method: str
    parameter: float
    restarts: int  # 0: as many as the data called for
    n_answers: int
    violations: float
    reliability: float
    reliability_low: float
    reliability_high: float
    precision: float
    precision_low: float
    precision_high: float
    agreement: float


@dataclass(frozen=True, eq=False)
class Content:
    """What goes into one file. A format for labels gets `series`, and one for answers `answers`."""

    study: Study
    suffix: str
    progress: Progress
    series: Sequence[Series] = ()
    fits: Sequence[FitFacts] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, float] = field(default_factory=dict)  # to replace the format's own
    answers: Table = field(default_factory=lambda: blank_answers(0))
    frames: Sequence[str] = ()  # each item's name outside the study


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffixes: tuple[str, ...]
    write: Callable[[BinaryIO, Content], None]
    output: Output
    kinds: tuple[Kind, ...] = ()  # of the answers that it holds; with none, it holds labels
    every_answer: bool = False  # it also holds the answers that no label rests on
    one_series: bool = False  # a file holds one video's label for one construct, over time
    in_ranges: bool = False  # a file holds one recording's items for one construct, as tiers
    in_bins: bool = False  # a value stands for a stretch of time, and is timed by its end
    rate: float | None = None  # at which the format is usually written
    names_people: bool = False
    by_person: bool = False  # it holds each person's view, in place of the label
    is_key: bool = False  # it holds only who has which code

    @property
    def holds_labels(self) -> bool:
        return not (self.kinds or self.is_key)

    def save(self, path: Path, content: Content, replace: bool) -> None:
        with self.output.writing(path, replace) as file:
            self.write(file, content)
