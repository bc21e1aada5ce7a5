"""The Qt application, set up once."""

import gc
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tercet.gui.widgets.held_keys import HeldKeys
from tercet.gui.widgets.preferences import preference
from tercet.gui.widgets.theme import app_icon, apply_theme
from tercet.version import __version__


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
    # Windows waits in whole milliseconds, and would spin for anything less.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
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
