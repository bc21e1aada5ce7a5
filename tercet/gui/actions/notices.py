"""Banners above every page: frames being sampled or what stopped that, and a slow fit."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.controls import button, set_role, text
from tercet.gui.widgets.dialogs import choose_folder, error_in_words, tell
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.layouts import PAGE_MARGIN, column, frame, row
from tercet.gui.widgets.progress import JobProgress, run_with_progress
from tercet.progress import Cancelled
from tercet.workflow.sources.table import missing_videos
from tercet.workflow.sources.video import MissingVideoError, relink

_POLL_MS = 500
_MOST_NOTES = 4
SLOW_FROM_ANSWERS = 50_000  # fewer fit in seconds, and a notice would only push the page about


class _Notice(QWidget):
    """Shows a job's progress while it runs, and afterwards some words and buttons."""

    def __init__(self, document: Document, *buttons: QWidget) -> None:
        super().__init__()
        self.document = document
        self.progress, self.words = JobProgress(), text()
        self._outcome = frame(row(self.words, *buttons, grow=self.words))
        self._frame = frame(column(self.progress, self._outcome, margin=10), "notice")
        layout = column(self._frame)
        layout.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 0)
        self.setLayout(layout)
        self.hide()


class FitNotice(_Notice):
    def __init__(self, document: Document) -> None:
        self.resume = button("Fit the label", document.refit)
        super().__init__(document, self.resume)
        self.words.setText("The fit is stopped, so there is no label to show.")
        self._watched: Job | None = None
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._poll)
        timer.start()

    def _poll(self) -> None:
        document = self.document
        job = document.first_fit if len(document.study.answers) >= SLOW_FROM_ANSWERS else None
        if job and job is not self._watched:
            self.progress.watch(job, "Fitting the label")
        self._watched = job
        self._outcome.setVisible(document.fit_cancelled)
        self.setVisible(bool(job) or document.fit_cancelled)


class MediaNotice(_Notice):
    def __init__(self, document: Document) -> None:
        self._find = button("Find moved videos…", lambda: find_videos(document))
        self.resume = button("Go on sampling", document.prepare)
        super().__init__(document, self._find, self.resume, button("Dismiss", self.hide, "link"))
        document.preparing.connect(self._watch)
        document.prepared.connect(self._report)

    def _watch(self) -> None:
        if job := self.document.preparation:
            set_role(self._frame, "notice")
            self._outcome.hide()
            clips = self.document.study.settings.clip_s
            self.progress.watch(job, "Preparing clips" if clips else "Sampling frames")
            self.show()

    def _report(self, outcome: list[str] | Exception) -> None:
        stopped, missing = isinstance(outcome, Exception), isinstance(outcome, MissingVideoError)
        if isinstance(outcome, Cancelled):
            self.words.setText(
                "Sampling is stopped. The study has only the frames that were ready."
            )
        elif isinstance(outcome, Exception):
            self.words.setText(error_in_words(outcome))
            set_role(self._frame, "problem")
        else:
            more = ["… see the Study page"] if len(outcome) > _MOST_NOTES else []
            self.words.setText("\n".join(outcome[:_MOST_NOTES] + more))
        self._find.setVisible(missing)
        self.resume.setVisible(stopped and not missing and not self.document.study.packed_for)
        self.progress.hide()
        self._outcome.show()
        self.setVisible(bool(self.words.text()))


def find_videos(document: Document) -> None:
    window, store = document.window, document.store

    def report(found: list[str]) -> None:
        missing = ", ".join(video.name for video in missing_videos(store.path, store.study))
        tell(window, f"Found {', '.join(found)}." + (missing and f"\nStill missing: {missing}."))
        document.media_moved()

    if folder := choose_folder(window, "Choose the folder that holds the videos now"):
        search = partial(relink, store, [folder])
        run_with_progress(window, "Looking for the videos", search, report)
