"""EM beside EvalDep: how much better or worse it correlates with a known truth.

    python -m benchmarks.em RATERS_FOLDER [--seed N]

Simulated raters are late and have smooth errors. For real raters, the truth is the mean of all the
others who rated that clip. The constants were chosen on other seeds and the other clips.
"""

from pathlib import Path

import click
import numpy as np

from benchmarks.accuracy import FOLDER
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import _smooth, make_signal
from tercet.engine.sliders.fusion import RATE_HZ, FusionSettings, fuse
from tercet.engine.sliders.lags import advanced, standardised

PANELS = (2, 3, 5, 8)


def gain(ratings: np.ndarray, truth: np.ndarray) -> float:
    curves = fuse(ratings, None, FusionSettings(("evaldep", "em"))).curves
    return correlation(curves["em"], truth) - correlation(curves["evaldep"], truth)


def finely(values: np.ndarray) -> np.ndarray:
    return np.interp(np.arange(len(values) * RATE_HZ) / RATE_HZ, np.arange(len(values)), values)


def simulated_gain(people: int, equal: bool, rng: np.random.Generator) -> float:
    shape, seconds = rng.choice(["smooth", "cuts", "plateaus"]), rng.choice([60, 180, 300])
    (truth,) = standardised(finely(make_signal(shape, seconds, rng.integers(10**6)))[None])
    errors = rng.uniform(0.3, 1.2) * np.exp(rng.uniform(-1, 1, people) * (not equal))
    width, lags = rng.choice([5, 20, 40]), [3, *rng.integers(3, 20, people - 1)]
    late = np.array([advanced(truth, -lag) for lag in lags])
    return gain(late + [error * _smooth(len(truth), rng, width) for error in errors], truth)


def say(name: str, gains: list[float]) -> None:
    worse = sum(each < -0.02 for each in gains)
    print(
        f"{name}: mean {np.mean(gains):+.3f}, worst {min(gains):+.3f}, best {max(gains):+.3f}; "
        f"worse by over 0.02 in {worse} of {len(gains)}"
    )


@click.command(help=__doc__)
@click.argument("raters", type=FOLDER)
@click.option("--seed", default=101)
def main(raters: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for equal in (True, False):
        gains = [simulated_gain(people, equal, rng) for people in PANELS * 50]
        say(f"Simulated, {'equal' if equal else 'unequal'}", gains)
    gains = []
    for file in sorted(raters.glob("*.csv"))[1::2]:
        ratings = np.array(
            [finely(row) for row in np.loadtxt(file, delimiter=",", skiprows=1).T[1:]]
        )
        for people in PANELS * 10:
            panel, others = np.split(rng.permutation(ratings), [people])
            gains.append(gain(panel, standardised(others).mean(axis=0)))
    say("Real", gains)


if __name__ == "__main__":
    main()
