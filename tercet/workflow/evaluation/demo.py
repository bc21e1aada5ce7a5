"""The demo: a generated video with a known signal, and a simulated annotator for it."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from tercet.arrays import Floats
from tercet.engine.answers.data import generator
from tercet.engine.simulation.annotators import STANDARD, Annotator
from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import Output
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Choice, Construct, Curve, Kind, Question, Response, Settings, Study
from tercet.workflow.label import Label
from tercet.workflow.setup.create import new_study
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session
from tercet.workflow.sources.preparing import prepare

TRUTH = "True brightness of the demo"
TRUTH_TABLE = Output("truth of a demo", None)
SIMULATED_NAME = "Simulated annotator"
SIMULATED_ANSWERS = 400
_CONSTRUCT = ("brightness", "dim", "bright")


def demo_signal() -> Floats:
    """A minute with a slow rise, a plateau, a cut, a short peak and a wave."""
    seconds = [0, 4, 14, 21, 22, 28, 31, 34, 38, 44, 50, 55, 59]
    values = [0.1, 0.1, 0.75, 0.75, 0.2, 0.25, 1.0, 0.3, 0.0, 0.55, 0.3, 0.6, 0.85]
    return np.interp(np.arange(60), seconds, values)


def new_demo_folder() -> Path:
    stamp = f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    return user_data_path("tercet", appauthor=False) / "demos" / stamp


def create_demo(folder: Path, progress: Progress = no_progress) -> StudyStore:
    return demo_study(folder, Construct(*_CONSTRUCT), {TRUTH: demo_signal()}, progress)


def demo_study(
    folder: Path, construct: Construct, truths: dict[str, Floats], progress: Progress
) -> StudyStore:
    """`truths` names the disc's brightness and, if there is a second, its size."""
    from tercet.io.media.demo_video import write_demo_video

    video, path = folder / "demo.mp4", folder / "demo.h5"
    for file in (path, video):
        if file.exists():
            raise InputError(f"{file} already exists, and Tercet never overwrites it.")
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    brightness, size = (*truths.values(), None)[:2]
    write_demo_video(video, np.asarray(brightness), size, part_of(progress, 0, 0.6))
    store = new_study(path, [video], [construct], Settings())
    try:
        prepare(store, part_of(progress, 0.6, 1))
        curves = tuple(Curve(name, 0, values) for name, values in truths.items())
        store.update(lambda study: replace(study, curves=curves))
    except BaseException:
        store.close()
        raise
    return store


def run_demo(folder: Path, progress: Progress = no_progress) -> tuple[Study, Label]:
    """The whole job with no window, leaving label.csv and truth.csv beside the study."""
    from tercet.workflow.exchange.exporting import export_labels

    with create_demo(folder, part_of(progress, 0, 0.2)) as store:
        session = Session(store, 0, SIMULATED_NAME, rng=generator(store.study.settings.seed))
        simulate_session(
            session, demo_signal(), SIMULATED_ANSWERS, progress=part_of(progress, 0.2, 1)
        )
    study = store.study
    write_csv(
        folder / "truth.csv", TRUTH_TABLE, {"time_s": study.items["time_s"], "truth": demo_signal()}
    )
    return study, export_labels(study, folder / "label.csv").labels[0]


def demo_truth(study: Study, construct: int) -> Floats | None:
    """The known signal, if this is the demo as it was made."""
    for curve in study.curves:
        if (curve.name, curve.construct, len(curve.values)) == (TRUTH, construct, study.n_items):
            return curve.values if len(study.videos) == 1 else None
    return None


def simulated_choice(
    question: Question, truth: Floats, rng: np.random.Generator, annotator: Annotator = STANDARD
) -> Response:
    if question.kind == Kind.RANKING:
        return tuple(
            map(annotator.rank(truth, question.items, rng)[0].tolist().index, question.items)
        )
    chance_of_left = annotator.probability(truth, np.array([question.items]))[0]
    return Choice.LEFT if rng.random() < chance_of_left else Choice.RIGHT


def simulate_session(
    session: Session,
    truth: Floats,
    n_answers: int,
    annotator: Annotator = STANDARD,
    progress: Progress = no_progress,
    refit_every: int = 2,
) -> None:
    """Answer through the same session, saving and refitting, as a person in the window does."""
    live, rng = LiveLabel(session.construct, session.rng), session.rng
    for count in range(n_answers):
        progress(count / n_answers)
        if count % refit_every == 0:
            session.accept(live.update(session.request(ahead=refit_every)))
        if session.question is None:
            break
        session.answer(simulated_choice(session.question, truth, rng, annotator))
    session.accept(live.update(session.request(ahead=0)))
    session.save_label()
