"""The first paper's simulation grid for STE, beside its authors' own results.

    python -m benchmarks.paper_grid DATA [--repeats 30] [--processes N] [--plot FILE]

DATA holds truth_a.csv, truth_b.csv and published_ste_simulations.csv. The exit status is 1 if a
cell of 0.5% of all triplets or more has a mean MSE over 25% above the published one.
"""

import csv
import os
import sys
import time
from pathlib import Path

import click
import numpy as np

from tercet.engine.results.method import Method
from tercet.workflow.evaluation.processes import core_count
from tercet.workflow.evaluation.simulating import run_plan
from tercet.workflow.evaluation.simulation_plan import PAPER_GRID, Plan, named_signal

JUDGED_FROM = 0.005
MOST_RATIO = 1.25


def published_errors(data: Path) -> dict[tuple[str, str], list[float]]:
    """By signal and noise, in order of budget."""
    errors: dict[tuple[str, str], list[float]] = {}
    with (data / "published_ste_simulations.csv").open() as file:
        for row in sorted(csv.DictReader(file), key=lambda row: float(row["fraction"])):
            setting = f"truth_{row['task'].lower()}", f"{row['noise']} {float(row['level']):g}"
            errors.setdefault(setting, []).append(float(row["mse_mean"]))
    return errors


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=PAPER_GRID["repeats"])
@click.option("--processes", default=core_count())
@click.option("--plot", type=click.Path(path_type=Path))
def main(data: Path, repeats: int, processes: int, plot: Path | None) -> None:
    signals = [named_signal(data / f"truth_{task}.csv", 0) for task in "ab"]
    plan = Plan(signals, methods=[Method("ste")], **{**PAPER_GRID, "repeats": repeats})
    start = time.perf_counter()
    simulation = run_plan(plan, processes)
    wall_s, cpu_s = time.perf_counter() - start, sum(os.times()[:4])

    published, fractions = published_errors(data), np.array(PAPER_GRID["fractions"])
    print("Our mean MSE over the published one")
    print(" " * 22, *(f"{fraction:7.2%}" for fraction in fractions))
    ratios = []
    for series in simulation.series:
        setting = series.signal.name, str(series.noise)
        ratios.append(series.mse.mean(axis=0) / published[setting])
        print(f"{' '.join(setting):22}", *(f"{ratio:7.2f}" for ratio in ratios[-1]))
    judged = np.array(ratios)[:, fractions.round(6) >= JUDGED_FROM]
    print(f"From {JUDGED_FROM:.1%} up: {judged.min():.2f} to {judged.max():.2f}.")
    print(f"{plan.n_trials} trials on {processes} processes: {wall_s:.0f} s, {cpu_s:.0f} s of CPU.")
    if plot:
        from tercet.gui.plots.figures import save_figure
        from tercet.gui.plots.simulation_plot import simulation_figure

        save_figure(simulation_figure(simulation, "mse"), plot, replace=True)
    sys.exit(int(judged.max() > MOST_RATIO))


if __name__ == "__main__":
    main()
