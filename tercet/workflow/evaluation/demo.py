"""The demos: a generated video with known signals, and simulated annotators for it."""

from dataclasses import dataclass, replace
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
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Construct, Curve, Question, Response, Settings, Study
from tercet.workflow.kinds.table import ASKED, FREE_SORTS, asked_by
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.setup.create import SetUp, new_study
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session

SIMULATED_NAME = "Simulated annotator"
_TRUTHS = ("True brightness of the demo", "True size of the demo")
_TRUTH_TABLE = Output("truth of a demo", None)
_DEFAULTS = Settings()


@dataclass(frozen=True, eq=False)
class Demo:
    construct: Construct
    signals: dict[str, Floats]  # the disc's brightness and then its size, by their columns' names
    n_answers: int
    people: int
    refit_every: int


def demo_signal() -> Floats:
    """A minute with a slow rise, a plateau, a cut, a short peak and a wave."""
    seconds = [0, 4, 14, 21, 22, 28, 31, 34, 38, 44, 50, 55, 59]
    values = [0.1, 0.1, 0.75, 0.75, 0.2, 0.25, 1.0, 0.3, 0.0, 0.55, 0.3, 0.6, 0.85]
    return np.interp(np.arange(60), seconds, values)


def _two_signals() -> dict[str, Floats]:
    """Two minutes of each, with a correlation near zero."""
    seconds = np.arange(120)
    brightness = np.interp(
        seconds,
        [0, 14, 24, 25, 38, 50, 62, 70, 84, 98, 108, 119],
        [0.1, 0.8, 0.8, 0.3, 0.0, 0.6, 1.0, 0.5, 0.15, 0.9, 0.4, 0.55],
    )
    size = 0.5 + 0.3 * np.sin(seconds / 4.6) + 0.2 * np.cos(seconds / 13)
    return {"brightness": brightness, "size": size}


LABEL_DEMO = Demo(Construct("brightness", "dim", "bright"), {"truth": demo_signal()}, 400, 1, 2)
DISCOVERY_DEMO = Demo(asked_by(Construct(FREE_SORTS), "discover"), _two_signals(), 200, 4, 10)


def new_demo_folder() -> Path:
    stamp = f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    return user_data_path("tercet", appauthor=False) / "demos" / stamp


def create_demo(
    folder: Path, progress: Progress = no_progress, demo: Demo = LABEL_DEMO
) -> StudyStore:
    from tercet.io.media.demo_video import write_demo_video

    video, path = folder / "demo.mp4", folder / "demo.h5"
    for file in (path, video):
        if file.exists():
            raise InputError(f"{file} already exists, and Tercet never overwrites it.")
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    brightness, *size = signals = list(demo.signals.values())
    write_demo_video(video, brightness, size[0] if size else None, part_of(progress, 0, 0.6))
    set_up = SetUp(sample=True, progress=part_of(progress, 0.6, 1))
    store = new_study(path, [video], [demo.construct], _DEFAULTS, set_up=set_up)
    try:
        curves = tuple(Curve(_TRUTHS[at], 0, values) for at, values in enumerate(signals))
        store.update(lambda study: replace(study, curves=curves))
    except BaseException:
        store.close()
        raise
    return store


def run_demo(folder: Path, progress: Progress = no_progress, demo: Demo = LABEL_DEMO) -> Study:
    """Make the study, let simulated people answer, and leave truth.csv beside it."""
    with create_demo(folder, part_of(progress, 0, 0.2), demo) as store:
        rng = generator(_DEFAULTS.seed)
        live = LiveLabel(0, rng)
        truths, each = np.array([*demo.signals.values()]), demo.n_answers // demo.people
        for person in range(demo.people):
            name = f"{SIMULATED_NAME} {person + 1}" if demo.people > 1 else SIMULATED_NAME
            step = step_of(part_of(progress, 0.2, 1), person, demo.people)
            session = Session(store, 0, name, rng=rng)
            simulate_session(session, truths, each, STANDARD, step, demo.refit_every, live)
    columns = {"time_s": store.study.items["time_s"], **demo.signals}
    write_csv(folder / "truth.csv", _TRUTH_TABLE, columns)
    return store.study


def demo_truths(study: Study, construct: int) -> Floats | None:
    """A row for each known signal, if this is a demo as it was made."""
    curves = [c.values for c in study.curves if c.construct == construct and c.name in _TRUTHS]
    whole = len(study.videos) == 1 and all(len(values) == study.n_items for values in curves)
    return np.array(curves) if curves and whole else None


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


def simulated_response(
    question: Question,
    truth: Floats,
    rng: np.random.Generator,
    annotator: Annotator = STANDARD,
    settings: Settings = _DEFAULTS,
) -> Response:
    """`truth` has a value for each item, or a row of them for each of several signals."""
    kind = ASKED[question.kind]
    return kind.simulated(question.items, np.atleast_2d(truth), annotator, settings, rng)


def simulate_session(
    session: Session,
    truth: Floats,
    n_answers: int,
    annotator: Annotator = STANDARD,
    progress: Progress = no_progress,
    refit_every: int = 2,
    live: LiveLabel | None = None,
) -> None:
    """Answer through the same session, saving and refitting, as a person in the window does."""
    rng, settings = session.rng, session.store.study.settings
    live = live or LiveLabel(session.construct, rng)
    for count in range(n_answers):
        progress(count / n_answers)
        if count % refit_every == 0:
            session.accept(live.update(session.request(ahead=refit_every)))
        if session.question is None:
            break
        session.answer(simulated_response(session.question, truth, rng, annotator, settings))
    session.accept(live.update(session.request(ahead=0)))
    session.save_label()
