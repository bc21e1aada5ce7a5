"""Each of the paper's four losses beside cblearn 0.4.0, start for start.

    python -m benchmarks.losses CBLEARN_PYTHON [--data DATA] [--starts 10]

Each start has answers of its own, which both libraries fit once and are then tested on others.
With DATA, the folder of task_b_answers.csv, a start holds out a part of those human answers.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

import tercet
from benchmarks.cblearn_runner import Fitted, run_cblearn
from tercet.engine.results.measures import violations
from tercet.engine.simulation.annotators import STANDARD, make_signal

# cblearn's estimator and options, and our parameter. Its t-STE has α = 1 in up to 2 dimensions.
LOSSES: dict[str, tuple[str, dict[str, float], float | None]] = {
    "ste": ("STE", {}, None),
    "tste": ("TSTE", {}, 1.0),
    "gnmds": ("GNMDS", {}, None),
    "ckl": ("CKL", {"mu": 2.0}, 2.0),
}
TEST_ANSWERS = 20_000


class Split(NamedTuple):
    fitted: Any
    tested: Any
    n_items: int
    dimensions: int


def cases(data: Path | None, starts: int) -> Iterator[tuple[str, list[Split]]]:
    rng = np.random.default_rng(0)

    def simulated(truth: Any, count: int) -> Split:
        rows = STANDARD.answer_random(truth, count + TEST_ANSWERS, rng)
        return Split(rows[:count], rows[count:], len(truth), truth.ndim)

    signals = (make_signal("plateaus", 267, seed) for seed in range(starts))
    yield "1-D, 267 x 47,052", [simulated(signal, 47_052) for signal in signals]
    yield "2-D, 200 x 20,000", [simulated(rng.random((200, 2)), 20_000) for _ in range(starts)]
    if data:
        rows = np.loadtxt(
            data / "task_b_answers.csv", int, delimiter=",", skiprows=1, usecols=range(3)
        )
        parts = rng.permutation(len(rows)) % starts
        splits = [Split(rows[parts != part], rows[parts == part], 178, 1) for part in range(starts)]
        yield "Task B, human", splits


def ours(split: Split, method: str, seed: int) -> Fitted:
    options = {"dimensions": split.dimensions, "restarts": 1, "parameter": LOSSES[method][2]}
    wall, cpu = time.perf_counter(), time.process_time()
    values = tercet.fit(split.fitted, split.n_items, method, seed=seed, **options).values
    return Fitted(values, time.perf_counter() - wall, time.process_time() - cpu)


def theirs(python: Path, splits: list[Split], method: str) -> list[Fitted]:
    estimator, options, _ = LOSSES[method]
    jobs = [
        {"rows": split.fitted, "n_items": split.n_items, "n_components": split.dimensions}
        | {"estimator": estimator, "seed": seed, **options}
        for seed, split in enumerate(splits)
    ]
    return run_cblearn(python, jobs)


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, path_type=Path))
@click.option("--data", type=click.Path(exists=True, path_type=Path))
@click.option("--starts", default=10, type=click.IntRange(2))
def main(python: Path, data: Path | None, starts: int) -> None:
    print("case, loss: ms ours and cblearn's | times faster (by CPU) | held-out violations")
    for name, splits in cases(data, starts):
        for method in LOSSES:
            ours(splits[0], method, 0)  # compiles
            both = (
                [ours(split, method, seed) for seed, split in enumerate(splits)],
                theirs(python, splits, method),
            )
            wall, cpu = np.array([[fit[1:] for fit in fits] for fits in both]).mean(axis=1).T
            wrong = 100 * np.array(
                [
                    [
                        violations(fit.values, split.tested)
                        for fit, split in zip(fits, splits, strict=True)
                    ]
                    for fits in both
                ]
            )
            excess = wrong[0] - wrong[1]
            print(
                f"{name:18} {method:6}{1e3 * wall[0]:6.1f}{1e3 * wall[1]:7.0f} |"
                f"{wall[1] / wall[0]:5.0f} ({cpu[1] / cpu[0]:3.0f}) |"
                f"{wrong[0].mean():6.2f}% {wrong[1].mean():6.2f}%, "
                f"difference {excess.mean():+.2f} ± {excess.std(ddof=1) / starts**0.5:.2f}"
            )


if __name__ == "__main__":
    main()
