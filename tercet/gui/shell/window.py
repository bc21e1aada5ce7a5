"""The main window, with its menus and with files dropped on it, and how it is run."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent

from tercet.gui.actions.import_dialog import merge_copies
from tercet.gui.shell.base_window import BaseWindow
from tercet.gui.shell.menus import Menus
from tercet.gui.shell.other_sources import open_answers, open_images
from tercet.gui.widgets.application import application, tune_interpreter
from tercet.gui.widgets.dialogs import show_error, tell
from tercet.gui.widgets.jobs import running_jobs
from tercet.io.formats.cells import TABLE_SUFFIXES
from tercet.io.formats.returned import ARCHIVES, is_returned
from tercet.io.study.file import looks_like_a_study
from tercet.workflow.exchange.merging import is_copy_of
from tercet.workflow.sources.table import sources_in


class MainWindow(BaseWindow):
    def __init__(self, rng: np.random.Generator | None = None) -> None:
        super().__init__(rng)
        self._menus = Menus(self)
        self.setAcceptDrops(True)

    def open_paths(self, paths: Sequence[Path]) -> None:
        paths, document = sources_in(paths), self.document
        # A study file alone is opened, even if it is a pack of the open study.
        several = len(paths) > 1 or paths[0].is_dir()
        if document and several and any(is_copy_of(document.store, path) for path in paths):
            merge_copies(document, paths)
        elif looks_like_a_study(paths[0]) and not any(map(is_returned, paths[1:])):
            self.open_study(paths[0])
        elif all(path.is_dir() for path in paths):
            open_images(self, paths)
        elif any(map(looks_like_a_study, paths)) and any(map(is_returned, paths)):
            tell(self, "To merge these files, open their study and drop them there.")
        elif paths[0].suffix.lower() in (*TABLE_SUFFIXES, *ARCHIVES):
            open_answers(self, paths)
        else:
            self.open_videos(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls) and self.menuBar().isEnabled():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls()])


_TIME_TO_TIDY_S = 1.0  # for a cancelled job to remove what it had half written


def run(path: Path | None = None, demo: bool = False, sorts: bool = False) -> None:
    """Show the window, on a file or a demo if one is given, until the user quits."""
    app = application()
    tune_interpreter(app)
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
