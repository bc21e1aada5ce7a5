"""A job's progress and time left, with a way to cancel it."""

import math
import time
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QWidget

from tercet.gui.widgets.application import application
from tercet.gui.widgets.controls import button, progress_bar, text
from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.jobs import Handler, Job, Work
from tercet.gui.widgets.layouts import column, row
from tercet.words import duration_in_words

_QUICK_MS = 300
_TO_APPEAR_S = 0.5
_INPUT = {
    *(QEvent.Type.KeyPress, QEvent.Type.Shortcut, QEvent.Type.Wheel, QEvent.Type.Drop),
    *(QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick),
}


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


class _InputBlocker(QObject):
    """Drops the user's input to the whole application, until it is released."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application().installEventFilter(self)

    def release(self) -> None:
        application().removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        by_user = event.spontaneous() or event.type() == QEvent.Type.Shortcut
        # Qt reports any closing as the user's, and the dialog that began the job must close.
        closing = event.type() == QEvent.Type.Close and isinstance(watched, QMainWindow)
        blocked = by_user and (closing or event.type() in _INPUT)
        if blocked:
            event.ignore()
        return blocked


class ProgressDialog(QDialog):
    """Shows itself only for a job that takes a while, but blocks input from the start.

    On X11, Qt is left with no active window, and so takes no keys, when a modal dialog closes
    before the window manager has shown it.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tercet")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.progress = JobProgress()
        self.setLayout(column(self.progress, margin=20))
        self._opened_at = -math.inf
        self._delay = QTimer(self, singleShot=True, interval=_QUICK_MS)
        self._delay.timeout.connect(self._appear)
        self._delay.start()
        self._blocker = _InputBlocker(self)

    def finish(self) -> None:
        self._delay.stop()
        self._blocker.release()
        while not self.isActiveWindow() and time.monotonic() < self._opened_at + _TO_APPEAR_S:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            time.sleep(0.002)
        self.accept()

    def _appear(self) -> None:
        self._blocker.release()
        self._opened_at = time.monotonic()
        self.open()

    def reject(self) -> None:
        """Escape cancels the job. The dialog stays until the job has really stopped."""
        self.progress.cancel()


def run_with_progress(
    parent: QWidget,
    title: str,
    work: Work,
    on_done: Handler | None = None,
    on_failed: Handler | None = None,
    engine: bool = False,
) -> Job:
    """A Job behind a dialog that blocks the window's input until it ends. Returns at once."""
    dialog = ProgressDialog(parent)

    def finish(handler: Handler | None, outcome: Any) -> None:
        dialog.finish()
        if handler:
            handler(outcome)

    failed = on_failed or partial(show_error, parent)
    job = Job(dialog, work, partial(finish, on_done), partial(finish, failed), engine)
    dialog.progress.watch(job, title)
    return job
