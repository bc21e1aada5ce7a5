"""One simulated study: a simulated annotator answers, and each method labels at each budget."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.fitting.comparison import expected_violations
from tercet.engine.results import measures
from tercet.engine.results.method import Method
from tercet.engine.simulation.annotators import Annotator
from tercet.progress import Progress, part_of, step_of

# The app refits after every answer. Doing so after every few percent is many times quicker.
_BATCH_SHARE = 0.04
_SMALLEST_BATCH = 8


@dataclass(frozen=True, eq=False)
class Trial:
    truth: Floats  # on the scale that the annotator's slope refers to
    annotator: Annotator
    active: bool
    budgets: tuple[int, ...]  # rising; a larger one goes on from the answers of a smaller
    methods: tuple[Method, ...]
    seed: int


@dataclass(frozen=True)
class Outcome:
    method: Method
    answers: int
    mse: float
    rho: float  # without its sign, which triplets cannot tell
    violations: float  # of the answers by the label
    expected_violations: float  # of the answers by the truth, from the annotator's noise


def run_trial(trial: Trial, progress: Progress) -> list[Outcome]:
    from tercet.engine.fitting.cold import fit_answers

    rng = np.random.default_rng(trial.seed)
    asking = 0.7 if trial.active else 0.0  # its rough share of the time
    data = (
        _answer_actively(trial, rng, part_of(progress, 0, asking))
        if trial.active
        else Answers.checked(
            trial.annotator.answer_random(trial.truth, trial.budgets[-1], rng), len(trial.truth)
        )
    )
    chances = trial.annotator.probability(trial.truth, data.rows)
    outcomes = []
    for budget, method, share in _fits(trial, part_of(progress, asking, 1)):
        fit = fit_answers(data.subset(slice(budget)), method, trial.seed, share)
        # A frame with no value counts as the label's mean, or few answers would look good.
        known = np.isfinite(fit.values)
        values = np.where(known, fit.values, fit.values[known].mean() if known.any() else 0.0)
        mse = measures.aligned_mse(values, trial.truth)
        rho = abs(float(np.nan_to_num(measures.correlation(values, trial.truth))))
        expected = expected_violations(chances[:budget])
        outcomes.append(Outcome(method, budget, mse, rho, fit.violations, expected))
    return outcomes


def _fits(trial: Trial, progress: Progress) -> Iterator[tuple[int, Method, Progress]]:
    fits = [(budget, method) for budget in trial.budgets for method in trial.methods]
    for done, (budget, method) in enumerate(fits):
        yield budget, method, step_of(progress, done, len(fits))


def _answer_actively(trial: Trial, rng: np.random.Generator, progress: Progress) -> Answers:
    """The questions that the app would choose."""
    from tercet.engine.fitting.learner import Learner

    n_items, total = len(trial.truth), trial.budgets[-1]
    learner = Learner(n_items, trial.seed)
    data = Answers.checked([], n_items)
    while len(data) < total:
        progress(len(data) / total)
        batch = max(_SMALLEST_BATCH, int(_BATCH_SHARE * len(data)))
        questions, random = learner.propose(min(batch, total - len(data)))
        if not len(questions):
            break
        rows = np.vstack([data.rows, trial.annotator.answer(trial.truth, questions, rng)])
        data = Answers.checked(rows, n_items, random=np.append(data.random, random))
        learner.load(data)
    return data
