"""Above every page: a fit that takes long enough to want progress, and a way to cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.parts import PAGE_MARGIN, button, column, frame, row, text
from tercet.gui.widgets.progress import JobProgress

_LOOK_MS = 500
SLOW_FROM_ANSWERS = 50_000  # fewer fit in seconds, and a notice would only push the page about


class FitNotice(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.progress = document, JobProgress()
        self._watched: Job | None = None
        self.resume = button("Fit the label", document.refit)
        words = text("The fit is stopped, so there is no label to show.")
        self._stopped = frame(row(words, self.resume, grow=words))
        layout = column(frame(column(self.progress, self._stopped, margin=10), "notice"))
        layout.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 0)
        self.setLayout(layout)
        self.hide()
        timer = QTimer(self, interval=_LOOK_MS)
        timer.timeout.connect(self._look)
        timer.start()

    def _look(self) -> None:
        document = self.document
        job = document.first_fit if len(document.study.answers) >= SLOW_FROM_ANSWERS else None
        if job and job is not self._watched:
            self.progress.watch(job, "Fitting the label")
        self._watched = job
        self._stopped.setVisible(document.fit_cancelled)
        self.setVisible(bool(job) or document.fit_cancelled)
