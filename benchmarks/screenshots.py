"""Takes the manual's screenshots, of a study with generated videos and simulated annotators.

xvfb-run python -m benchmarks.screenshots [FOLDER] [Light | Dark]
"""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtWidgets import QApplication, QTabWidget

from tercet.engine.results.method import Method
from tercet.engine.simulation.annotators import (
    DISTANCE_DEPENDENT,
    GUESSER,
    STANDARD,
    make_signal,
    views_of,
)
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.pages.simulate_page import SimulatePage
from tercet.gui.shell.window import MainWindow
from tercet.gui.widgets.application import application, tune_interpreter
from tercet.gui.widgets.jobs import running_jobs
from tercet.gui.widgets.theme import apply_theme
from tercet.io.media.demo_video import write_demo_video
from tercet.io.study.store import StudyStore
from tercet.study import Construct
from tercet.workflow.evaluation.demo import DISCOVERY_DEMO, run_demo, simulate_session
from tercet.workflow.setup.create import with_construct
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.session import Session

PEOPLE = (STANDARD, DISTANCE_DEPENDENT, STANDARD, GUESSER, STANDARD)
INSTRUCTIONS = "Sit an arm's length from the screen, and keep the room's light as it is."


def settle() -> None:
    end = time.monotonic() + 0.8
    while running_jobs() or time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.005)
    for _ in range(5):  # the last job's result is laid out in the events that follow it
        QApplication.processEvents()


def follow_the_guide(window: MainWindow, folder: Path, out: Path) -> None:
    def shoot(name: str, widget=window) -> None:
        settle()
        widget.grab().save(str(out / f"{name}.png"))

    brightness, size = make_signal("smooth", 90, seed=3), make_signal("cuts", 90, seed=6)
    videos = [folder / f"session {k}.mp4" for k in (1, 2, 3)]
    for video, *signals in zip(videos, np.split(brightness, 3), np.split(size, 3), strict=True):
        write_demo_video(video, *signals)
    window.open_videos(videos)
    settle()
    page = window.new_study_page
    fields = page.construct_form
    for field, words in ((fields.name, "brightness"), (fields.low, "dim"), (fields.high, "bright")):
        field.setText(words)
    page.annotators.setValue(len(PEOPLE))
    page.file.setText("lab.h5")
    shoot("new-study")
    page.create_button.click()
    settle()

    document = window.document
    document.save(lambda study: with_construct(study, Construct("size", "small", "large")))
    settings = replace(document.study.settings, instructions=INSTRUCTIONS, quota=150)
    document.save(lambda study: replace(study, settings=settings))
    for construct, truth in enumerate((brightness, size)):
        views = views_of(truth, len(PEOPLE), 0.7, np.random.default_rng(construct))
        for number, (annotator, view) in enumerate(zip(PEOPLE, views, strict=True), start=1):
            session = Session(document.store, construct, f"simulated {number}")
            simulate_session(session, view, 130, annotator, refit_every=10)
    document.reload()
    page = window.workspace.show_page("Annotate")
    page.name_form.name.setText("simulated 1")
    page.name_form.start_button.click()
    shoot("annotate")
    for title in ("Review", "Study", "Annotators"):
        window.workspace.show_page(title)
        shoot(title.lower())

    page = window.workspace.show_page("Methods")
    for action in (page.compare_button, page.try_button):
        action.click()
        settle()
    shoot("methods")
    page = simulate_page(window)
    page.form.questions.setCurrentText("Both")
    page.form.methods[Method("ste")].setChecked(True)
    page.form.repeats.setValue(4)
    page.run_button.click()
    settle()
    shoot("simulate")
    page.back_button.click()

    edit_settings(document)
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QTabWidget).setCurrentIndex(2)
    shoot("settings", dialog)
    dialog.reject()
    begin_in_annotator_mode(window, "simulated 1")
    shoot("annotator-mode")


def follow_the_sorting_guide(window: MainWindow, folder: Path, out: Path) -> None:
    run_demo(folder / "sorting", demo=DISCOVERY_DEMO)
    store = StudyStore(folder / "sorting" / "demo.h5")
    plain = {"practice": 0, "sort_sentinel_share": 0.0, "sort_sampling": "random"}
    store.update(lambda study: with_settings(study, **plain))
    window.open_store(store)
    window.workspace.show_page("Explore")
    settle()
    window.grab().save(str(out / "explore.png"))

    view = begin_in_annotator_mode(window, "simulated 1").panel.view
    for size in DISCOVERY_DEMO.signals["size"][list(view.question.items[:11])]:
        view.board.move_chosen(min(int(5 * size), 4))
    settle()
    window.grab().save(str(out / "sorting.png"))


def simulate_page(window: MainWindow) -> SimulatePage:
    window.simulate()
    return window.findChild(SimulatePage)


def begin_in_annotator_mode(window: MainWindow, name: str) -> AnnotatorMode:
    window.start_annotator_mode()
    window.showNormal()
    window.resize(1280, 720)
    mode = window.findChild(AnnotatorMode)
    mode.name_form.name.setText(name)
    mode.name_form.start_button.click()
    mode.interlude.buttons[0].click()
    return mode


def main(out: str = "docs/images", appearance: str = "Light") -> None:
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        tune_interpreter(application())
        apply_theme(application(), appearance)
        for follow in (follow_the_guide, follow_the_sorting_guide):
            window = MainWindow()
            window.resize(1280, 720)
            window.show()
            follow(window, Path(folder), Path(out))
            window.close()
            settle()


if __name__ == "__main__":
    main(*sys.argv[1:])
