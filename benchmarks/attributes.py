"""Discovering attributes from simulated sorts.

    python -m benchmarks.attributes letters      the A and O maps, beside the baselines
    python -m benchmarks.attributes supplement   flipped pairs; N, B and sampling; writes a plot
    python -m benchmarks.attributes video        a disc's brightness and size, through a real study

The exit status is 1 if a target is missed.
"""

import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import tercet
from benchmarks.simulated_sorts import letter_maps, simulated_study
from tercet.engine.attributes.answers import Groups, implied_triplets
from tercet.engine.attributes.fitting import fit_attributes
from tercet.engine.attributes.measures import match_curves, match_maps
from tercet.engine.simulation.annotators import make_signal
from tercet.workflow.evaluation.demo import DISCOVERY_DEMO, run_demo
from tercet.workflow.results.attributes import discover

N_ITEMS, N_SORTS, FRAMES_SHOWN = 214, 600, 3000
SAMPLINGS = ("random", "local")
# Attributes, dimensions and method.
FITS = {
    "Group optimisation": (2, 2, "groups"),
    "MVTE": (2, 2, "mvte"),
    "t-MVTE": (2, 2, "tmvte"),
    "One map of 2 dimensions": (1, 2, "groups"),
    "One map of 4 dimensions": (1, 4, "groups"),
    "One t-STE map of 4 dimensions": (1, 4, "tmvte"),
}
FLIPPED = (0, 0.05, 0.1, 0.2, 0.3, 0.4)
SIZES, BINS = (10, 20, 30), (2, 3, 5, 8)

Scores = dict[tuple[object, ...], list[float]]


@click.group(help=__doc__)
@click.option("--seeds", default=10)
@click.option("--first-seed", default=100)
@click.pass_context
def main(context: click.Context, seeds: int, first_seed: int) -> None:
    context.obj = range(first_seed, first_seed + seeds)
    tercet.fit_groups([[[0, 1], [2, 3]]], 4)  # compiles


@main.command()
@click.pass_obj
def letters(seeds: range) -> None:
    results = defaultdict(list)
    for seed in seeds:
        for sampling in SAMPLINGS:
            rng = np.random.default_rng(seed)
            truths = letter_maps(rng)
            sorts, followed = simulated_study(truths, N_SORTS, rng, local=sampling == "local")
            unseen = Groups.checked(simulated_study(truths, 200, rng)[0], N_ITEMS)
            for name, (count, dimensions, method) in FITS.items():
                started = time.process_time()
                fit = tercet.fit_groups(sorts, N_ITEMS, count, dimensions, False, method=method)
                seconds = time.process_time() - started
                order, scores = match_maps(fit.maps, truths)
                right = np.mean(fit.weights.argmax(axis=1) == order[followed])
                error = tercet.generalisation_error(fit.maps, implied_triplets(unseen, 4)[0])
                results[sampling, name].append((scores.mean(), right, error, seconds))
    print("| Sampling | Fit | NDCG | Worst seed | Attribute right | Generalisation error | CPU |")
    for (sampling, name), runs in results.items():
        ndcg, right, error, seconds = np.array(runs).T
        share = f"{right.mean():.1%}" if FITS[name][0] > 1 else "–"
        print(
            f"| {sampling} | {name} | {ndcg.mean():.3f} | {ndcg.min():.3f} | {share} |",
            f"{error.mean():.1%} | {seconds.mean():.2f} s |",
        )
    random, local = (np.array(results[way, "Group optimisation"]) for way in SAMPLINGS)
    both = np.vstack([random, local])
    good = random[:, 0].mean() >= 0.8 and local[:, 0].mean() >= 0.85
    sys.exit(not (good and both[:, 1].min() >= 0.98 and both[:, 3].max() <= 2))


@main.command()
@click.option("--plot", type=Path, default="sorting-studies.png")
@click.pass_obj
def supplement(seeds: range, plot: Path) -> None:
    flips: Scores = defaultdict(list)
    designs: Scores = defaultdict(list)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        truths = letter_maps(rng)
        for sampling in SAMPLINGS:
            local = sampling == "local"
            sorts, _ = simulated_study(truths, N_SORTS, rng, local=local)
            for share in FLIPPED:
                maps = fit_attributes(with_flipped_pairs(sorts, share, rng), 2, 2).maps
                flips[sampling, share].append(match_maps(maps, truths)[1].mean())
            for size, n_bins in ((size, n_bins) for size in SIZES for n_bins in BINS):
                sorts, _ = simulated_study(
                    truths, FRAMES_SHOWN // size, rng, size, n_bins, 0, local
                )
                maps = tercet.fit_groups(sorts, N_ITEMS, 2, 2, ordered=False).maps
                designs[sampling, size, n_bins].append(match_maps(maps, truths)[1].mean())
    for title, scores in (("sampling, flipped", flips), ("sampling, N, B", designs)):
        print(f"{title}: mean NDCG, worst seed")
        for key, runs in scores.items():
            print(*key, f"{np.mean(runs):.3f} {min(runs):.3f}")
    draw(flips, designs, plot)
    sys.exit(not all(np.mean(flips[sampling, 0.2]) >= 0.77 for sampling in SAMPLINGS))


def with_flipped_pairs(sorts: list[Any], share: float, rng: np.random.Generator) -> Groups:
    """Starts go by bins, so those are rebuilt from the flipped pairs: nothing clean is left."""
    clean = Groups.checked(sorts, N_ITEMS, segments=())
    pairs, bins = clean.pairs, []
    together = np.where(rng.random(len(pairs.together)) < share, -pairs.together, pairs.together)
    for size, (first, last) in zip(clean.sizes, pairwise(pairs.starts), strict=True):
        apart = np.zeros((size, size))
        apart[tuple(pairs.places[first:last].T)] = together[first:last] < 0
        tree = linkage(squareform(apart + apart.T), "average")
        bins.append(fcluster(tree, 5, "maxclust"))
    noisy = replace(clean, bins=np.concatenate(bins).astype(np.int64))
    noisy.pairs.together[:] = together
    return noisy


def draw(flips: Scores, designs: Scores, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for sampling, style in zip(SAMPLINGS, ("--s", "-o"), strict=True):
        means = [np.mean(flips[sampling, share]) for share in FLIPPED]
        left.plot(100 * np.array(FLIPPED), means, style, color="#333333", label=sampling)
        for size, colour in zip(SIZES, ("#d55e00", "#0072b2", "#009e73"), strict=True):
            means = [np.mean(designs[sampling, size, n_bins]) for n_bins in BINS]
            right.plot(BINS, means, style, color=colour, label=f"N = {size}, {sampling}")
    left.set(title=f"{N_SORTS} sorts, N = 20, B = 5", xlabel="Pairs flipped (%)", ylabel="NDCG")
    right.set(title=f"{FRAMES_SHOWN:,} frames shown", xlabel="Bins (B)", xticks=BINS, ylim=(0, 1))
    for axes, columns in ((left, 1), (right, 2)):
        axes.legend(frameon=False, ncols=columns, loc="lower center")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.savefig(path, dpi=110)


@main.command()
@click.pass_obj
def video(seeds: range) -> None:
    """Each seed has its own two signals. Sentinels are among the sorts, as in the app."""
    worst, counts = [], []
    for seed in seeds:
        truths = np.array([make_signal("smooth", 120, 2 * seed + k) for k in range(2)])
        demo = replace(DISCOVERY_DEMO, signals={"brightness": truths[0], "size": truths[1]})
        with TemporaryDirectory() as folder:
            found = discover(run_demo(Path(folder), demo=demo), 0)
        worst.append(match_curves(found.maps, truths[:, :, None])[1].min())
        counts.append(len(found.names))
    print(f"The weaker attribute's |ρ|: median {np.median(worst):.3f}, worst {min(worst):.3f}")
    print(f"Two attributes suggested in {counts.count(2)} of {len(counts)} studies")
    sys.exit(not (min(worst) >= 0.95 and set(counts) == {2}))


if __name__ == "__main__":
    main()
