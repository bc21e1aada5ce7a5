"""How honest the label and its figures are where people disagree.

    python -m benchmarks.panels panel RATERS
    python -m benchmarks.panels odd-ones RATERS
    python -m benchmarks.panels judges PAIRS

RATERS is a folder with a table for each film clip: a time column, and a column for each rater.
The answers are simulated from those traces. PAIRS is a folder of real comparative judgements,
as judge,candidate_chosen,candidate_not_chosen. `judges` needs the `bench` extra.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

import tercet
from benchmarks.accuracy import FOLDER, score
from tercet.arrays import Floats, Ints
from tercet.engine.results.fit import Fit
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import make_signal
from tercet.study import Choice, Construct, Kind, Question, Response, Settings, Study
from tercet.workflow.lab.quality import assess_people
from tercet.workflow.label import Label
from tercet.workflow.results.labels import fit_label
from tercet.workflow.setup.create import new_study
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session

CLIPS = {
    "held-out": ("AkeelahBee", "GreenMile", "SilenceLambs", "ParentTrap"),
    "tuning": ("BealeStreet", "Moonlight", "GoodWill", "Fences"),
    "hardest": ("LittleMiss", "KingsSpeech", "PulpFiction"),
}
GROUPS = ("among raters", "among people who agree")
CASES = [f"{who} {group}" for who in ("guesser", "dissenter") for group in GROUPS]
CASES += ["two camps", "coin tosses"]
NOISE = 0.25  # on each item shown, in standard deviations of the person's trace
LOOK_EVERY, MOST_A_FRAME, TURN = 50, 12, 5


class InMemory:
    """Stands in for the store, since saving each answer would take most of the time."""

    def __init__(self, n_items: int, task: str = "triplets") -> None:
        with TemporaryDirectory() as folder:
            path, constructs = Path(folder) / "study.h5", [Construct("arousal", questions=task)]
            with new_study(path, [], constructs, Settings(), n_items) as store:
                self.study = store.study

    def update(self, change: Callable[[Study], Study]) -> None:
        self.study = change(self.study)


def traces(folder: Path, clip: str) -> Floats:
    table = np.loadtxt(folder / f"{clip}.csv", delimiter=",", skiprows=1)[:, 1:].T
    return (table - table.mean(axis=1, keepdims=True)) / table.std(axis=1, keepdims=True)


def chooses_a(view: Floats | None, items: Sequence[int], rng: np.random.Generator) -> bool:
    """With no view, by the toss of a coin."""
    if view is None:
        return rng.random() < 0.5
    *reference, a, b = view[list(items)] + rng.normal(0, NOISE, len(items))
    return abs(reference[0] - a) < abs(reference[0] - b) if reference else a > b


def response_to(question: Question, view: Floats | None, rng: np.random.Generator) -> Response:
    if question.kind != Kind.RANKING:
        return Choice.LEFT if chooses_a(view, question.items, rng) else Choice.RIGHT
    seen = rng.normal(0, NOISE, len(question.items)) + (
        0 if view is None else view[list(question.items)]
    )
    return tuple(np.argsort(np.argsort(-seen)).tolist())


def by_learner(views: Floats, kind: str, rng: np.random.Generator) -> Iterator[Fit]:
    learner = tercet.Learner(views.shape[1], int(rng.integers(2**31)), kind=kind)
    for answers in count(1):
        person = answers % len(views)
        *reference, a, b = items = learner.ask(person)
        sides = (a, b) if chooses_a(views[person], items, rng) else (b, a)
        learner.tell(*reference, *sides, annotator=person)
        if answers % LOOK_EVERY == 0:
            yield learner.label()


def in_the_app(
    views: Sequence[Floats | None], store: Any, rng: np.random.Generator
) -> Iterator[Label]:
    """Real sessions, with pairs, sentinels, repeats and shared questions: a label each turn."""
    names = [f"person {index}" for index in range(len(views))]
    store.study = store.study.with_annotators(names)[0]
    sessions, live = [Session(store, 0, name, rng=rng) for name in names], LiveLabel(0, rng)
    for turn in count():
        session, view = sessions[turn % len(views)], views[turn % len(views)]
        update = live.update(session.request(ahead=TURN - 1))
        session.accept(update)
        yield update.label
        for _ in range(TURN):
            session.answer(response_to(session.question, view, rng))


def one_panel(folder: Path, clip: str, people: int, way: str, seed: int) -> list[float]:
    everyone = traces(folder, clip)
    n_items, rng = everyone.shape[1], np.random.default_rng([seed, *clip.encode()])
    views = everyone[rng.choice(len(everyone), people, replace=False)]
    if way in ("default", "rankings"):
        labels = in_the_app(views, InMemory(n_items, way.replace("default", "triplets")), rng)
        fits = (label.fit for turn, label in enumerate(labels) if turn and turn * TURN % 50 == 0)
    else:
        fits = by_learner(views, way, rng)
    for look, fit in enumerate(fits, 1):
        if fit.good_enough() or look * LOOK_EVERY >= MOST_A_FRAME * n_items:
            break
    own, true = score(fit, views.mean(axis=0)), score(fit, everyone.mean(axis=0))
    low, high = fit.reliability_range
    return [
        *(own.rho, fit.precision, true.rho, fit.reliability, low <= true.rho <= high),
        *(true.coverage, fit.good_enough(), look * LOOK_EVERY / n_items),
    ]


def one_odd_one(
    folder: Path, case: str, clip: str, careful: int, seed: int, task: str
) -> list[float]:
    """Everyone gives 100 answers, in the app."""
    rng = np.random.default_rng([seed, *clip.encode()])
    everyone = traces(folder, clip)
    n_items = everyone.shape[1]
    views = list(everyone[rng.choice(len(everyone), careful, replace=False)])
    unrelated = [make_signal(name, n_items, seed) for name in ("smooth", "cuts")]
    one, other = ((each - each.mean()) / each.std() for each in unrelated)
    views = {
        "guesser among raters": [*views, None],
        "guesser among people who agree": [*[one] * careful, None],
        "dissenter among raters": [*views, other],
        "dissenter among people who agree": [*[one] * careful, other],
        "two camps": [one, other] * (careful // 2),
        "coin tosses": [None] * careful,
    }[case]
    store, each = InMemory(n_items, task), 300 if case == "two camps" else 100
    truth = np.mean([view for view in views if view is not None] or [one], axis=0)
    wrong_way = False
    for turn, live in enumerate(in_the_app(views, store, rng)):
        wrong_way |= live.direction_known and correlation(live.values, truth) < 0
        if turn * TURN >= each * len(views):
            break
    label = fit_label(replace(store.study, labels=()), 0)
    wrong_way |= label.direction_known and correlation(label.values, truth) < 0
    flags = [bool(person.concerns(0.7)) for person in assess_people(store.study, label)]
    return [
        *(flags[-1], np.mean(flags[:-1]), label.reliability, label.direction_known, wrong_way),
        bool(label.fit.panel.camps),
    ]


def in_parallel(work: Callable[..., list[float]], jobs: list[tuple]) -> Floats:
    os.environ["NUMBA_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool() as pool:
        return np.array(pool.starmap(work, jobs, 1), float).T


@click.group(help=__doc__)
def main() -> None:
    pass


clips_option = click.option("--clips", default="held-out", type=click.Choice(list(CLIPS)))


@main.command()
@click.argument("raters", type=FOLDER)
@clips_option
@click.option("--people", default=[5], multiple=True)
@click.option(
    "--way", default=["default"], multiple=True, help="default, triplets, pairs or rankings."
)
@click.option("--seeds", default=8)
def panel(raters: Path, clips: str, people: list[int], way: list[str], seeds: int) -> None:
    """People answer in turn until the label is good enough, or for 12 answers a frame."""
    for size, how in product(people, way):
        jobs = [(raters, clip, size, how, seed) for clip in CLIPS[clips] for seed in range(seeds)]
        own, precision, true, reliability, held, band, good, effort = in_parallel(one_panel, jobs)
        print(
            f"{clips}, {size} raters, {how}: ρ with the panel {np.median(own):.3f} "
            f"({own.min():.3f}), precision over 0.05 too high in {np.sum(precision - own > 0.05)} "
            f"of {len(own)}, true ρ {true.mean():.2f}, reliability minus that "
            f"{np.mean(reliability - true):+.3f} "
            f"({np.mean((reliability - true)[good > 0]):+.3f} where good enough), "
            f"interval holds {held.mean():.0%}, band covers "
            f"{band.mean():.0%}, good enough {good.mean():.0%}, answers a frame "
            f"{np.median(effort):.1f}",
            flush=True,
        )


@main.command()
@click.argument("raters", type=FOLDER)
@clips_option
@click.option("--only", multiple=True, type=click.Choice(CASES))
@click.option("--task", default="triplets")
@click.option("--careful", default=4, help="How many people there are besides the odd one.")
@click.option("--seeds", default=8)
def odd_ones(
    raters: Path, clips: str, careful: int, only: list[str], seeds: int, task: str
) -> None:
    """Who is flagged, and what two camps and coin tosses get."""
    for case in only or CASES:
        runs = enumerate(CLIPS[clips] * seeds)
        jobs = [(raters, case, clip, careful, seed, task) for seed, clip in runs]
        last, others, reliability, known, wrong, camps = in_parallel(one_odd_one, jobs)
        print(
            f"{case}: of {len(last)} runs, the last person is flagged in {last.sum():.0f}, "
            f"the others in {others.mean():.1%}; reliability {np.median(reliability):.2f}, at most "
            f"{np.nanmax(reliability):.2f}; direction known in {known.sum():.0f}, ever known and "
            f"wrong in {wrong.sum():.0f}; two groups in {camps.sum():.0f}",
            flush=True,
        )


def read_pairs(path: Path) -> tuple[Ints, Ints]:
    """The rows and their judges. Items are numbered in the order of their names."""
    table = np.loadtxt(path, str, delimiter=",", skiprows=1)
    table = table[table[:, 1] != table[:, 2]]
    rows = np.unique(table[:, 1:], return_inverse=True)[1].reshape(-1, 2)
    return rows, np.unique(table[:, 0], return_inverse=True)[1]


def fit_pairs(rows: Ints, judges: Ints, n_items: int) -> Fit:
    return tercet.fit(rows, n_items, kind="pairs", annotators=judges, segments=())


@main.command()
@click.argument("pairs", type=FOLDER)
@click.option("--splits", default=10)
def judges(pairs: Path, splits: int) -> None:
    """The product of two halves' reliabilities should be the correlation of their labels."""
    import choix

    errors = []
    for path in sorted(pairs.glob("*.csv")):
        if not path.read_text().startswith("judge,"):
            continue
        (rows, people), found = read_pairs(path), []
        for seed in range(splits):
            first = (np.random.default_rng(seed).permutation(people.max() + 1) % 2 == 0)[people]
            one, other = (fit_pairs(rows[h], people[h], rows.max() + 1) for h in (first, ~first))
            found.append(
                [one.reliability * other.reliability, correlation(one.values, other.values)]
            )
        predicted, seen = np.array(found).T
        errors.append(predicted - seen)
        print(f"{path.stem}: predicted {predicted.mean():.3f}, seen {seen.mean():.3f}", flush=True)
    print(
        f"median error {np.median(np.abs(errors)):.3f} over splits, "
        f"{np.median(np.abs(np.mean(errors, axis=1))):.3f} over studies; "
        f"mean {np.mean(errors):+.3f}"
    )
    clark = [read_pairs(pairs / f"Clark2018_Study{number}.csv") for number in (1, 2)]
    ours = [fit_pairs(rows, people, rows.max() + 1).values for rows, people in clark]
    print(f"The two Clark studies correlate {correlation(*ours):.4f}")
    for alpha in (0.0001, 0.01, 0.1, 1.0):
        for fitter in (choix.ilsr_pairwise, choix.opt_pairwise):
            theirs = [fitter(rows.max() + 1, rows.tolist(), alpha=alpha) for rows, _ in clark]
            print(f"choix {fitter.__name__}, alpha {alpha:g}: {correlation(*theirs):.4f}")


if __name__ == "__main__":
    main()
