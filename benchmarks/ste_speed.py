"""Plain STE beside cblearn 0.4.0, and on one thread beside two.

    python -m benchmarks.ste_speed CBLEARN_PYTHON

Both libraries get the same simulated answers and their default settings. Our time includes the
checks of the input. Takes about half a minute; run it on a quiet machine.
"""

import time
from pathlib import Path

import click
import numba
import numpy as np

import tercet
from benchmarks.cblearn_runner import run_cblearn
from tercet.arrays import Floats, Ints
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import STANDARD, make_signal

SIZES = ((267, 47_052), (3_600, 300_000))
REPEATS = 9


def ours(rows: Ints, truth: Floats, seed: int, threads: int) -> tuple[float, float]:
    """The median seconds, and ρ."""
    numba.set_num_threads(threads)
    seconds = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        values = tercet.fit(rows, len(truth), "ste", seed=seed).values
        seconds.append(time.perf_counter() - began)
    return float(np.median(seconds)), abs(correlation(values, truth))


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=5, type=click.IntRange(1))
def main(python: Path, seeds: int) -> None:
    threads = min(2, numba.config.NUMBA_NUM_THREADS)
    for n_items, count in SIZES:
        truths = [make_signal("plateaus", n_items, seed) for seed in range(seeds)]
        answers = [
            STANDARD.answer_random(truth, count, np.random.default_rng(seed))
            for seed, truth in enumerate(truths)
        ]
        jobs = [
            {"rows": rows, "n_items": n_items, "estimator": "STE", "seed": seed}
            for seed, rows in enumerate(answers)
        ]
        results = [
            [
                (fitted.wall_s, abs(correlation(fitted.values, truth))),
                ours(answers[seed], truth, seed, 1),
                ours(answers[seed], truth, seed, threads),
            ]
            for seed, (truth, fitted) in enumerate(
                zip(truths, run_cblearn(python, jobs), strict=True)
            )
        ]
        seconds, rho = np.median(results, axis=0).T
        print(f"{n_items:,} frames, {count:,} answers (medians of {seeds} seeds)")
        for index, name in enumerate(("cblearn", "one thread", f"{threads} threads")):
            print(
                f"  {name:11}{1e3 * seconds[index]:9.2f} ms  ρ {rho[index]:.4f}"
                f"{seconds[0] / seconds[index]:6.0f} times cblearn"
            )
        print(f"  {threads} threads are {seconds[1] / seconds[2]:.2f} times one")


if __name__ == "__main__":
    main()
