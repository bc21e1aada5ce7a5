"""What writers are given, and how each describes its format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from tercet.io.formats.outputs import Output
from tercet.io.formats.series import Series
from tercet.progress import Progress
from tercet.study import Kind, Study, Table, blank_answers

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
    """Of one file. A format for labels gets `series`, and one for answers gets `answers`."""

    study: Study
    suffix: str
    progress: Progress
    series: Sequence[Series] = ()
    fits: Sequence[FitFacts] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    answers: Table = field(default_factory=lambda: blank_answers(0))
    settings: Mapping[str, float] = field(default_factory=dict)  # in place of the format's usual
    frames: Sequence[str] = ()  # each item's name outside the study


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffixes: tuple[str, ...]
    write: Callable[[BinaryIO, Content], None]
    output: Output
    kinds: tuple[Kind, ...] = ()  # of the answers that it holds; with none, it holds labels
    every_answer: bool = False  # and not only those that a label rests on
    one_series: bool = False  # a file holds one video's label for one construct, over time
    in_ranges: bool = False  # it holds each item's start and end
    in_bins: bool = False  # a value stands for a stretch of time, and is timed by its end
    rate: float | None = None  # at which the format is usually written
    names_people: bool = False
    by_person: bool = False  # it holds each person's view, in place of the label
    is_key: bool = False  # it holds only who has which code

    @property
    def holds_labels(self) -> bool:
        return not (self.kinds or self.is_key)
