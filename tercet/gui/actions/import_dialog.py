"""Importing answers, with a preview before anything is saved, and merging packs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit

from tercet.errors import UnsettledError
from tercet.gui.actions.columns_dialog import ask_columns, read_asking
from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.controls import Table, button, text
from tercet.gui.widgets.dialogs import (
    FormDialog,
    choose_file,
    choose_files,
    confirm,
    error_in_words,
    show_error,
    tell,
)
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.layouts import form, row
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile
from tercet.io.formats.returned import is_returned
from tercet.study import UNNAMED, Study
from tercet.words import counted
from tercet.workflow.exchange import importing
from tercet.workflow.exchange.answer_identity import AlikeRowsError
from tercet.workflow.exchange.import_preview import Preview, preview
from tercet.workflow.exchange.importing import FileReport, ImportOptions, add_files, construct_in
from tercet.workflow.exchange.merging import WouldLoseError, merge
from tercet.workflow.exchange.numbering import Numbering, UnclearItemsError

ANSWER_FILES = "Answers (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.json *.jrzip *.zip)"
_WAYS = {
    "Work it out": Numbering(),
    "Numbers, counted from 0": Numbering(count_from=0),
    "Numbers, counted from 1": Numbering(count_from=1),
    "Names": Numbering(by_name=True),
    "Seconds in the video": Numbering(times=True),
}
_MOST_LINES = 16
_LISTED = "Pictures listed in a frames.csv…"
_REPEATS = {
    "auto": "Ask, unless the file settles it",
    "skip": "Leave out: they are the same answers",
    "keep": "Keep: they were given again",
}


def import_answers(document: Document, paths: Sequence[Path] = ()) -> None:
    """Import what came back from browsers at once, and ask how to read any other files."""
    window = document.window
    if is_sampling(document):
        return
    paths = paths or choose_files(window, "Import answers", ANSWER_FILES)
    returned = [path for path in paths if is_returned(path)]
    tables = [path for path in paths if path not in returned]

    def go_on(reports: Sequence[FileReport] = ()) -> None:
        if reports:
            document.reload()
            tell(window, _returns_in_words(reports))
        if tables:
            read_asking(window, tables, lambda files: ImportDialog(document, files).open())

    if returned:
        work = partial(importing.import_answers, document.store, returned, ImportOptions())
        run_with_progress(window, "Importing the answers", work, go_on)
    else:
        go_on()


def _returns_in_words(reports: Sequence[FileReport]) -> str:
    lines = [line for report in reports for line in report.lines()]
    if len(lines) >= _MOST_LINES:
        lines = [line for line in lines if "Left out" in line][:_MOST_LINES]
    added = counted(sum(report.n_added for report in reports), "answer")
    return "\n".join([f"Imported {added}. The Annotators page shows who finished.", "", *lines])


class ImportDialog(FormDialog):
    def __init__(self, document: Document, files: Sequence[AnswerFile]) -> None:
        self._document, self._files, study = document, files, document.study
        self._frames: Path | None = None
        self._job: Job | None = None
        self.construct, self.items, self.video, self.repeats = (QComboBox() for _ in range(4))
        self.construct.addItems([construct.name for construct in study.constructs])
        self.construct.setCurrentIndex(_first_construct(study, files, document.construct))
        self.items.addItems([*_WAYS, _LISTED])
        self.video.addItems(["All videos, one after another", *(v.name for v in study.videos)])
        self.repeats.addItems(list(_REPEATS.values()))
        self.annotator = QLineEdit(placeholderText=UNNAMED)
        nameless = any(file.answers.annotators is None for file in files)
        offered = (
            ("Answers about", self.construct, len(study.constructs) > 1),
            ("Items in the file", self.items, True),
            ("Items are from", self.video, len(study.videos) > 1),
            ("Answered by", self.annotator, nameless),
            ("Rows like earlier answers", self.repeats, len(study.answers) > 0 or len(files) > 1),
        )
        fields = form(*((title, field) for title, field, applies in offered if applies))
        self.summary = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.summary.setAccessibleName("What will be imported")
        self.examples = Table("The first answers", ("Annotator", "Answer"))
        self._examples_title = text("The first answers, as the study will have them", "strong")
        super().__init__(
            document.window,
            "Import answers",
            "Import",
            self._import,
            fields,
            row(button("Choose the columns…", self._choose_columns, "link"), None),
            self.summary,
            self._examples_title,
            self.examples,
        )
        self.resize(720, 580)
        self.items.activated.connect(self._choose_items)
        for box in (self.construct, self.video, self.repeats):
            box.activated.connect(self._refresh)
        self.annotator.textEdited.connect(self._refresh)
        self._refresh()

    def options(self) -> ImportOptions:
        way = _WAYS.get(self.items.currentText(), Numbering(frames=self._frames))
        video = self.video.currentText() if self.video.currentIndex() else None
        return ImportOptions(
            self.construct.currentText(),
            replace(way, video=video),
            self.annotator.text().strip() or None,
            list(_REPEATS)[self.repeats.currentIndex()],
        )

    def _choose_columns(self) -> None:
        document, paths = self._document, [file.path for file in self._files]
        self.reject()
        ask_columns(
            document.window, paths, lambda files: ImportDialog(document, files).open(), paths[0]
        )

    def _choose_items(self) -> None:
        if self.items.currentText() == _LISTED:
            self._frames = choose_file(self, "Choose the list of frames", "Frame lists (*.csv)")
            if self._frames is None:
                self.items.setCurrentIndex(0)
        self._refresh()

    def _refresh(self) -> None:
        self.action.setEnabled(False)
        if self._job and self._job.running:
            return  # it starts again when it ends, if the options have changed
        study, files, options = self._document.study, self._files, self.options()

        def ended(outcome: Preview | Exception) -> None:
            if options != self.options():
                self._refresh()
            elif isinstance(outcome, Exception):
                self._show_problem(outcome)
            else:
                self._show(outcome)

        if self._job is None:
            self.summary.setPlainText("Looking at the answers…")
        self._job = Job(self, lambda done: preview(study, files, options, done), ended, ended)

    def _show(self, found: Preview) -> None:
        self.problem.hide()
        self._fill("\n\n".join("\n".join(file.lines()) for file in found.reports), found.examples)
        n_added = sum(report.n_added for report in found.reports)
        self.action.setText(f"Import {counted(n_added, 'answer')}" if n_added else "Import")
        self.action.setEnabled(found.changes_study)

    def _show_problem(self, error: Exception) -> None:
        if isinstance(error, UnclearItemsError):
            self.problem.say(f"{error.doubt} Say at the top what its items are.")
            self.items.setFocus()
        elif isinstance(error, AlikeRowsError):
            self.problem.say(f"{error.doubt} Choose at the top.")
            self.repeats.setFocus()
        elif isinstance(error, UnsettledError):
            self.problem.say(f"{error.question} Choose at the top.")
            self.video.setFocus()
        else:
            self.problem.say(error_in_words(error))
        self.action.setText("Import")
        read = (
            f"{file.path.name} ({file.format}): {counted(file.n_rows, 'row')}."
            for file in self._files
        )
        self._fill("\n".join(read), [])

    def _fill(self, summary: str, examples: Sequence[Sequence[str]]) -> None:
        self.summary.setPlainText(summary)
        self.examples.fill(examples)
        self._examples_title.setVisible(bool(examples))
        self.examples.setVisible(bool(examples))

    def _import(self) -> None:
        document, files, options = self._document, self._files, self.options()
        construct = self.construct.currentIndex()

        def imported(reports: list[FileReport]) -> None:
            document.construct = construct
            document.reload()
            added = counted(sum(report.n_added for report in reports), "answer")
            tell(document.window, f"Imported {added}. The Review page shows the label.")

        add = partial(add_files, document.store, files, options)
        run_with_progress(document.window, "Importing the answers", add, imported)


def _first_construct(study: Study, files: Sequence[AnswerFile], current: int) -> int:
    """The construct that a crowd batch says it asked about, or else the one on show."""
    names = [construct.name for construct in study.constructs]
    asked = construct_in(study, files[0].answers)
    return names.index(asked) if asked in names else current


_PACK_FILES = "Packs, and answers from a browser (*.h5 *.hdf5 *.txt *.jrzip *.zip)"


def merge_copies(document: Document, paths: Sequence[Path] = ()) -> None:
    store, window, agreed = document.store, document.window, set[Path]()

    def start() -> None:
        run_with_progress(
            window, "Merging", lambda done: merge(store, files, done, agreed), ended, ended
        )

    def ended(outcome: list[str] | Exception) -> None:
        if isinstance(outcome, WouldLoseError):
            if confirm(window, str(outcome), "Merge and delete"):
                agreed.add(outcome.file)
                start()
            return
        document.reload()
        document.prepare_if_needed()
        if isinstance(outcome, Exception):
            show_error(window, outcome)
        else:
            tell(window, "\n".join(outcome))

    if is_sampling(document):
        return
    if files := paths or choose_files(window, "Merge packs", _PACK_FILES):
        if all(map(is_returned, files)):
            import_answers(document, files)
        else:
            start()
