"""What a simulation is to try: signals, noise, budgets, methods and ways to choose questions."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats
from tercet.engine.answers.uniform import question_count
from tercet.engine.results.method import Method
from tercet.engine.results.planning import DEFAULT_TARGET
from tercet.engine.simulation import annotators as simulated
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.io.formats.traces import read_bare_values
from tercet.study import MAX_ANSWERS, MAX_ITEMS, Settings
from tercet.workflow.evaluation.method_names import name_and_number
from tercet.workflow.kinds.table import TASKS
from tercet.workflow.results.trace_files import read_placed, single_series

VARIED = "varied"  # the default signal mixes shapes, as any one could promise too few answers
BUILT_IN = (VARIED, *simulated.SIGNALS)
DEFAULT_FRAMES = 180
MIN_FRAMES = 5
MAX_ANNOTATORS = 1000
MAX_REPEATS = 1000
MAX_TRIALS = 20_000
QUESTIONS = ("active", "random")
DEFAULT_KIND = "triplets"

_VARIED_KINDS = ("plateaus", "smooth", "cuts", "peaks")
_VARIED_PACES = (2, 3, 1)
_ANSWERS_A_FRAME = {"active": (0.5, 1, 1.5, 2, 3, 4.5, 6.5, 10), "random": (1, 2, 4, 8, 16, 32, 64)}
_NAMED_NOISE = {"standard": simulated.STANDARD, "hard": simulated.DISTANCE_DEPENDENT}


class SimulatedKind(NamedTuple):
    noun: str  # as in "active questions"
    n_questions: Callable[[int], int]  # how many different ones so many frames allow
    published: bool = False  # whether the paper's methods, and its fractions, apply


SIMULATED_KINDS = {
    DEFAULT_KIND: SimulatedKind("questions", question_count, published=True),
    "pairs": SimulatedKind("pairs", lambda frames: math.comb(frames, 2)),
    "rankings": SimulatedKind("rankings", lambda n: math.comb(n, Settings().ranking_size)),
}


@dataclass(frozen=True)
class Noise:
    """How the simulated annotator errs.

    "constant" is right with the chance `level`. "logistic" is the paper's Eq. 18 with σ = `level`.
    "standard" is like the paper's human annotators, and "hard" errs on one question in five.
    """

    kind: str = "standard"
    level: float | None = None

    def __post_init__(self) -> None:
        level = math.nan if self.level is None else self.level
        if self.kind == "constant" and not 0.5 <= level <= 1:
            raise InputError("Constant noise needs a chance of being right, as in constant:0.8.")
        if self.kind == "logistic" and not 0 < level <= 1e6:
            raise InputError("Logistic noise needs a slope above 0, as in logistic:20.")
        if self.kind not in ("constant", "logistic", *_NAMED_NOISE):
            raise InputError(
                f'Unknown noise "{self.kind}": choose standard, hard, logistic:20 or constant:0.8.'
            )
        if self.kind in _NAMED_NOISE and self.level is not None:
            raise InputError(f"The {self.kind} noise takes no number.")

    @classmethod
    def parse(cls, text: str) -> Noise:
        return cls(*name_and_number(text))

    @property
    def annotator(self) -> simulated.Annotator:
        if self.level is None:
            return _NAMED_NOISE[self.kind]
        if self.kind == "constant":
            return simulated.constant_error(1 - self.level)
        return simulated.Annotator(slope=self.level, lapse=0.0)

    def __str__(self) -> str:
        return self.kind if self.level is None else f"{self.kind} {self.level:g}"


# Fields of a Plan. The paper's methods are method_names.PAPER_METHODS.
PAPER_GRID: dict[str, Any] = {
    "noises": (
        *(Noise("constant", chance) for chance in (0.7, 0.8, 0.9)),
        *(Noise("logistic", slope) for slope in (2.0, 6.0, 20.0)),
    ),
    "questions": ("random",),
    # From 0.05% to 10.77% of all triplets, in even steps on a log scale.
    "fractions": tuple(0.0005 * 10 ** (step / 3) for step in range(8)),
    "repeats": 30,
}


@dataclass(frozen=True)
class Signal:
    """A truth to recover. With no `values` it is built in, and drawn anew for each repeat."""

    name: str
    frames: int
    values: Floats | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not MIN_FRAMES <= self.frames <= MAX_ITEMS:
            raise InputError(
                f'A signal has {MIN_FRAMES} to {MAX_ITEMS:,} frames, and "{self.name}" has '
                f"{self.frames:,}."
            )

    @classmethod
    def of(cls, name: str, values: ArrayLike) -> Signal:
        """A signal of these values, which are scaled to 0 to 1 unless they lie within that."""
        known = np.asarray(values, float)
        if known.ndim != 1:
            raise InputError(f'The signal "{name}" must be one number for each frame.')
        known = known[np.isfinite(known)]
        if len(known) and not np.ptp(known):
            raise InputError(f'The signal "{name}" is constant, so there is nothing to recover.')
        if len(known) and (known.min() < 0 or known.max() > 1):
            known = (known - known.min()) / np.ptp(known)
        return cls(name, len(known), known)

    def truth(self, seed: int, repeat: int) -> Floats:
        if self.values is not None:
            return self.values
        if self.name != VARIED:
            return simulated.make_signal(self.name, self.frames, seed)
        kind, pace = _VARIED_KINDS[repeat % 4], _VARIED_PACES[repeat % 3]
        values = simulated.make_signal(kind, self.frames * pace, seed)[::pace]
        return (values - values.min()) / (np.ptp(values) or 1.0)


def named_signal(name: str | Path, frames: int, column: str | None = None) -> Signal:
    """A built-in signal, or that of a file with a frame a row."""
    if name in BUILT_IN:
        return Signal(str(name), frames)
    file = Path(name)
    if not file.exists():
        built_in = ", ".join(BUILT_IN)
        raise InputError(f'The signal "{name}" is neither a file nor one of {built_in}.')
    if (values := read_bare_values(file)) is not None:
        return Signal.of(file.stem, values)
    series = single_series(read_placed([file]), file, column).values()
    return Signal.of(file.stem, np.concatenate([trace.values for trace in series]))


def parse_budgets(text: str) -> tuple[list[int], list[float]]:
    """Numbers of answers and fractions of all triplets, from words such as "500 2000 0.5%"."""
    answers, fractions = [], []
    for word in re.findall(r"[^\s;]+", re.sub(r"\s+%", "%", text)):
        word = word.rstrip(",")
        if re.fullmatch(r"[1-9]\d{0,8}", word):
            answers.append(int(word))
        elif re.fullmatch(r"\d*[.,]?\d+%", word):
            fractions.append(float(word[:-1].replace(",", ".")) / 100)
        else:
            raise InputError(f'"{word}" is not clear. Write answers like this: 500 2000 0.5%')
    return answers, fractions


@dataclass(frozen=True)
class Plan:
    """A grid of settings. With no `answers` or `fractions`, it tries a useful range of budgets."""

    signals: Sequence[Signal]
    noises: Sequence[Noise] = (Noise(),)
    methods: Sequence[Method] = (Method(),)
    questions: Sequence[str] = ("active",)
    answers: Sequence[int] = ()
    fractions: Sequence[float] = ()
    repeats: int = 10
    target: float = DEFAULT_TARGET
    seed: int = 0
    annotators: int = 1
    agreement: float | None = None  # between two people's views; see `correlation`
    kind: str = DEFAULT_KIND

    def __post_init__(self) -> None:
        if not (self.signals and self.noises and self.methods and self.questions):
            raise InputError("Choose at least one signal, noise, method and kind of question.")
        if len({signal.name for signal in self.signals}) < len(self.signals):
            raise InputError("Two signals have the same name.")
        if not set(self.questions) <= set(QUESTIONS):
            raise InputError(f"Questions are {' or '.join(QUESTIONS)}.")
        if self.kind not in SIMULATED_KINDS:
            raise InputError(f"The kind of question is one of {', '.join(SIMULATED_KINDS)}.")
        as_in_the_paper = self.fractions or any(method.name != "auto" for method in self.methods)
        if as_in_the_paper and not SIMULATED_KINDS[self.kind].published:
            raise InputError(
                f"Fractions and the published methods are for triplets, not {self.kind}."
            )
        if any(method.dimensions > 1 for method in self.methods):
            raise InputError("A simulated signal has one dimension, and so must the methods.")
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise InputError(f"Repeats must be from 1 to {MAX_REPEATS:,}, not {self.repeats:,}.")
        if self.n_trials > MAX_TRIALS:
            raise InputError(f"That is {self.n_trials:,} trials, and the limit is {MAX_TRIALS:,}.")
        if not 0 < self.target < 1:
            raise InputError(f"The target must be between 0 and 1, not {self.target:g}.")
        if not 1 <= self.annotators <= MAX_ANNOTATORS:
            raise InputError(
                f"Simulate 1 to {MAX_ANNOTATORS:,} annotators, not {self.annotators:,}."
            )
        if not 0 < self.correlation <= 1:
            raise InputError(f"The agreement must be above 0 and at most 1, not {self.agreement}.")
        if self.seed < 0:
            raise InputError("The seed must be 0 or more.")
        if not all(0 < fraction <= 1 for fraction in self.fractions):
            raise InputError("A fraction of all triplets is above 0 and at most 1: 0.005 is 0.5%.")
        for signal in self.signals:
            most = self._most_answers(signal)
            for budget in self.budgets(signal, "random"):
                if not 1 <= budget <= most:
                    raise InputError(
                        f"{signal.frames:,} frames allow 1 to {most:,} answers, not {budget:,}."
                    )

    @property
    def correlation(self) -> float:
        """The agreement to simulate: by default 1 for one person, else that of real raters."""
        usual = TUNING.usual_agreement if self.annotators > 1 else 1.0
        return usual if self.agreement is None else self.agreement

    @property
    def n_trials(self) -> int:
        return len(self.signals) * len(self.noises) * len(self.questions) * self.repeats

    def _most_answers(self, signal: Signal) -> int:
        return min(SIMULATED_KINDS[self.kind].n_questions(signal.frames), MAX_ANSWERS)

    def budgets(self, signal: Signal, questions: str) -> tuple[int, ...]:
        every = question_count(signal.frames)
        asked = [*self.answers, *(max(int(fraction * every), 1) for fraction in self.fractions)]
        # Short videos need more answers a frame, and so do methods that know nothing of time.
        timeless = all(method.name != "auto" for method in self.methods)
        frames = max(signal.frames, 40) * (3 if timeless else 1)
        worth = TASKS[self.kind].main.worth(Settings())
        usual = (round(each * frames / worth) for each in _ANSWERS_A_FRAME[questions])
        return tuple(
            sorted(set(asked or (min(count, self._most_answers(signal)) for count in usual)))
        )
