"""Whether the figures hold where they are most likely to flatter.

    python -m benchmarks.calibration grid
    python -m benchmarks.calibration camps | thin | peaks | examples | advice

All answers are simulated: a person sees each item shown through normal noise of SD 0.25.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from scipy.ndimage import gaussian_filter1d

import tercet
from benchmarks.accuracy import score
from benchmarks.panels import NOISE, InMemory, response_to
from tercet.arrays import Floats
from tercet.engine.results.fit import Fit
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import make_signal
from tercet.study import Kind, Study
from tercet.workflow.browser.round_plan import plan_round, questions_in
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.scale import on_scale, with_example
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.recording import as_rows
from tercet.workflow.sitting.session import Session

WIDTHS = {"pairs": 2, "triplets": 3, "rankings": 4}
TOO_HIGH = 0.08


def standard(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


def signal_of(name: str, count: int, rng: np.random.Generator) -> Floats:
    """One of Tercet's signals, "blurred" noise, or that with one item in 30 as "spikes"."""
    if name not in ("blurred", "spikes"):
        return standard(make_signal(name, count, int(rng.integers(2**31))))
    values = standard(gaussian_filter1d(rng.standard_normal(count), rng.uniform(2, 4)))
    if name == "spikes":
        values[rng.choice(count, count // 30, replace=False)] = 6  # about 4 SD of the whole
    return standard(values)


class Crowd(NamedTuple):
    """A cell of the grid. `minority` is the share of the people in a second camp."""

    people: int
    each: int
    agreement: float = 1.0  # within a camp
    minority: float = 0.0
    signal: str = "blurred"
    kind: str = "pairs"
    items: int = 60

    def drawn(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """People's views, and the two camps' unrelated signals times their shares."""
        one, other = (signal_of(self.signal, self.items, rng) for _ in range(2))
        other = standard(other - one * np.mean(one * other))
        second = np.arange(self.people) < round(self.minority * self.people)
        own = np.array([signal_of("blurred", self.items, rng) for _ in second])
        views = np.sqrt(self.agreement) * np.where(second[:, None], other, one)
        shares = np.array([[1 - second.mean()], [second.mean()]])
        return views + np.sqrt(1 - self.agreement) * own, shares * [one, other]


def random_answers(view: Floats, count: int, kind: str, rng: np.random.Generator) -> list:
    items = np.array([rng.choice(len(view), WIDTHS[kind], replace=False) for _ in range(count)])
    seen = view[items] + rng.normal(0, NOISE, items.shape)
    order = np.argsort(abs(seen - seen[:, :1]) if kind == "triplets" else -seen)
    return np.take_along_axis(items, order, axis=1).tolist()


def fitted(views: Floats, each: int, kind: str, rng: np.random.Generator) -> Fit:
    rows = [row for view in views for row in random_answers(view, each, kind, rng)]
    people = np.repeat(np.arange(len(views)), each)
    return tercet.fit(rows, views.shape[1], kind=kind, annotators=people)


class Run(NamedTuple):
    excess: float  # the reliability, less the label's ρ with the average of all such people
    precision_excess: float
    icc_holds: bool  # or is withheld
    withheld: bool
    named_camps: bool
    rho: float


def one_run(crowd: Crowd, seed: int) -> Run:
    rng = np.random.default_rng([seed, crowd.people, crowd.each])
    views, (one, other) = crowd.drawn(rng)
    fit = fitted(views, crowd.each, crowd.kind, rng)
    # Triplets cannot tell which way up a camp is, so either way counts as the truth.
    signs = (1, -1) if crowd.kind == "triplets" else (1,)
    rho, sign = max((abs(correlation(fit.values, one + sign * other)), sign) for sign in signs)
    turned = np.where(np.arange(crowd.people) < round(crowd.minority * crowd.people), sign, 1)
    own = abs(correlation(fit.values, turned @ views))
    icc, (_, low, high) = np.corrcoef(views)[np.triu_indices(crowd.people, 1)], fit.panel.agreement
    holds = not (icc.mean() < low - 0.005 or icc.mean() > high + 0.005)
    camps = bool(fit.panel.camps)
    return Run(fit.reliability - rho, fit.precision - own, holds, np.isnan(low), camps, rho)


def described(runs: list[Run]) -> str:
    excess, precision, holds, withheld, camps, rho = np.array(runs, float).T
    return (
        f"of {len(runs)}, reliability over {TOO_HIGH} too high in {np.sum(excess > TOO_HIGH)} "
        f"(mean {np.nanmean(excess):+.3f}, worst {np.nanmax(excess):+.3f}), precision in "
        f"{np.sum(precision > TOO_HIGH)}; ICC holds or is withheld in {holds.sum():.0f} "
        f"({withheld.sum():.0f} withheld); camps named in {camps.sum():.0f}; "
        f"ρ {np.median(rho):.2f} ({rho.min():.2f})"
    )


def seeded(command: Callable[..., None]) -> Any:
    @main.command(command.__name__, help=command.__doc__)
    @click.option("--first-seed", default=1000, help="Seeds below 1000 were used for tuning.")
    @click.option("--seeds", default=20)
    @click.option("--only", default="", help="Run only the cases whose names hold these words.")
    def run(first_seed: int, seeds: int, only: str) -> None:
        command(range(first_seed, first_seed + seeds), only)

    return run


@click.group(help=__doc__)
def main() -> None:
    pass


def report(crowds: list[Crowd], seeds: range, only: str) -> None:
    for crowd in crowds:
        if only in str(crowd):
            print(f"{crowd}: {described([one_run(crowd, seed) for seed in seeds])}", flush=True)


@seeded
def grid(seeds: range, only: str) -> None:
    """Cross people, answers a person, agreement, camps, signal and kind of question."""
    levels = (5, 20), (20, 100), (0.3, 0.9), (0.0, 0.4), ("blurred", "cuts", "peaks"), WIDTHS
    crowds = [crowd for cell in product(*levels) if only in str(crowd := Crowd(*cell))]
    cells = {
        crowd: [one_run(crowd, seed + at * len(seeds)) for seed in seeds]
        for at, crowd in enumerate(crowds)
    }
    for place, name in enumerate(Crowd._fields[: len(levels)]):
        for level in sorted({crowd[place] for crowd in cells}):
            runs = [run for crowd in cells if crowd[place] == level for run in cells[crowd]]
            print(f"{name} {level}: {described(runs)}")
    print(f"All: {described([run for runs in cells.values() for run in runs])}")
    for crowd in sorted(cells, key=lambda at: -np.nanmean([run.excess for run in cells[at]]))[:3]:
        print(f"Among the worst cells, {crowd}: {described(cells[crowd])}")


@seeded
def camps(seeds: range, only: str) -> None:
    """Twenty people in two camps on unrelated signals."""
    cases = product(("pairs", "triplets"), (20, 40, 100), (0.5, 0.25))
    report([Crowd(20, each, 1.0, share, kind=kind) for kind, each, share in cases], seeds, only)


@seeded
def thin(seeds: range, only: str) -> None:
    """Crowds who each see little. In the last case, a browser round chooses their questions."""
    report([Crowd(200, 20, 0.2, items=1500), Crowd(60, 20, 0.2, items=400)], seeds, only)
    if only in "round":
        crowd, found = Crowd(100, 20, 0.2, items=750), []
        for seed in seeds:
            views, _ = crowd.drawn(rng := np.random.default_rng(seed))
            study = after_a_round(InMemory(crowd.items, "pairs").study, views, crowd.each, rng)
            found.append(fit_label(study, 0).fit.panel.agreement)
        value, low, high = np.array(found).T
        print(
            f"A round of {crowd}: ICC withheld in {np.isnan(value).sum()} of {len(value)}, median "
            f"{np.median(value):.2f}, holds 0.2 in {np.sum((low <= 0.2) & (high >= 0.2))}"
        )


def after_a_round(study: Study, views: Floats, each: int, rng: np.random.Generator) -> Study:
    study, people = study.with_annotators(map(str, range(len(views))))
    study = replace(study, settings=replace(study.settings, seed=int(rng.integers(2**31))))
    plan = plan_round(Path(), study, 0, len(views), each)
    for person, view, steps in zip(people, views, plan.sittings, strict=True):
        for question in questions_in(steps):
            given = as_rows(study, question, response_to(question, view, rng))
            given.answers["annotator"] = person
            study = study.with_answers(*given)
    return study


def answering(store: Any, truth: Floats, every: int, rng: np.random.Generator) -> Iterator[Fit]:
    """One person in the app. Gives the live fit after so many answers."""
    session, live = Session(store, 0, "simulated", rng=rng), LiveLabel(0, rng)
    while session.question:
        session.accept(update := live.update(session.request(every)))
        yield update.label.fit
        for _ in range(every):
            session.answer(response_to(session.question, truth, rng))


@seeded
def peaks(seeds: range, only: str) -> None:
    """Studies of pairs or rankings that stop at the first "good enough"."""
    count = 60
    for task, name in product(("pairs", "rankings"), ("spikes", "peaks", "blurred")):
        if only not in f"{task} {name}":
            continue
        stops = []
        for seed in seeds:
            rng, store = np.random.default_rng(seed), InMemory(count, task)
            truth = signal_of(name, count, rng)
            for fit in answering(store, truth, 3 if task == "rankings" else 6, rng):
                if fit.good_enough() or len(store.study.answers) > 10 * count:
                    break
            kinds, scored = store.study.answers["kind"], score(fit, truth)
            stops.append([*scored, len(kinds), np.sum(kinds == Kind.TRIPLET)])
        rho, precision, covered, good, answers, triplets = np.array(stops).T
        print(
            f"{task}, {name}: good enough in {good.sum():.0f} of {len(rho)}, ρ within 0.04 of the "
            f"precision in {np.sum(abs(precision - rho) <= 0.04)} and further below in "
            f"{np.sum(precision - rho > 0.04)}, ρ {np.median(rho):.3f} "
            f"({rho.min():.3f}), band covers {covered.mean():.0%}, {answers.mean():.1f} answers, "
            f"of which {triplets.mean():.1f} triplets",
            flush=True,
        )


@seeded
def examples(seeds: range, only: str) -> None:
    """How often the band holds the truth on the scale of examples, after 350 answers."""
    covered: dict[int, list[float]] = {1: [], 2: [], 5: []}
    for seed in seeds:
        rng, store = np.random.default_rng(seed), InMemory(60)
        truth = signal_of("blurred", 60, rng)
        for _ in answering(store, truth, 25, rng):
            if len(store.study.answers) >= 350:
                break
        label = fit_label(store.study, 0)
        for count, shares in covered.items():
            study, places = store.study, np.linspace(5, 54, count) if count > 1 else [30]
            for item in np.argsort(truth)[np.array(places, int)].tolist():
                study = with_example(study, 0, item, truth[item])
            scaled = on_scale(study, label)
            shares.append(np.mean((scaled.lower <= truth) & (truth <= scaled.upper)))
    for count, shares in covered.items():
        print(f"{count} examples: the band covers {np.mean(shares):.0%} ({min(shares):.0%})")


@seeded
def advice(seeds: range, only: str) -> None:
    """Follow the advice on a reliability of 0.95, given when the label is first good enough."""
    for people, agreement in ((3, 0.55), (3, 0.8), (5, 0.87)):
        found = []
        for seed in seeds if only in f"{people} {agreement}" else ():
            rng = np.random.default_rng(seed)
            views, (truth, _) = Crowd(100, 0, agreement, items=120).drawn(rng)
            learner, given = tercet.Learner(120, seed, kind="pairs"), np.zeros(100, int)
            while not (fit := learner.label()).good_enough():
                answer_up_to(learner, views, given, people, given[0] + 20, rng)
            if (need := fit.need_for(0.95)) and need.answers:
                each = need.answers if need.annotators else given[0] + need.answers // people
                answer_up_to(learner, views, given, min(people + need.annotators, 100), each, rng)
                fit = learner.label()
                found.append([need.annotators, fit.reliability, correlation(fit.values, truth)])
        if found:
            more, reliability, rho = np.array(found).T
            print(
                f"{people} people at {agreement}: advice in {len(more)} runs, of "
                f"{np.median(more):g} more; then a reliability of {np.median(reliability):.3f} "
                f"({reliability.min():.3f}), 0.95 or more in {np.sum(reliability >= 0.95)}; "
                f"true ρ {np.median(rho):.3f} ({rho.min():.3f})",
                flush=True,
            )


def answer_up_to(
    learner: Any, views: Floats, given: Any, people: int, each: int, rng: np.random.Generator
) -> None:
    """The first `people` answer pairs, in turns of ten, until each has given `each`."""
    while given[person := int(given[:people].argmin())] < each:
        pairs, _ = learner.propose(min(10, each - given[person]), person=person)
        for pair in pairs:
            seen = views[person, pair] + rng.normal(0, NOISE, 2)
            learner.tell(*pair[np.argsort(-seen)], annotator=person)
        given[person] += len(pairs)


if __name__ == "__main__":
    main()
