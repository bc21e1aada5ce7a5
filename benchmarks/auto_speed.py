"""The auto method's speed: a cold fit, reopening, a live update, and asking.

    python -m benchmarks.auto_speed [SIZE...]

Sizes are small, usual and large. The answers are simulated. All three take about a minute.
"""

import time
from collections.abc import Callable
from functools import partial

import click
import numpy as np

import tercet
from tercet.engine.answers.data import Answers
from tercet.engine.fitting.cold import fit_answers
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import STANDARD, make_signal
from tercet.engine.simulation.trial import warm_up

# Frames in a video, videos, answers, annotators.
SIZES = {
    "small": (180, 1, 1_000, 1),
    "usual": (3_600, 1, 15_000, 5),
    "large": (900, 40, 150_000, 50),
}
UPDATES = 50
QUESTIONS = 1_000


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - began)


def measure(frames: int, videos: int, count: int, people: int) -> str:
    rng = np.random.default_rng(0)
    truth = np.concatenate([make_signal("cuts", frames, video) for video in range(videos)])
    rows, segments = STANDARD.answer_random(truth, count, rng), (frames,) * videos
    data = Answers.checked(rows, len(truth), rng.integers(people, size=count), segments=segments)
    fits = []
    cold = milliseconds(lambda: fits.append(fit_answers(data)))
    learner = tercet.Learner(len(truth), segments=segments)
    learner.load(data, fits[0].values)
    reopening = milliseconds(learner.label)

    def answer(question: tuple[int, int, int]) -> None:
        learner.tell(*STANDARD.answer(truth, question, rng)[0])

    def answer_and_label(question: tuple[int, int, int]) -> None:
        answer(question)
        learner.label()

    updates = [milliseconds(partial(answer_and_label, learner.ask())) for _ in range(UPDATES)]
    asking = milliseconds(lambda: [answer(learner.ask()) for _ in range(QUESTIONS)]) / QUESTIONS
    return (
        f"cold fit {cold / 1e3:.2f} s (ρ {abs(correlation(fits[0].values, truth)):.3f}) | "
        f"reopening {reopening:.0f} ms | live update {np.median(updates):.0f} ms, "
        f"longest {max(updates):.0f} | ask and tell {asking:.1f} ms on average"
    )


@click.command(help=__doc__)
@click.argument("sizes", nargs=-1, type=click.Choice(list(SIZES)))
def main(sizes: tuple[str, ...]) -> None:
    warm_up()
    for size in sizes or SIZES:
        print(f"{size:6}{measure(*SIZES[size])}", flush=True)


if __name__ == "__main__":
    main()
