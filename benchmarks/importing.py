"""Time and peak memory of `tercet import` on simulated answers. Linux and macOS only.

python -m benchmarks.importing [--answers N]
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from tercet.cli.printing import echo_table

N_ITEMS, N_WORKERS = 3600, 500
DATE = "Mon Jul 30 17:32:08 PDT 2018"
TITLE = "Choose the image that is most similar to the reference image"
# What Mechanical Turk repeats on every row, and Tercet has to read past.
TURK_FILLER = {
    **dict.fromkeys(["Title", "Description"], TITLE),
    **dict.fromkeys(["CreationTime", "Expiration", "AcceptTime", "AutoApprovalTime"], DATE),
    **{f"Other{number}": "345600" for number in range(17)},
    "Input.url": "https://example.org/frames/",
}
TURK_HEADER = "AssignmentId WorkerId AssignmentStatus SubmitTime WorkTimeInSeconds"


def answers(count: int) -> Iterator[tuple[int, int, int, int, str]]:
    rng = np.random.default_rng(0)
    for start in range(0, count, 10_000):
        steps = rng.integers(1, N_ITEMS // 2, (min(10_000, count - start), 3))
        steps[:, 0] = rng.integers(N_ITEMS, size=len(steps))
        for number, (reference, a, b) in enumerate((steps.cumsum(1) % N_ITEMS).tolist(), start):
            yield number, reference, a, b, f"W{number % N_WORKERS}"


def plain_rows(count: int) -> Iterator[list[object]]:
    yield ["reference", "nearer", "farther", "annotator"]
    yield from (row for _, *row in answers(count))


def turk_rows(count: int) -> Iterator[list[object]]:
    yield [
        *TURK_FILLER,
        *TURK_HEADER.split(),
        "Input.Reference",
        "Input.A",
        "Input.B",
        "Answer.choice",
    ]
    for number, *items, worker in answers(count):
        submitted = time.strftime("%a %b %d %H:%M:%S PDT %Y", time.gmtime(1.53e9 + number))
        facts = [f"{number:030X}", worker, "Approved", submitted, number % 60]
        yield [*TURK_FILLER.values(), *facts, *(f"{item + 1}.png" for item in items), "optionA"]


def run(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of Python with these arguments."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise click.ClickException(f"{arguments} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


@click.command()
@click.option("--answers", "count", default=1_000_000)
def main(count: int) -> None:
    results = []
    for name, rows in (("Plain CSV", plain_rows), ("Mechanical Turk", turk_rows)):
        with tempfile.TemporaryDirectory() as folder:
            file, study = Path(folder, "answers.csv"), Path(folder, "study.h5")
            with file.open("w", newline="") as output:
                csv.writer(output).writerows(rows(count))
            run("-m", "tercet", "new", study, "--items", N_ITEMS)
            only_parse = "import csv, sys; sum(1 for _ in csv.reader(open(sys.argv[1])))"
            _, parsing, _ = run("-c", only_parse, file)
            for title in (name, "  the same file again"):
                wall, cpu, peak = run("-m", "tercet", "import", study, file)
                figures = (file.stat().st_size / 1e6, wall, cpu, cpu / parsing, peak)
                results.append([title, *(f"{figure:.1f}" for figure in figures)])
    header = (f"{count:,} answers", "File MB", "Wall s", "CPU s", "x csv.reader", "Peak MB")
    echo_table(header, results)


if __name__ == "__main__":
    main()
