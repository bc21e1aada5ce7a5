"""Showing the window until the user quits."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QTimer

from tercet.gui.shell.window import MainWindow
from tercet.gui.widgets.application import application, share_the_interpreter
from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.jobs import running_jobs

_TIME_TO_TIDY_S = 1.0  # for a cancelled job to remove what it had half written


def run(path: Path | None = None, demo: bool = False, sorts: bool = False) -> None:
    """Show the window, on a file or a demo if one is given, until the user quits."""
    app = application()
    share_the_interpreter(app)
    sys.excepthook = lambda _, error, __: (
        app.closeAllWindows() if isinstance(error, KeyboardInterrupt) else show_error(None, error)
    )
    window = MainWindow()
    window.show()
    if demo:
        QTimer.singleShot(0, lambda: window.open_demo(sorts))
    elif path:
        QTimer.singleShot(0, lambda: window.open_paths([path]))
    QTimer.singleShot(200, window.warm_up)
    app.exec()
    if not all(job.wait(_TIME_TO_TIDY_S) for job in running_jobs()):
        # The study is saved and closed. A compiler cannot be interrupted, so do not wait for it.
        os._exit(0)
