"""A named construct's label from simulated sorts, alone or mixed: accuracy, band and precision.

    python -m benchmarks.sort_labels [--seeds 10] [--first-seed 300]

Each row pools four kinds of signal of 150 frames. Sorts are drawn locally, as in the app.
"""

import click
import numpy as np

from benchmarks.simulated_sorts import simulated_study
from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.attributes.answers import Groups, label_triplets
from tercet.engine.attributes.sort_error import with_sort_error
from tercet.engine.fitting.cold import fit_answers
from tercet.engine.results.measures import correlation, scale_and_shift
from tercet.engine.simulation.annotators import PERCEPTUAL_NOISE, STANDARD, make_signal
from tercet.study import Kind

N_ITEMS = 150
SIGNALS = ("smooth", "cuts", "plateaus", "peaks")
# Sorts, their frames and bins, and triplets beside them.
DESIGNS = ((15, 20, 5, 0), (45, 20, 5, 0), (135, 20, 5, 0), (90, 10, 2, 0), (20, 20, 5, 220))


def run(signal: str, design: tuple[int, int, int, int], seed: int) -> tuple[float, ...]:
    """|ρ|, the band's coverage, and whether it was called good enough or said to have a gap."""
    (n_sorts, size, n_bins, n_triplets), rng = design, np.random.default_rng(seed)
    truth = make_signal(signal, N_ITEMS, seed)
    sorts, _ = simulated_study(
        truth[None, :, None], n_sorts, rng, size, n_bins, PERCEPTUAL_NOISE, local=True
    )
    groups = Groups.checked(sorts, N_ITEMS)
    implied, _, weights = label_triplets(groups)
    rows = np.vstack([implied, STANDARD.answer_random(truth, n_triplets, rng)])
    kinds = np.repeat([Kind.SORT, Kind.TRIPLET], [len(weights), n_triplets])
    data = Answers.checked(
        rows, N_ITEMS, weights=np.append(weights, np.ones(n_triplets)), kinds=kinds
    )
    fit, has_gap = with_sort_error(fit_answers(data, seed=seed), groups, n_triplets)
    scale, shift = scale_and_shift(truth, fit.values)
    aligned: Floats = scale * truth + shift
    covered = np.mean((fit.lower <= aligned) & (aligned <= fit.upper))
    return abs(correlation(fit.values, truth)), covered, fit.good_enough(), has_gap


@click.command(help=__doc__)
@click.option("--seeds", default=10)
@click.option("--first-seed", default=300)
def main(seeds: int, first_seed: int) -> None:
    print("| Sorts | N, B | Triplets | Median ρ | Worst ρ | Band covers | on peaks |", end=" ")
    print("Good enough | of which ρ < 0.93 | Gap reported |")
    for design in DESIGNS:
        runs = (run(name, design, first_seed + seed) for name in SIGNALS for seed in range(seeds))
        rho, covered, good, gap = np.array(list(runs)).T
        print(
            "| {} | {}, {} | {} |".format(*design),
            f"{np.median(rho):.3f} | {rho.min():.3f} | {covered.mean():.0%} |",
            f"{covered[-seeds:].mean():.0%} |",
            f"{good.sum():.0f} of {len(good)} | {good @ (rho < 0.93):.0f} | {gap.sum():.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
