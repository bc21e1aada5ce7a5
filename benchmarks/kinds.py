"""What each kind of question gets from the same looking: ρ against the number of items shown.

    python -m benchmarks.kinds DATA EARLIER_CHECKOUT CBLEARN_PYTHON docs/images/kinds.png

DATA holds truth_a.csv. One simulated person sees each item that is shown through the same noise,
whatever the question, and answers a share of questions at random. Needs the `bench` extra.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np

import tercet

NOISE, CARELESS = 0.3, 0.06  # the first in standard deviations of the signal
SHOWN = (200, 400, 800, 1600)
SIGNALS = ("Task A", "cuts", "plateaus", "peaks")
OURS = ("triplets", "pairs", "rankings", "sorts", "rankings+triplets")
SORT_BINS = 5


def truth_of(data: Path, signal: str, seed: int) -> np.ndarray:
    from tercet.engine.simulation.annotators import make_signal

    if signal == "Task A":
        truth = np.loadtxt(data / "truth_a.csv", delimiter=",", skiprows=1)[:, 1]
    else:
        truth = make_signal(signal, 240, seed)
    return (truth - truth.mean()) / truth.std()


def looks(truth: np.ndarray, items, rng: np.random.Generator) -> np.ndarray:
    noise = rng.normal(0, NOISE, len(items))
    return noise if rng.random() < CARELESS else truth[list(items)] + noise


def answered(truth: np.ndarray, items, kind: str, rng: np.random.Generator) -> list[int]:
    seen = looks(truth, items, rng)
    order = np.argsort(abs(seen - seen[0]) if kind == "triplets" else -seen)
    return np.array(items)[order].tolist()


def rho(values: np.ndarray, truth: np.ndarray) -> float:
    """A frame with no value counts as the mean."""
    return abs(np.corrcoef(np.where(np.isnan(values), np.nanmean(values), values), truth)[0, 1])


def by_learner(truth: np.ndarray, kind: str, seed: int) -> list[list[float]]:
    """At each number of items shown: ρ, and how much of the truth the band covers."""
    rng, scores, shown = np.random.default_rng(seed), [], 0
    learner = tercet.Learner(len(truth), seed, **({} if kind == "triplets" else {"kind": kind}))
    for budget in SHOWN:
        while shown < budget:
            shown += len(items := learner.ask())
            learner.tell(*answered(truth, items, kind, rng))
        label = learner.label()
        aligned = np.polyval(np.polyfit(truth, label.values, 1), truth)
        covered = np.mean((label.lower <= aligned) & (aligned <= label.upper))
        scores.append([rho(label.values, truth), covered])
    return scores


def by_session(truth: np.ndarray, task: str, seed: int) -> list[list[float]]:
    """For sorts, and kinds that the app mixes. There are no sentinels or repeats."""
    from benchmarks.panels import InMemory
    from tercet.engine.simulation.annotators import simulated_bins
    from tercet.study import Choice, Kind
    from tercet.workflow.results.labels import fit_label
    from tercet.workflow.setup.create import with_task
    from tercet.workflow.setup.settings import with_settings
    from tercet.workflow.sitting.live import LiveLabel
    from tercet.workflow.sitting.session import Session

    rng, store, scores, shown = np.random.default_rng(seed), InMemory(len(truth)), [], 0
    store.study = with_settings(
        with_task(store.study, 0, task),
        sort_sentinel_share=0.0,
        sentinel_share=0.0,
        repeat_share=0.0,
    )
    session, live = Session(store, 0, "simulated", rng=rng), LiveLabel(0, rng)
    for budget in SHOWN:
        while shown < budget:
            if session.n_mine % (ahead := 8 if task == "sorts" else 4) == ahead - 1:
                session.accept(live.update(session.request(ahead)))
            shown += len(seen := looks(truth, session.question.items, rng))
            if session.question.kind == Kind.SORT:
                session.answer(tuple(simulated_bins(seen, SORT_BINS, rng)))
            elif session.question.kind == Kind.RANKING:
                session.answer(tuple(np.argsort(np.argsort(-seen)).tolist()))
            else:
                distances = -seen if len(seen) == 2 else abs(seen[1:] - seen[0])
                session.answer(Choice(int(distances.argmin())))
        scores.append([rho(fit_label(store.study, 0).values, truth), np.nan])
    return scores


def at_random(truths: list[np.ndarray], kind: str, cblearn_python: str) -> np.ndarray:
    import choix

    from benchmarks.cblearn_runner import run_cblearn

    width, jobs = {"pairs": 2, "triplets": 3}[kind], []
    for seed, truth in enumerate(truths):
        rng = np.random.default_rng(seed)
        asked = (rng.choice(len(truth), width, replace=False) for _ in range(SHOWN[-1] // width))
        rows = [answered(truth, items, kind, rng) for items in asked]
        jobs += [{"rows": rows[: n // width], "n_items": len(truth), "seed": seed} for n in SHOWN]
    if kind == "pairs":
        labels = [choix.ilsr_pairwise(job["n_items"], job["rows"], alpha=0.01) for job in jobs]
    else:
        fits = run_cblearn(cblearn_python, [job | {"estimator": "STE"} for job in jobs])
        labels = [fit.values for fit in fits]
    scores = [[rho(label, truths[k // len(SHOWN)]), np.nan] for k, label in enumerate(labels)]
    return np.reshape(scores, (len(truths), len(SHOWN), 2))


def in_checkout(checkout: Path, data: Path, kind: str, signal: str, seeds: range) -> np.ndarray:
    threads = dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    job = json.dumps([kind, list(seeds), [truth_of(data, signal, seed).tolist() for seed in seeds]])
    environment = os.environ | threads | {"PYTHONPATH": str(checkout.resolve()), "KINDS_JOB": "1"}
    return np.array(
        json.loads(
            subprocess.check_output(
                [sys.executable, "-P", __file__], input=job.encode(), env=environment
            )
        )
    )


def draw(results: dict, out: Path) -> None:
    import matplotlib.pyplot as plt

    figure, plots = plt.subplots(
        1, len(SIGNALS), figsize=(13, 3.8), sharey=True, layout="constrained"
    )
    for (way, signal), scores in results.items():
        plot, rhos = plots[SIGNALS.index(signal)], np.median(scores[..., 0], axis=0)
        plot.plot(SHOWN, 1 - rhos, "o-" if way in OURS else "s--", label=way, markersize=4)
        ticks = (0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998)
        plot.set(xscale="log", yscale="log", title=signal, xlabel="Items shown", ylim=(1.1, 0.001))
        plot.set_xticks(SHOWN, map(str, SHOWN))
        plot.set_yticks(1 - np.array(ticks), map(str, ticks))
        plot.minorticks_off()
        plot.grid(True, alpha=0.3)
    plots[0].set_ylabel("Median ρ with the truth")
    figure.legend(*plots[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(out, dpi=110)


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("earlier", type=Path)
@click.argument("cblearn_python")
@click.argument("out", type=Path)
@click.option("--first-seed", default=100, help="The chooser was tuned on seeds below 100.")
@click.option("--seeds", default=20)
def main(
    data: Path, earlier: Path, cblearn_python: str, out: Path, first_seed: int, seeds: int
) -> None:
    here, chosen = Path(__file__).parents[1], range(first_seed, first_seed + seeds)
    ways = {kind: (here, data, kind) for kind in OURS} | {
        "triplets in 0.1.0": (earlier, data, "triplets")
    }
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        running = {
            (way, signal): pool.submit(in_checkout, *how, signal, chosen)
            for way, how in ways.items()
            for signal in SIGNALS
        }
        for signal in SIGNALS:
            truths = [truth_of(data, signal, seed) for seed in chosen]
            for kind, tool in (("pairs", "choix"), ("triplets", "cblearn")):
                running[f"random {kind}, {tool}", signal] = pool.submit(
                    at_random, truths, kind, cblearn_python
                )
        results = {}
        for (way, signal), job in running.items():
            rhos, covered = np.moveaxis(results.setdefault((way, signal), job.result()), 2, 0)
            cells = (f"{np.median(each):.3f} ({each.min():.3f})" for each in rhos.T)
            print(
                f"{way}, {signal}: {' | '.join(cells)}; band covers {covered.mean():.0%}",
                flush=True,
            )
    draw(results, out)


def work(kind: str, seeds: list[int], truths: list[list[float]]) -> list:
    """In a child process, with what every release has."""
    runs = zip(map(np.array, truths), seeds, strict=True)
    return [(by_learner if kind in OURS[:3] else by_session)(t, kind, seed) for t, seed in runs]


if __name__ == "__main__":
    if "KINDS_JOB" in os.environ:
        print(json.dumps(work(*json.load(sys.stdin))))
    else:
        main()
