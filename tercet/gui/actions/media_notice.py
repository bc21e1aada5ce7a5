"""Above every page: frames being sampled, or what stopped that."""

from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import choose_folder, error_in_words, tell
from tercet.gui.widgets.parts import PAGE_MARGIN, button, column, frame, row, set_role, text
from tercet.gui.widgets.progress import JobProgress, run_with_progress
from tercet.progress import Cancelled
from tercet.workflow.sources.table import missing_videos
from tercet.workflow.sources.video import MissingVideoError, relink


class MediaNotice(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.progress, self.words = JobProgress(), text()
        self._find = button("Find moved videos…", lambda: find_videos(document))
        self.resume = button("Go on sampling", document.prepare)
        close = button("Dismiss", self.hide, "link")
        self._outcome = frame(row(self.words, self._find, self.resume, close, grow=self.words))
        self._frame = frame(column(self.progress, self._outcome, margin=10), "notice")
        layout = column(self._frame)
        layout.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 0)
        self.setLayout(layout)
        self.hide()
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
            self.words.setText(
                "\n".join([*outcome[:4], "… see the Study page"] if outcome[4:] else outcome)
            )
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
        run_with_progress(
            window,
            "Looking for the videos",
            lambda progress: relink(store, [folder], progress),
            report,
        )
