"""Starting and ending the Qt application."""

import gc
import os
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tercet.gui.held_keys import HeldKeys
from tercet.gui.preferences import preference
from tercet.gui.theme import app_icon, apply_theme
from tercet.version import __version__

_TIME_TO_TIDY_S = 1.0  # for a cancelled job to remove what it had half written


def application(headless: bool = False) -> QApplication:
    """The one QApplication. A headless one draws figures and needs no screen."""
    app = QApplication.instance()
    if isinstance(app, QApplication):
        return app
    # Elsewhere there always is a screen, and Qt's offscreen platform would have no fonts.
    offscreen = headless and sys.platform == "linux"
    app = QApplication(["tercet", *(("-platform", "offscreen") if offscreen else ())])
    set_up(app)
    return app


def set_up(app: QApplication) -> None:
    app.setApplicationName("Tercet")
    app.setApplicationVersion(__version__)
    app.setWindowIcon(app_icon())
    app.setStyle("Fusion")
    font = app.font()
    font.setPointSizeF(max(font.pointSizeF(), 10))
    app.setFont(font)

    def follow_appearance() -> None:
        apply_theme(app, preference("appearance", "System"))

    HeldKeys(app)
    follow_appearance()
    app.styleHints().colorSchemeChanged.connect(follow_appearance)


def share_the_interpreter(app: QApplication) -> None:
    """Keep background work from stalling or crashing the window."""
    # The window gives up Python's lock at each Qt or HDF5 call, then waits this long for it.
    sys.setswitchinterval(0.0002)
    # Left alone, the collector runs on any thread, and freeing a widget on a worker's crashes Qt.
    gc.disable()

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > 2000:
            gc.collect(2 if old >= 30 else 1 if middle >= 5 else 0)
            if young > 20_000:
                gc.freeze()  # a library was loaded; it stays, and need not be looked at again

    timer = QTimer(app, interval=200)
    timer.timeout.connect(collect)
    timer.start()


def run(path: Path | None = None, demo: bool = False, sorts: bool = False) -> None:
    """Show the window until the user quits."""
    from tercet.gui.dialogs import show_error
    from tercet.gui.jobs import running_jobs
    from tercet.gui.window import MainWindow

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
