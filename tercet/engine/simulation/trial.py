"""One simulated study: simulated annotators answer, and each method labels at each budget."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import Answers
from tercet.engine.answers.rankings import pairs_of
from tercet.engine.answers.terms import BY_CODE, BY_NAME, DEFAULT, DIRECTION, Encoding
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.fitting.comparison import expected_violations
from tercet.engine.results import measures
from tercet.engine.results.method import Method
from tercet.engine.simulation.annotators import STANDARD, Annotator, make_signal, views_of
from tercet.engine.tuning import TUNING
from tercet.progress import Progress, part_of, step_of
from tercet.study import Kind, Settings

# The app refits after every answer. Doing so after every few percent is many times quicker.
_BATCH_SHARE = 0.04
_SMALLEST_BATCH = 8
RANKED = Settings().ranking_size


@dataclass(frozen=True, eq=False)
class Trial:
    truth: Floats  # on the scale that the annotator's slope refers to
    annotator: Annotator
    active: bool
    budgets: tuple[int, ...]  # rising; a larger one goes on from the answers of a smaller
    methods: tuple[Method, ...]
    seed: int
    people: int = 1  # who answer in turn
    agreement: float = 1.0
    kind: Kind = DEFAULT.code


@dataclass(frozen=True)
class Outcome:
    method: Method
    answers: int
    mse: float
    rho: float  # without its sign, which triplets cannot tell
    violations: float  # of the answers by the label
    expected_violations: float  # of the answers by people's own views, from their noise


def run_trial(trial: Trial, progress: Progress) -> list[Outcome]:
    from tercet.engine.fitting.cold import fit_answers

    rng = np.random.default_rng(trial.seed)
    asking = 0.7 if trial.active else 0.0  # its rough share of the time
    views = views_of(trial.truth, trial.people, trial.agreement, rng)
    data, chances = _answered(trial, views, rng, part_of(progress, 0, asking))
    each = math.comb(RANKED, 2) if BY_CODE[trial.kind].whole_set else 1  # rows for one answer
    outcomes, fits = [], list(itertools.product(trial.budgets, trial.methods))
    for done, (budget, method) in enumerate(fits):
        report = step_of(part_of(progress, asking, 1), done, len(fits))
        fit = fit_answers(data.subset(slice(budget * each)), method, trial.seed, report)
        # A frame with no value counts as the label's mean, or few answers would look good.
        known = np.isfinite(fit.values)
        values = np.where(known, fit.values, fit.values[known].mean() if known.any() else 0.0)
        mse = measures.aligned_mse(values, trial.truth)
        rho = abs(float(np.nan_to_num(measures.correlation(values, trial.truth))))
        expected = expected_violations(chances[: budget * each])
        outcomes.append(Outcome(method, budget, mse, rho, fit.violations, expected))
    return outcomes


def _answered(
    trial: Trial, views: Floats, rng: np.random.Generator, progress: Progress
) -> tuple[Answers, Floats]:
    """The answers, and the chance of either side of each."""
    from tercet.engine.fitting.learner import Learner

    n_items, total, asked = len(trial.truth), trial.budgets[-1], BY_CODE[trial.kind]
    learner, data, chances = Learner(n_items, trial.seed), Answers.checked([], n_items), []

    def answer(questions: Ints, random: Mask, people: Ints, kind: Encoding) -> Answers:
        # All views end to end, so that one call serves everyone.
        offsets = people[:, None] * n_items
        if kind.whole_set:
            ranked = trial.annotator.rank(views.ravel(), questions + offsets, rng)
            pairs = pairs_of(ranked).reshape(-1, 2)
            chances.append(trial.annotator.probability(views.ravel(), pairs))
            return data.followed_by(Answers.of_kind(kind.name, ranked - offsets, n_items, people))
        chances.append(trial.annotator.probability(views.ravel(), questions + offsets))
        rows = trial.annotator.answer(views.ravel(), questions + offsets, rng) - offsets
        return data.followed_by(Answers.checked(rows, n_items, people, random, kinds=kind.code))

    if not trial.active:
        questions = asked.draw(n_items, total, rng, None, None, asked.width(RANKED))
        turns = np.arange(len(questions)) % trial.people
        return answer(questions, np.ones(len(turns), bool), turns, asked), chances[0]
    # Pairs come in between as in the app, where there are views for them to hold together.
    mixed = trial.people > 1 and all(method.name == "auto" for method in trial.methods)
    mixed &= asked.term is not DIRECTION.term
    people, given = itertools.cycle(range(trial.people)), 0
    while (before := given) < total:
        progress(before / total)
        smallest = _SMALLEST_BATCH // 2 if asked.whole_set else _SMALLEST_BATCH
        batch = max(smallest, int(_BATCH_SHARE * before))
        each = max(batch // trial.people, TUNING.pair_every if mixed else 1)
        pairs = round(each / TUNING.pair_every) if mixed else 0
        for person in itertools.islice(people, math.ceil(batch / each)):
            for kind, count in ((asked, each - pairs), (DIRECTION, pairs)):
                if count := min(count, total - given):
                    questions, random = learner.propose(count, person=person, kind=kind.code)
                    data = answer(questions, random, np.full(len(random), person), kind)
                    given += len(questions)
        if given == before:
            break
        learner.load(data)
    return data, np.concatenate(chances)


def warm_up() -> None:
    """Run a tiny study that compiles or loads every kernel, so that the first real fit is quick."""
    from tercet.engine.fitting.learner import Learner

    rng, learner = np.random.default_rng(0), Learner(12)
    views = views_of(make_signal("smooth", 12), 2, 0.2, rng)
    for person, view in enumerate(views):
        for width, count in ((3, 100), (2, 20)):
            for row in STANDARD.answer(view, draw_uniform(12, count, rng, width=width), rng):
                learner.tell(*row, annotator=person)
    learner.label()
    for kind in BY_NAME.values():
        learner.propose(1, kind=kind.code)
    learner.tell(*learner.ask(0), annotator=0)
    learner.tell(*learner.ask(), annotator=1)
    learner.label()
