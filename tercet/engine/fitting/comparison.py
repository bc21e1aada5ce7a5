"""Judging a fit without a truth: by answers that it has not seen, and by what noise explains."""

import math
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.answers.terms import BY_CODE, TRIPLET
from tercet.engine.answers.uniform import question_keys
from tercet.engine.results.fit import Fit
from tercet.engine.results.measures import distances
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.progress import Progress, step_of

DEFAULT_FOLDS = 5
MIN_QUESTIONS = 20


def expected_violations(chances: Floats) -> float:
    """The share of answers that noise alone makes wrong (the paper's Eq. 16 and 17).

    `chances` holds the probability of either answer to each question.
    """
    known = chances[np.isfinite(chances)]
    return float(np.minimum(known, 1 - known).mean()) if len(known) else math.nan


def expected_violations_of(fit: Fit) -> float:
    """The violations that the fit's model of noise expects. GNMDS has no such model."""
    if fit.method.name == "gnmds":
        return math.nan
    data = fit.data.with_term(TRIPLET)
    lapses = np.nan_to_num(fit.lapse)[data.annotators]
    return expected_violations(fit.probability(data.rows, lapses))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """For each held-out answer: 1 if a fit that had not seen it contradicts it, 0 if not."""

    wrong: Floats

    @property
    def violations(self) -> float:
        return float(self.wrong.mean())

    @property
    def standard_error(self) -> float:
        return _standard_error(self.wrong)

    def clearly_worse_than(self, other: HeldOut) -> bool:
        """Whether the paired difference in errors is over two standard errors."""
        excess = self.wrong - other.wrong
        return bool(excess.mean() > 2 * _standard_error(excess))


def assign_folds(data: Answers, folds: int, seed: int) -> Ints:
    """Each answer's fold, or -1 for one that is never held out.

    All answers to one question share a fold. Actively chosen questions are hard on purpose, and
    for one model, so only random ones test. Triplets that one sort implies give each other away,
    and are not held out either.
    """
    if not 2 <= folds <= MIN_QUESTIONS:
        raise InputError(f"The number of folds must be from 2 to {MIN_QUESTIONS}, not {folds}.")
    _, question = np.unique(question_keys(data.rows), return_inverse=True)
    single = np.isin(data.kinds, [code for code, kind in BY_CODE.items() if kind.published])
    testable = np.unique(question[data.random & single])
    if len(testable) < MIN_QUESTIONS:
        raise InputError(
            f"Comparing methods needs answers to at least {MIN_QUESTIONS} random questions, "
            f"and there are {len(testable)}."
        )
    fold_of_question = np.full(len(data), -1)
    fold_of_question[testable] = np.random.default_rng(seed).permutation(len(testable)) % folds
    return fold_of_question[question]


def held_out(
    data: Answers, fold_of: Ints, method: Method, seed: int, progress: Progress
) -> HeldOut:
    """Fit without each fold in turn. A tie or an unlabelled item counts as half wrong."""
    from tercet.engine.fitting.cold import fit_answers

    wrong = np.empty(len(data))
    folds = int(fold_of.max()) + 1
    for fold in range(folds):
        hidden = fold_of == fold
        fit = fit_answers(data.subset(~hidden), method, seed, step_of(progress, fold, folds))
        near, far = distances(fit.values, data.rows[hidden])
        wrong[hidden] = (1 + np.nan_to_num(np.sign(near - far))) / 2
    return HeldOut(wrong[fold_of >= 0])


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values)))
