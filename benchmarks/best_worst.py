"""Labels from two halves of real best-worst answers, beside scores by counting.

    python -m benchmarks.best_worst best_worst_ruddit.csv

The sets of four are dealt into halves at random, and each half is imported into a study.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import tercet
from tercet.cli import main as command
from tercet.engine.results.measures import correlation


def counted(rows: np.ndarray, n_items: int) -> np.ndarray:
    shown, best, worst = (
        np.bincount(part.ravel(), minlength=n_items) for part in np.hsplit(rows, [4, 5])
    )
    return (best - worst) / np.where(shown, shown, np.nan)


def fitted(rows: np.ndarray, n_items: int, header: str) -> np.ndarray:
    with TemporaryDirectory() as folder:
        study, file = Path(folder) / "s.h5", Path(folder) / "half.csv"
        np.savetxt(file, rows, "%d", ",", header=header, comments="")
        command(["new", str(study), "--items", str(n_items), "--unordered"])
        (opened := tercet.open(study)).import_answers(file, count_from=0)
        label = opened.label()
    print(f"  precision {label.precision:.3f}")
    return label.values


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=3)
def main(file: Path, seeds: int) -> None:
    rows, header = np.loadtxt(file, int, delimiter=",", skiprows=1), file.read_text().split()[0]
    rows -= rows.min()
    n_items, sets = rows.max() + 1, np.unique(np.sort(rows[:, :4]), axis=0, return_inverse=True)[1]
    for seed in range(seeds):
        first = (np.random.default_rng(seed).permutation(sets.max() + 1) % 2 == 0)[sets]
        counting = correlation(counted(rows[first], n_items), counted(rows[~first], n_items))
        ours = correlation(
            fitted(rows[first], n_items, header), fitted(rows[~first], n_items, header)
        )
        print(f"seed {seed}: Tercet {ours:.3f}, counting {counting:.3f}")


if __name__ == "__main__":
    main()
