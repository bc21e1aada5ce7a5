"""What a stretch that cannot be rated costs, where the annotator only presses "can't tell".

    python -m benchmarks.blackout

A fifth of a video of 300 frames is black. The same video without that stretch is set beside it.
A third run has no black frames, and an annotator who presses "can't tell" for every close call.
"""

import click
import numpy as np

from benchmarks.panels import InMemory, in_parallel
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import make_signal
from tercet.study import Choice
from tercet.workflow.evaluation.demo import simulated_response
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.results.labels import fit_label
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session

FRAMES, BLACK, MOST = 300, 60, 1200
SIGNALS = ("smooth", "cuts", "plateaus", "peaks")


def until_good_enough(truth: np.ndarray, task: str, seed: int, close: float = 0.0):
    """NaN is black. Returns the label, and for each question whether it held a black frame."""
    rng, store, held = np.random.default_rng(seed), InMemory(len(truth), task), []
    session, live = Session(store, 0, "simulated", rng=rng), LiveLabel(0, rng)
    while len(held) < MOST:
        if len(held) % 4 == 0:
            session.accept(live.update(session.request(ahead=4)))
            if session.label.fit.good_enough():
                break
        values = truth[list(session.question.items)]
        held.append(np.isnan(values).any())
        if held[-1] or KINDS[session.question.kind].clearness(values[None])[0] < close:
            session.answer(Choice.CANT_TELL)
        else:
            session.answer(simulated_response(session.question, np.nan_to_num(truth), rng))
    return fit_label(store.study, 0), held


def one_video(signal: str, task: str, seed: int) -> list[float]:
    truth = make_signal(signal, FRAMES - BLACK, seed)
    first = np.random.default_rng(seed).integers(len(truth))
    with_black = np.insert(truth, first, np.full(BLACK, np.nan))
    label, held = until_good_enough(with_black, task, seed)
    empty, black = np.isnan(label.values), np.isnan(with_black)
    return [
        *(len(held), len(until_good_enough(truth, task, seed)[1]), sum(held[100:])),
        *(
            np.sum(black & ~empty),
            np.sum(empty & ~black),
            abs(correlation(label.values, with_black)),
        ),
        until_good_enough(truth, task, seed, close=0.05)[0].unratable.sum(),
    ]


@click.command(help=__doc__)
@click.option("--task", default="triplets")
@click.option("--first-seed", default=100, help="Tuned on seeds below 100.")
@click.option("--seeds", default=20)
def main(task: str, first_seed: int, seeds: int) -> None:
    jobs = [(SIGNALS[seed % 4], task, seed) for seed in range(first_seed, first_seed + seeds)]
    answers, plain, late, invented, lost, rho, misled = in_parallel(one_video, jobs)
    later = (answers - 100).clip(min=1)
    print(
        f"Questions after the first 100 with a black frame: {late.sum() / later.sum():.1%}, at "
        f"most {(late / later).max():.1%}. Answers: {answers.mean():.0f} against "
        f"{plain.mean():.0f}, {answers.sum() / plain.sum():.2f} times. ρ {np.median(rho):.3f}.\n"
        f"Black frames with a value: {invented.astype(int)}\n"
        f"Other frames left empty: {lost.astype(int)}\n"
        f"Left empty for close calls: {misled.astype(int)}"
    )


if __name__ == "__main__":
    main()
