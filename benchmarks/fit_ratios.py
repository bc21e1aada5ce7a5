"""A cold fit's time on two threads: against one thread, an earlier checkout, and fewer people.

    python -m benchmarks.fit_ratios EARLIER_CHECKOUT

The answers are simulated. Each time is the shortest of a few, taken in turns. About four minutes.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.accuracy import FOLDER
from tercet.engine.simulation.annotators import STANDARD, make_signal, views_of

# Videos, frames in each, answers, annotators, and how far they agree.
CASES = {
    "usual": (1, 3_600, 15_000, 5, 1.0),
    "usual, 500 people": (1, 3_600, 15_000, 500, 1.0),
    "usual, who disagree": (1, 3_600, 15_000, 5, 0.5),
    "usual, 500 people who disagree": (1, 3_600, 15_000, 500, 0.5),
    "large": (40, 900, 150_000, 50, 1.0),
    "large, who disagree": (40, 900, 150_000, 50, 0.5),
}
# It uses only what every release has. The first fit loads the kernels.
_TIMED = """
import sys, time, numpy as np, tercet
rows, people, segments = np.load(sys.argv[1]).values()
tercet.fit(rows[:60] * 0 + [0, 1, 2], 3, annotators=[0, 1] * 30)
times = []
for seed in range(int(sys.argv[2])):
    began = time.perf_counter()
    tercet.fit(rows, segments.sum(), annotators=people, segments=segments, seed=seed)
    times.append(time.perf_counter() - began)
print(min(times))
"""


def write_case(path: Path, videos: int, frames: int, count: int, people: int, agree: float) -> None:
    rng = np.random.default_rng(77)
    views = views_of(make_signal("cuts", videos * frames, 77), people, agree, rng)
    rows = np.vstack([STANDARD.answer_random(view, count // people, rng) for view in views])
    np.savez(path, rows, np.repeat(np.arange(people), count // people), [frames] * videos)


def seconds(checkout: Path, threads: int, case: Path, repeats: int) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_NUM_THREADS": str(threads)}
    command = [sys.executable, "-c", _TIMED, str(case), str(repeats)]
    return float(subprocess.check_output(command, env=environment, cwd=case.parent))


@click.command(help=__doc__)
@click.argument("earlier", type=FOLDER)
@click.option("--only", multiple=True, type=click.Choice(list(CASES)))
def main(earlier: Path, only: tuple[str, ...]) -> None:
    here = Path(__file__).parents[1]
    with TemporaryDirectory() as folder:
        for name in only or CASES:
            write_case(case := Path(folder) / "case.npz", *CASES[name])
            large = name.startswith("large")
            runs = [(here, 2), (earlier.resolve(), 2), (here, 1)][: 2 if large else 3]
            rounds, repeats = (1, 1) if large else (2, 2)
            times = [[seconds(*run, case, repeats) for run in runs] for _ in range(rounds)]
            now, before, *alone = np.min(times, axis=0)
            gain = "".join(f", {each / now:.2f} times as fast as one thread" for each in alone)
            print(f"{name}: {now:.2f} s, {now / before:.2f} of the earlier time{gain}", flush=True)


if __name__ == "__main__":
    main()
