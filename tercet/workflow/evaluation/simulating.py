"""Running a simulation's trials, and what they say about the answers that a study needs."""

import math
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.uniform import question_count
from tercet.engine.results.method import Method
from tercet.engine.results.planning import best_reliability, more_annotators
from tercet.engine.simulation.trial import Outcome, Trial, run_trial
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import table
from tercet.progress import Progress, no_progress, step_of
from tercet.study import Construct, Settings
from tercet.words import counted
from tercet.workflow.evaluation.method_names import method_text, method_title
from tercet.workflow.evaluation.processes import run_in_processes
from tercet.workflow.evaluation.simulation_plan import (
    DEFAULT_KIND,
    SIMULATED_KINDS,
    Noise,
    Plan,
    Signal,
)
from tercet.workflow.kinds.table import TASKS
from tercet.workflow.results.effort import effort_in_words

_TELL_EVERY_S = 0.3
_MEASURES = ("mse", "rho", "violations", "expected_violations")

SIMULATION_TABLE = table(
    "simulation", r"signal,frames,noise,level,[\w,]*,(expected_violations|kind)"
)


@dataclass(frozen=True)
class Run:
    repeat: int
    signal: Signal
    noise: Noise
    questions: str


@dataclass(frozen=True, eq=False)
class Series:
    """One setting at every budget. Each measure has a row a repeat and a column a budget."""

    signal: Signal
    noise: Noise
    questions: str
    method: Method
    answers: Floats
    mse: Floats
    rho: Floats
    violations: Floats
    expected_violations: Floats
    annotators: int = 1
    agreement: float = 1.0
    kind: str = DEFAULT_KIND

    @property
    def fractions(self) -> Floats:
        return self.answers / question_count(self.signal.frames)

    @property
    def title(self) -> str:
        return method_title(self.method)

    @property
    def way(self) -> str:
        """The method and the choice of questions, in words."""
        return f"{self.title}, {self.questions} {SIMULATED_KINDS[self.kind].noun}"

    @property
    def measures(self) -> dict[str, Any]:
        """The measures summarised over the repeats, with a value for each budget."""
        return {
            "answers": self.answers.astype(int),
            "fraction": self.fractions,
            "mse_mean": self.mse.mean(axis=0),
            "mse_sd": self.mse_sd,
            "rho_median": np.median(self.rho, axis=0),
            "rho_worst": self.rho.min(axis=0),
            "violations": self.violations.mean(axis=0),
            "expected_violations": self.expected_violations.mean(axis=0),
        }

    @property
    def mse_sd(self) -> Floats:
        return self.mse.std(axis=0, ddof=1) if len(self.mse) > 1 else self.mse[0] * np.nan

    def answers_needed(self, target: float, worst: bool = False) -> int | None:
        """The number of answers from which the median run, or the worst, stays at `target`.

        None if the largest budget falls short.
        """
        rho = self.rho.min(axis=0) if worst else np.median(self.rho, axis=0)
        short = np.flatnonzero(rho < target)
        if not len(short):
            return int(self.answers[0])
        if short[-1] == len(rho) - 1:
            return None
        # Between two budgets the error, 1 − ρ², falls about as a power of the answers.
        between = slice(short[-1], short[-1] + 2)
        gain = -np.log((1 - rho[between] ** 2).clip(1e-12))
        answers = math.exp(np.interp(-math.log(1 - target**2), gain, np.log(self.answers[between])))
        return int(float(f"{answers:.2g}"))

    def advice(self, target: float) -> str:
        typical = self.answers_needed(target)
        best = best_reliability(self.annotators, self.agreement)
        if typical is None and best < target:
            more = counted(max(more_annotators(self.annotators, best, target), 1), "more annotator")
            return (
                f"With {counted(self.annotators, 'annotator')} at an agreement of "
                f"{self.agreement:g}, endless answers are expected to reach {best:.2f}. "
                f"A correlation of {target:g} takes about {more}, and very many answers."
            )
        if typical is None:
            return (
                f"{self.answers[-1]:,.0f} answers reach a correlation of "
                f"{np.median(self.rho[:, -1]):.3f}, short of {target:g}. Try more."
            )
        or_fewer = ", or fewer" if typical <= self.answers[0] else ""
        triplets = typical * TASKS[self.kind].main.worth(Settings())
        construct = Construct("", questions=self.kind)
        effort = effort_in_words(int(triplets), Settings(), construct=construct)
        return f"A correlation of {target:g} takes {effort}{or_fewer}."

    def caution(self, target: float) -> str:
        """The warning that goes with `advice`."""
        margin = "These annotators are simulated. Real ones may find it harder: allow a margin."
        typical, worst = (self.answers_needed(target, worst) for worst in (False, True))
        if worst == typical:
            return margin
        needs = f"{worst:,}" if worst else f"over {self.answers[-1]:,.0f}"
        return f"The worst of {len(self.rho)} runs needs {needs}. {margin}"


@dataclass(frozen=True, eq=False)
class Simulation:
    plan: Plan
    series: list[Series]

    def table(self) -> dict[str, list[Any]]:
        """A row for each setting and budget, as columns: what `pandas.DataFrame` takes."""
        columns: dict[str, list[Any]] = defaultdict(list)
        for series in self.series:
            row = {
                "signal": series.signal.name,
                "frames": series.signal.frames,
                "noise": series.noise.kind,
                "level": math.nan if series.noise.level is None else series.noise.level,
                "questions": series.questions,
                "method": method_text(series.method),
                "repeats": len(series.rho),
                **series.measures,
                "annotators": series.annotators,
                "agreement": series.agreement,
                "kind": series.kind,
            }
            for name, cells in row.items():
                columns[name] += np.broadcast_to(np.asarray(cells), series.answers.shape).tolist()
        return dict(columns)

    def write_csv(self, path: str | Path, replace: bool = False) -> None:
        write_csv(Path(path), SIMULATION_TABLE, self.table(), replace)


def run_plan(
    plan: Plan,
    processes: int = 0,
    progress: Progress = no_progress,
    on_trial: Callable[[Simulation], None] | None = None,
) -> Simulation:
    """Run all trials in child processes, or here with 0. The results are the same either way.

    `on_trial` is given the results so far, now and then.
    """
    tasks = [(plan, run) for run in _runs(plan)]
    if processes:
        finished = run_in_processes(_run, tasks, progress, processes)
    else:
        finished = (_run(task, step_of(progress, at, len(tasks))) for at, task in enumerate(tasks))
    outcomes: dict[Run, list[Outcome]] = {}
    told_at = -math.inf
    with closing(finished):
        for run, found in finished:
            outcomes[run] = found
            if on_trial and time.monotonic() - told_at > _TELL_EVERY_S:
                on_trial(_summed_up(plan, outcomes))
                told_at = time.monotonic()
    return _summed_up(plan, outcomes)


def _summed_up(plan: Plan, outcomes: dict[Run, list[Outcome]]) -> Simulation:
    """Gather the outcomes into series, in the plan's order whichever trial finished first."""
    repeats = defaultdict(list)
    for run, method in product(_runs(plan), plan.methods):
        if own := [one for one in outcomes.get(run, ()) if one.method == method]:
            measures = list(map(attrgetter("answers", *_MEASURES), own))
            repeats[run.signal, run.noise, run.questions, method].append(measures)
    series = []
    for setting, rows in repeats.items():
        answers, *others = np.moveaxis(np.array(rows, float), 2, 0)
        one = Series(*setting, answers[0], *others)
        one = replace(one, annotators=plan.annotators, agreement=plan.correlation, kind=plan.kind)
        series.append(one)
    return Simulation(plan, series)


def _runs(plan: Plan) -> list[Run]:
    """The plan's runs, with one repeat of everything first so that a plot soon shows every line."""
    grid = product(range(plan.repeats), plan.signals, plan.noises, plan.questions)
    return list(dict.fromkeys(Run(*setting) for setting in grid))


def _run(task: tuple[Plan, Run], progress: Progress) -> tuple[Run, list[Outcome]]:
    plan, run = task
    budgets, methods = plan.budgets(run.signal, run.questions), tuple(plan.methods)
    # Seeds come from names and not positions, so a new setting leaves the others' results alone.
    truth_seed = zlib.crc32(f"{plan.seed} {run.repeat}".encode())
    answer_seed = zlib.crc32(f"{run.noise} {run.questions}".encode(), truth_seed)
    truth, active = run.signal.truth(truth_seed, run.repeat), run.questions == "active"
    trial = Trial(
        truth,
        run.noise.annotator,
        active,
        budgets,
        methods,
        answer_seed,
        plan.annotators,
        plan.correlation,
        TASKS[plan.kind].main.code,
    )
    return run, run_trial(trial, progress)
