"""Mending a mistake: taking things out of a study, and renaming, joining or excluding people."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QLineEdit

from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.controls import choices, text
from tercet.gui.widgets.dialogs import FormDialog, confirm, show_error, showing_errors, tell
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Cancelled, Progress
from tercet.study import Study
from tercet.words import counted
from tercet.workflow.setup.people import namesake, with_exclusion, with_name
from tercet.workflow.setup.removal import (
    BACKED_UP,
    Removal,
    annotator_removal,
    construct_removal,
    import_removal,
    video_removal,
)


def remove_video(document: Document, video: int) -> None:
    _remove(document, lambda study: video_removal(study, video), "Remove")


def erase_video(document: Document, video: int) -> None:
    _remove(document, lambda study: video_removal(study, video, erase=True), "Erase")


def delete_construct(document: Document) -> None:
    _remove(document, lambda study: construct_removal(study, document.construct), "Delete")


def delete_annotator(document: Document, person: int) -> None:
    _remove(document, lambda study: annotator_removal(study, person), "Delete")


def undo_import(document: Document) -> None:
    study = document.study
    if not study.imports:
        tell(document.window, "The study has no import to take back.")
        return
    batches = study.real_answers["batch"]
    files = choices(
        (
            index,
            f"{each.name}: {counted(int((batches == each.batch).sum()), 'answer')}, "
            f"imported {datetime.fromtimestamp(each.added_at):%Y-%m-%d %H:%M}",
        )
        for index, each in reversed(list(enumerate(study.imports)))
    )

    def undo() -> None:
        chosen = study.imports[files.currentData()]
        _carry_out(document, lambda now: import_removal(now, chosen))

    about = text("Its answers leave the study. You can import the file again.", "muted")
    field = form(("File", files))
    FormDialog(document.window, "Undo an import", "Undo it", undo, field, about).open()


def rename_annotator(document: Document, person: int) -> None:
    old = document.study.annotators[person].name
    name = QLineEdit(old)
    name.selectAll()

    def rename() -> None:
        if (other := namesake(document.study, person, name.text())) is not None:
            question = (
                f'Are "{old}" and "{document.study.annotators[other].name}" one person? Their '
                f"answers cannot be told apart afterwards. {BACKED_UP}"
            )
            if not confirm(dialog, question, "Join them"):
                raise Cancelled
        document.save(lambda study: with_name(study, person, name.text(), join=True))

    about = text(
        "If one person answered under two names, give the other name to join them.", "muted"
    )
    dialog: FormDialog = FormDialog(
        document.window, "Rename the annotator", "Rename", rename, form(("Name", name)), about
    )
    dialog.open()


def toggle_exclusion(document: Document, person: int) -> None:
    study, construct = document.study, document.construct
    excluding = not study.excluded(construct)[person]
    if len(study.constructs) == 1:
        document.apply(lambda now: with_exclusion(now, person, excluding))
        return
    only = (construct, f"Only {study.constructs[construct].name}")
    scope = choices([(None, "All constructs"), only])
    verb, preposition = ("Exclude", "From") if excluding else ("Include", "In")

    def save() -> None:
        document.save(lambda now: with_exclusion(now, person, excluding, scope.currentData()))

    title = f"{verb} {study.annotators[person].name}"
    FormDialog(document.window, title, verb, save, form((preposition, scope))).open()


def _remove(document: Document, removal: Callable[[Study], Removal], action: str) -> None:
    if is_sampling(document):
        return
    with showing_errors(document.window):
        if confirm(document.window, removal(document.study).question, action):
            _carry_out(document, removal)


def _carry_out(document: Document, removal: Callable[[Study], Removal]) -> None:
    def ended(outcome: Study | Exception) -> None:
        document.reload()
        if isinstance(outcome, Exception):
            show_error(document.window, outcome)

    def remove(_: Progress) -> Study:
        return store.update(lambda study: removal(study).study)

    store = document.store
    run_with_progress(document.window, "Taking it out of the study", remove, ended, ended)
