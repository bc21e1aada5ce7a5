"""The sorting demo: a disc whose brightness and size vary apart, and simulated people who sort."""

from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import generator
from tercet.io.formats.csv_out import write_csv
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Construct, Kind, Question, Response, Study
from tercet.workflow.evaluation.demo import (
    SIMULATED_NAME,
    TRUTH,
    TRUTH_TABLE,
    demo_study,
    demo_truth,
    simulated_choice,
)
from tercet.workflow.exchange.attribute_files import write_attributes
from tercet.workflow.kinds.table import FREE_SORTS
from tercet.workflow.results.attributes import Attributes, discover
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session

SIMULATED_SORTS = 200
_TRUTHS = (TRUTH, "True size of the demo")
_CONSTRUCT = Construct(FREE_SORTS, questions="sorts", named=False)
_PEOPLE = 4
_REFIT_EVERY = 10


def demo_signals() -> Floats:
    """(2, 120): brightness and size over two minutes, with a correlation near zero."""
    seconds = np.arange(120)
    brightness = np.interp(
        seconds,
        [0, 14, 24, 25, 38, 50, 62, 70, 84, 98, 108, 119],
        [0.1, 0.8, 0.8, 0.3, 0.0, 0.6, 1.0, 0.5, 0.15, 0.9, 0.4, 0.55],
    )
    size = 0.5 + 0.3 * np.sin(seconds / 4.6) + 0.2 * np.cos(seconds / 13)
    return np.array([brightness, size])


def create_sort_demo(
    folder: Path, progress: Progress = no_progress, signals: Floats | None = None
) -> StudyStore:
    truths = dict(zip(_TRUTHS, demo_signals() if signals is None else signals, strict=True))
    return demo_study(folder, _CONSTRUCT, truths, progress)


def demo_truths(study: Study, construct: int) -> Floats | None:
    """The known signals that simulated people can sort by, if this is a demo as it was made."""
    curves = [c.values for c in study.curves if c.construct == construct and c.name in _TRUTHS]
    whole = len(study.videos) == 1 and all(len(values) == study.n_items for values in curves)
    return np.array(curves) if curves and whole else None


def simulated_sort(study: Study, question: Question, rng: np.random.Generator) -> tuple[int, ...]:
    """By one of the true signals, taken at random and seen through noise."""
    from tercet.engine.simulation.sorters import PERCEPTUAL_NOISE, simulated_bins

    truths = demo_truths(study, question.construct)
    assert truths is not None
    seen = truths[rng.integers(len(truths)), list(question.items)]
    return tuple(simulated_bins(seen, study.settings.sort_bins, rng, PERCEPTUAL_NOISE).tolist())


def simulate_sorting(
    store: StudyStore, n_sorts: int, progress: Progress = no_progress, seed: int = 0
) -> None:
    """Several people in turn, through the same session as people in the window."""
    live, rng = LiveLabel(0), generator(seed)
    for person, turn in enumerate(np.array_split(np.arange(n_sorts), _PEOPLE), 1):
        session = Session(store, 0, f"{SIMULATED_NAME} {person}", rng=rng)
        for count in turn:
            progress(count / n_sorts)
            if (count - turn[0]) % _REFIT_EVERY == 0:
                session.accept(live.update(session.request()))
            assert session.question is not None
            session.answer(simulated_sort(store.study, session.question, rng))


def run_sort_demo(folder: Path, progress: Progress = no_progress) -> tuple[Study, Attributes]:
    """The whole job with no window, leaving attributes.csv and truth.csv beside the study."""
    with create_sort_demo(folder, part_of(progress, 0, 0.2)) as store:
        simulate_sorting(store, SIMULATED_SORTS, part_of(progress, 0.2, 0.9))
    study, (brightness, size) = store.study, demo_signals()
    found = discover(study, 0, progress=part_of(progress, 0.9, 1))
    write_attributes(folder / "attributes.csv", study, found)
    truth = {"time_s": study.items["time_s"], "brightness": brightness, "size": size}
    write_csv(folder / "truth.csv", TRUTH_TABLE, truth)
    return study, found


def demo_match(study: Study, found: Attributes) -> str:
    truths = demo_truths(study, found.construct)
    if truths is None or len(truths) != len(_TRUTHS) or found.fit.maps.shape[2] > 1:
        return ""
    from tercet.engine.attributes.measures import match_curves

    brightness, size = match_curves(found.maps, truths[:, :, None])[1]
    return (
        f"The demo knows the truth: the best curves correlate {brightness:.2f} with brightness "
        f"and {size:.2f} with size."
    )


def simulated_response(study: Study, question: Question, rng: np.random.Generator) -> Response:
    """To a question of any kind about a demo."""
    if question.kind == Kind.SORT:
        return simulated_sort(study, question, rng)
    return simulated_choice(question, np.asarray(demo_truth(study, question.construct)), rng)
