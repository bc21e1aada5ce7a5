"""A job's progress and time left, with a way to cancel it."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.jobs import Job, Work
from tercet.gui.widgets.parts import button, column, progress_bar, row, text
from tercet.words import duration_in_words


class JobProgress(QWidget):
    """Shows itself while the job that it watches runs."""

    def __init__(self) -> None:
        super().__init__()
        self._job: Job | None = None
        self._title, self._left = text(role="strong"), text(role="muted", wrap=False)
        self._bar = progress_bar("Progress")
        self.cancel_button = button("Cancel", self.cancel)
        details = column(row(self._title, self._left, grow=self._title), self._bar, spacing=6)
        self.setLayout(row(details, self.cancel_button, spacing=16, grow=details))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self.hide()

    def watch(self, job: Job, title: str) -> None:
        self._job = job
        self._title.setText(title)
        self.cancel_button.setEnabled(True)
        self._timer.start()
        self._refresh()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self.cancel_button.setEnabled(False)

    def _refresh(self) -> None:
        job = self._job
        self.setVisible(bool(job and job.running))
        if not job or not job.running:
            self._timer.stop()
            return
        known, seconds = not math.isnan(job.done_share), job.seconds_left()
        self._bar.setMaximum(1000 if known else 0)
        self._bar.setValue(round(1000 * job.done_share) if known else 0)
        self._left.setText("" if seconds is None else f"About {duration_in_words(seconds)} left")


class ProgressDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tercet")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.progress = JobProgress()
        self.setLayout(column(self.progress, margin=20))

    def reject(self) -> None:
        """Escape cancels the job. The dialog stays until the job has really stopped."""
        self.progress.cancel()


def run_with_progress(
    parent: QWidget,
    title: str,
    work: Work,
    on_done: Callable[[Any], object] | None = None,
    on_failed: Callable[[Exception], object] | None = None,
    engine: bool = False,
) -> Job:
    """A Job behind a dialog that blocks the window's input until it ends. Returns at once."""
    dialog = ProgressDialog(parent)

    def finish(handler: Callable[[Any], object] | None, outcome: Any) -> None:
        dialog.accept()
        if handler:
            handler(outcome)

    failed = on_failed or (lambda error: show_error(parent, error))
    job = Job(
        dialog,
        work,
        lambda result: finish(on_done, result),
        lambda error: finish(failed, error),
        engine,
    )
    dialog.progress.watch(job, title)
    dialog.open()
    return job
