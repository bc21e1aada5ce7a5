"""What a lead does to a whole study, from the Study page or the menu."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.plots.figures import Drawing, report_plots
from tercet.gui.widgets.construct_form import ConstructForm, TaskTimes
from tercet.gui.widgets.controls import check_box, text
from tercet.gui.widgets.dialogs import (
    VIDEO_FILES,
    FormDialog,
    choose_files,
    choose_folder,
    choose_target,
    clarify,
    reveal,
    tell,
)
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.parts_editor import Media, PartsEditor
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Cancelled, Progress
from tercet.study import Study
from tercet.workflow.exchange.frames import write_frames
from tercet.workflow.lab.findings import Findings, examine_all
from tercet.workflow.lab.packs import make_pack, pack_folder
from tercet.workflow.lab.report import check_report_name, write_report
from tercet.workflow.results.effort import answers_to_expect, seconds_for
from tercet.workflow.setup.adding import with_videos
from tercet.workflow.setup.create import (
    checked_name,
    unused_path,
    with_construct,
    with_task,
    with_wording,
)
from tercet.workflow.setup.people import with_codes
from tercet.workflow.sources.part import Part, media_of
from tercet.workflow.sources.preparing import prepare


def is_sampling(document: Document) -> bool:
    """Say so if frames are being sampled. Jobs that need or renumber all items must wait."""
    if document.is_preparing:
        tell(document.window, "Frames are still being sampled. Try again when that has finished.")
    return document.is_preparing


def add_videos(document: Document) -> None:
    def added(_: Study) -> None:
        document.reload()
        document.prepare()

    def add(parts: list[Part]) -> None:
        def work(progress: Progress) -> Study:
            return store.update(lambda study: with_videos(study, store.path, parts, progress))

        def failed(error: Exception) -> None:
            clarify(window, error, lambda _, fps: add([replace(part, fps=fps) for part in parts]))

        run_with_progress(window, "Adding the videos", work, added, failed)

    def ask(media: Media) -> None:
        editor = PartsEditor(list(map(Part, videos)), media)
        dialog = FormDialog(window, "Add videos", "Add", lambda: add(editor.parts), editor)
        dialog.resize(600, 600)
        dialog.open()

    store, window = document.store, document.window
    if not is_sampling(document) and (videos := choose_files(window, "Add videos", VIDEO_FILES)):
        run_with_progress(window, "Looking at the videos", partial(media_of, videos), ask)


def add_construct(document: Document) -> None:
    fields = ConstructForm()

    def add() -> None:
        document.save(lambda study: with_construct(study, fields.construct()))
        document.choose_construct(len(document.study.constructs) - 1)

    FormDialog(document.window, "Add a construct", "Add", add, fields).open()


def edit_construct(document: Document) -> None:
    index, fields = document.construct, ConstructForm()
    construct = document.study.constructs[index]
    fields.show_construct(construct)
    instructions = QPlainTextEdit(construct.instructions, tabChangesFocus=True)
    instructions.setAccessibleName("Instructions for this construct")
    instructions.setPlaceholderText("Instructions for this construct: what to look at.")

    def change(study: Study) -> Study:
        typed, words = fields.construct(), instructions.toPlainText()
        study = with_wording(
            study, index, name=typed.name, low=typed.low, high=typed.high, instructions=words
        )
        return with_task(study, index, fields.task.currentData())

    kept = text("The answers so far are kept, and go on counting.", "muted")
    plans = TaskTimes(fields.task)
    plans.show_times(partial(seconds_for, answers_to_expect(document.study), document.study))
    content = fields, plans, instructions, kept
    save = partial(document.save, change)
    FormDialog(document.window, "Edit the construct", "Save", save, *content).open()


def pack(document: Document) -> None:
    store, window, name = document.store, document.window, QLineEdit()

    def packed(file: Path) -> None:
        document.reload()
        tell(
            window,
            f"Copy the folder {file.parent} to the other computer, and open {file.name} there. "
            "When it comes back, merge it into this study.",
        )

    def start() -> None:
        person = checked_name(name.text(), "annotator")
        states = (videos.item(at).checkState() for at in range(videos.count()))
        chosen = [at for at, state in enumerate(states) if state == Qt.CheckState.Checked]
        if not chosen:
            raise InputError("Tick at least one video.")
        parent = choose_folder(window, "Where should the pack go?")
        if parent is None:
            raise Cancelled
        folder = pack_folder(store.path, person, parent)
        make = partial(make_pack, store, person, folder, videos=chosen)
        run_with_progress(window, "Making the pack", make, packed)

    if not is_sampling(document):
        about = "A folder with all that one person needs to answer on another computer."
        videos = QListWidget()
        for video in document.study.videos:
            QListWidgetItem(video.name, videos).setCheckState(Qt.CheckState.Checked)
        fields = form(("Annotator's name", name), ("Videos", videos))
        fields.setRowVisible(videos, videos.count() > 1)
        FormDialog(
            window, "Make a pack", "Choose a place…", start, text(about, "muted"), fields
        ).open()


def save_frames(document: Document) -> None:
    store, window = document.store, document.window

    def write(progress: Progress) -> None:
        prepare(store, progress)
        write_frames(store.path, store.study, target, progress)

    if not is_sampling(document) and (folder := choose_folder(window, "Save the frames in")):
        target = unused_path(folder / f"{store.path.stem}-frames", "")
        done = f"The frames and frames.csv are in {target}."
        run_with_progress(window, "Saving the frames", write, lambda _: tell(window, done))


def report(document: Document) -> None:
    window, codes = document.window, check_box("Replace annotators' names by codes", True)

    def start() -> None:
        suggestion = document.file_beside("-report.html")
        path = choose_target(window, "Save the report", suggestion, "Web page (*.html)")
        if path is None:
            raise Cancelled
        check_report_name(path, replace=True)  # the chooser has asked
        study = with_codes(document.study) if codes.isChecked() else document.study
        plots: list[dict[str, Drawing]] = []

        def write(findings: list[Findings]) -> None:
            if len(plots) < len(findings):  # one at a time, so that the window goes on
                plots.append(report_plots(study, findings[len(plots)]))
                QTimer.singleShot(1, window, lambda: write(findings))
                return
            save = partial(write_report, path, study, findings, plots, replace=True)
            run_with_progress(window, "Saving the report", lambda _: save(), lambda _: reveal(path))

        fit = partial(examine_all, study)
        run_with_progress(window, "Fitting the labels", fit, write, engine=True)

    about = "One web page with the plots, the annotators, the reliability and a methods paragraph."
    FormDialog(window, "Write a report", "Save as…", start, text(about, "muted"), codes).open()
