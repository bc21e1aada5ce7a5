import errno
import os
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

pytest_plugins = ["tests.answer_fixtures", "tests.compiling", "tests.curve_fixtures"]


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in (
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA",
    ):
        monkeypatch.setenv(name, str(home))


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut could tell that a file was not synced, and the tests sync thousands."""
    with pytest.MonkeyPatch.context() as patch:
        # Windows keeps the real call, since there it fails on a file that is not open for writing.
        if os.name == "posix":
            patch.setattr(os, "fsync", os.fstat)  # which still refuses a closed file
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(2027)


def data_folder(name):
    folder = Path(__file__).parents[2] / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"shared/data/{name} is not beside the project")
    return folder


@pytest.fixture(scope="session")
def green_data():
    """The first paper's video and answers."""
    return data_folder("green")


@pytest.fixture(scope="session")
def segment_files():
    """Small files in the layouts of real tools. Their README says what each must give."""
    return data_folder("segments")


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    from tercet.workflow.evaluation.demo import create_demo

    folder = tmp_path_factory.mktemp("demo")
    create_demo(folder).close()
    return folder


@pytest.fixture
def demo_path(demo_folder, tmp_path):
    """A fresh copy of the demo study: 60 frames, a known signal, no answers."""
    return shutil.copytree(demo_folder, tmp_path / "demo") / "demo.h5"


@pytest.fixture
def demo_store(demo_path):
    from tercet.io.study.store import StudyStore

    with StudyStore(demo_path) as store:
        yield store


@pytest.fixture(scope="session")
def sorting_folder(tmp_path_factory):
    from tercet.workflow.evaluation.demo import DISCOVERY_DEMO, create_demo

    seconds, folder = np.arange(48), tmp_path_factory.mktemp("sorting")
    waves = {"brightness": np.sin(seconds * np.pi / 16), "size": np.cos(seconds * np.pi / 6)}
    signals = {name: 0.5 + 0.5 * wave for name, wave in waves.items()}
    create_demo(folder, demo=replace(DISCOVERY_DEMO, signals=signals)).close()
    return folder


@pytest.fixture
def sorting_path(sorting_folder, tmp_path):
    """A fresh study for free sorting: 48 frames whose brightness and size are known."""
    return shutil.copytree(sorting_folder, tmp_path / "sorting") / "demo.h5"


@pytest.fixture
def sorted_path(sorting_path):
    """The same after 50 simulated sorts by two people, set to look for two attributes."""
    from tercet.io.study.store import StudyStore
    from tercet.workflow.evaluation.demo import demo_truths, simulated_response
    from tercet.workflow.setup.create import with_task
    from tercet.workflow.sitting.session import Session

    rng = np.random.default_rng(0)
    with StudyStore(sorting_path) as store:
        store.update(lambda study: with_task(study, 0, None, n_attributes=2))
        for name in ("annotator 1", "annotator 2"):
            session = Session(store, 0, name, rng=rng)
            for _ in range(25):
                session.answer(
                    simulated_response(session.question, demo_truths(store.study, 0), rng), 20.0
                )
    return sorting_path


@pytest.fixture
def command(capsys):
    """Runs `tercet ARGUMENTS` in this process. Returns its status, stdout and stderr."""
    from tercet.cli import main

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ended:
            status = ended.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def settle(qtbot):
    """Waits until no background job runs. The first one may have to compile the engine."""
    from tercet.gui.widgets.jobs import running_jobs

    return lambda: qtbot.waitUntil(lambda: not running_jobs(), timeout=300_000)


@pytest.fixture(scope="session")
def themed_app(qapp):
    import gc

    from tercet.gui.widgets.application import set_up, tune_interpreter

    set_up(qapp)
    tune_interpreter(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def new_window(themed_app, qtbot, settle):
    """Opens real main windows, and checks that no job outlives them."""
    from PySide6.QtWidgets import QApplication

    from tercet.gui.shell.window import MainWindow

    windows = []

    def make():
        window = MainWindow(np.random.default_rng([2027, len(windows)]))
        windows.append(window)
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    for window in windows:
        for panel in window.panels():
            panel.unsaved = None
        window.close()
    settle()
    while dialog := QApplication.activeModalWidget():  # or the next test would meet it
        dialog.reject()
    for window in windows:
        window.deleteLater()


@pytest.fixture
def open_window(new_window, settle, qtbot):
    """Opens a video or study in a new window, and waits for its label."""

    def open_path(path):
        window = new_window()
        window.open_paths([path])
        settle()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    return open_path


@pytest.fixture
def full_disk(monkeypatch):
    """`with full_disk():` makes every file fail as it does when the disk has no room for it."""

    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    @contextmanager
    def while_full():
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", no_room)
            yield

    return while_full


@pytest.fixture(scope="session")
def encoded_videos():
    """The bytes of each signal's video. Many tests ask for the same one, and encoding is slow."""
    return {}


@pytest.fixture
def make_video(tmp_path, encoded_videos):
    """Writes a video whose brightness at second k is `signal[k]`."""
    from tercet.io.media.demo_video import write_demo_video

    def make(name, signal):
        path, key = tmp_path / name, tuple(signal)
        if key in encoded_videos:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encoded_videos[key])
        else:
            write_demo_video(path, signal)
            encoded_videos[key] = path.read_bytes()
        return path

    return make


@pytest.fixture
def answer_as():
    """Lets a simulated annotator answer through a session, with no fit to choose the questions."""
    from tercet.engine.simulation.annotators import STANDARD
    from tercet.workflow.evaluation.demo import demo_signal, simulated_response
    from tercet.workflow.sitting.session import Session

    def answer(store, name, count, annotator=STANDARD, construct=0, truth=None):
        rng = np.random.default_rng([count, len(store.study.answers)])
        session = Session(store, construct, name, rng=rng)
        truth = demo_signal() if truth is None else truth
        for _ in range(count):
            session.answer(simulated_response(session.question, truth, rng, annotator), 2.0)
        return session

    return answer
