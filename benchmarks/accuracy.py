"""How good the auto method's label is, and how honest its band and precision are.

    python -m benchmarks.accuracy human DATA
    python -m benchmarks.accuracy curve DATA CBLEARN_PYTHON docs/images/accuracy.png
    python -m benchmarks.accuracy signals [DATA]
    python -m benchmarks.accuracy stopping

DATA is the folder of truth_a.csv, truth_b_as_shown.csv and task_b_answers.csv. All settings are
the defaults. `curve` draws with matplotlib, from the `bench` extra.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import tercet
from benchmarks.cblearn_runner import run_cblearn
from tercet.arrays import Floats
from tercet.engine.results import measures
from tercet.engine.results.fit import Fit
from tercet.engine.results.planning import expected_answers
from tercet.engine.simulation.annotators import (
    DISTANCE_DEPENDENT,
    GUESSER,
    STANDARD,
    Annotator,
    make_signal,
)

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
seeds_option = click.option("--seeds", default=20, type=click.IntRange(1))


class Score(NamedTuple):
    rho: float
    precision: float
    coverage: float
    good_enough: bool


def score(label: Fit, truth: Floats) -> Score:
    scale, shift = measures.scale_and_shift(truth, label.values)
    aligned = scale * truth + shift
    coverage = float(np.mean((label.lower <= aligned) & (aligned <= label.upper)))
    rho = abs(measures.correlation(label.values, truth))
    return Score(rho, label.precision, coverage, label.good_enough())


def learnt(
    truth: Floats, annotator: Annotator, budgets: Sequence[int], sampling: str, seed: int
) -> list[Score]:
    """One simulated study, scored at each number of answers."""
    learner, rng = tercet.Learner(len(truth), seed, sampling=sampling), np.random.default_rng(seed)
    scores = []
    for count in range(1, budgets[-1] + 1):
        learner.tell(*annotator.answer(truth, learner.ask(), rng)[0])
        if count in budgets:
            scores.append(score(learner.label(), truth))
    return scores


def describe(name: str, scores: Sequence[Score] | Floats) -> None:
    rho, precision, coverage, _ = np.array(scores).T
    told = precision > 0.9
    error = (precision - rho)[told]
    close = f"{np.sum(np.abs(error) <= 0.02)} of {told.sum()}"
    bias = f"{np.median(error):+.3f}" if told.any() else "none"
    print(
        f"{name:34} ρ median {np.median(rho):.4f} worst {rho.min():.3f} | band covers "
        f"{coverage.mean():.0%} | precision within 0.02: {close}, bias {bias}",
        flush=True,
    )


def read_truth(path: Path) -> Floats:
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=1)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", type=FOLDER)
@seeds_option
def human(data: Path, seeds: int) -> None:
    """Task B's human answers."""
    truth = read_truth(data / "truth_b_as_shown.csv")
    table = np.loadtxt(data / "task_b_answers.csv", str, delimiter=",", skiprows=1)
    rows, names = table[:, :3].astype(int), table[:, 3]
    results: dict[str, list[Score]] = {}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        some, order = rng.permutation(len(rows))[:500], rng.permutation(len(truth))
        guesses = GUESSER.answer_random(truth, len(rows) * 3 // 10, rng)
        guessers = rng.choice(["guesser 1", "guesser 2", "guesser 3"], len(guesses))
        cases = {
            "all 2,000": (rows, names, truth),
            "all 2,000, without names": (rows, None, truth),
            "500": (rows[some], names[some], truth),
            "500, without names": (rows[some], None, truth),
            "frames shuffled": (order[rows], names, truth[np.argsort(order)]),
            "30% random added": (np.vstack([rows, guesses]), np.append(names, guessers), truth),
        }
        for name, (triplets, annotators, target) in cases.items():
            label = tercet.fit(triplets, len(truth), annotators=annotators, seed=seed)
            results.setdefault(name, []).append(score(label, target))
    for name, scores in results.items():
        describe(name, scores)


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("python", type=click.Path(exists=True, path_type=Path))
@click.argument("picture", type=click.Path(path_type=Path))
@seeds_option
def curve(data: Path, python: Path, picture: Path, seeds: int) -> None:
    """ρ against answers on Task A's signal, with the standard simulated annotator."""
    truth = read_truth(data / "truth_a.csv")
    budgets = (250, 375, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12000)
    active = np.array([learnt(truth, STANDARD, budgets[:7], "active", s) for s in range(seeds)])
    answers = [STANDARD.answer_random(truth, 12000, np.random.default_rng(s)) for s in range(seeds)]
    random, theirs = [], []
    for index, count in enumerate(budgets):
        fits = [tercet.fit(rows[:count], len(truth), seed=s) for s, rows in enumerate(answers)]
        jobs = [
            {"rows": rows[:count], "n_items": len(truth), "estimator": "STE", "seed": seed}
            for seed, rows in enumerate(answers)
        ]
        random.append([score(label, truth) for label in fits])
        theirs.append(
            [abs(measures.correlation(fit.values, truth)) for fit in run_cblearn(python, jobs)]
        )
        if index < active.shape[1]:
            describe(f"{count} active", active[:, index])
        describe(f"{count} random", random[-1])
        print(f"{count} cblearn: ρ median {np.median(theirs[-1]):.4f} worst {min(theirs[-1]):.3f}")
    series = {
        "Tercet, active questions": active[:, :, 0].T,
        "Tercet, random questions": np.array(random)[:, :, 0],
        "cblearn 0.4.0 STE, random questions": np.array(theirs),
    }
    draw(budgets, series, picture)


def draw(budgets: Sequence[int], series: dict[str, Floats], picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    styles = zip(("#0072B2", "#009E73", "#D55E00"), "os^", strict=True)
    for (name, rho), (colour, marker) in zip(series.items(), styles, strict=True):
        counts = budgets[: len(rho)]
        axes.plot(counts, np.median(rho, axis=1), color=colour, marker=marker, label=name)
        axes.fill_between(counts, rho.min(axis=1), rho.max(axis=1), color=colour, alpha=0.15, lw=0)
    axes.axhline(0.975, color="grey", linestyle=":", label="ρ = 0.975")
    axes.set(xscale="log", ylim=(0.8, 1.002), ylabel="Correlation with the truth, ρ")
    axes.set_xlabel("Simulated answers about 267 frames")
    ticks = [250, 500, 750, 1000, 2000, 4000, 6000, 12000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(picture, dpi=130)


@main.command()
@click.argument("data", type=FOLDER, required=False)
@click.option("--frames", default=240, type=click.IntRange(10))
@seeds_option
def signals(data: Path | None, frames: int, seeds: int) -> None:
    """Errors that grow with distance, on cuts, plateaus and rare peaks; then pure guessing."""
    truths = {
        name: [make_signal(name, frames, seed) for seed in range(seeds)]
        for name in ("cuts", "plateaus", "peaks", "smooth")
    }
    if data:
        truths["task A"] = [read_truth(data / "truth_a.csv")] * seeds
    each_frame = (1, 2, 3, 4, 6)
    pooled: dict[str, list[Score]] = {"active": [], "uniform": []}
    for name, group in truths.items():
        budgets = [count * len(group[0]) for count in each_frame]
        for sampling, pool in pooled.items():
            runs = [
                learnt(truth, DISTANCE_DEPENDENT, budgets, sampling, seed)
                for seed, truth in enumerate(group)
            ]
            for count, scores in zip(each_frame, zip(*runs, strict=True), strict=True):
                describe(f"{name}, {sampling}, {count} a frame", scores)
                pool.extend(scores)
    for sampling, pool in pooled.items():
        describe(f"all {sampling}", pool)
        describe(f"all {sampling}, good enough", [each for each in pool if each.good_enough])
    budgets = [count * frames for count in each_frame]
    guessed = [learnt(truths["smooth"][0], GUESSER, budgets, "active", s) for s in range(seeds)]
    _, precision, _, good_enough = np.array(guessed).reshape(-1, 4).T
    print(
        f"guessing: of {len(precision)} labels, the highest precision was {precision.max():.2f}, "
        f"and {good_enough.sum():.0f} were good enough"
    )


@main.command()
@click.option("--seeds", default=4, type=click.IntRange(1))
def stopping(seeds: int) -> None:
    """Answer until the label is good enough, looking every 20 answers."""
    for name, annotator in (("standard", STANDARD), ("distance-dependent", DISTANCE_DEPENDENT)):
        for frames in (60, 240):
            stops = [
                until_good_enough(make_signal(signal, frames, seed), annotator, seed)
                for signal in ("cuts", "plateaus", "peaks", "smooth")
                for seed in range(seeds)
            ]
            answers, rho = np.array(stops).T
            print(
                f"{name}, {frames} frames: planned {expected_answers(frames)}, took "
                f"{np.median(answers):.0f} ({answers.min():.0f} to {answers.max():.0f}); "
                f"ρ then {np.median(rho):.3f}, worst {rho.min():.3f}",
                flush=True,
            )


def until_good_enough(truth: Floats, annotator: Annotator, seed: int) -> tuple[int, float]:
    learner, rng = tercet.Learner(len(truth), seed), np.random.default_rng(seed)
    while not (label := learner.label()).good_enough():
        for _ in range(20):
            learner.tell(*annotator.answer(truth, learner.ask(), rng)[0])
    return len(label.data), score(label, truth).rho


if __name__ == "__main__":
    main()
