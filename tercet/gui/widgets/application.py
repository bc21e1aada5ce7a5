"""The Qt application, with the settings that apply to the whole process."""

import gc
import sys

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication

from tercet.gui.widgets.preferences import preference
from tercet.gui.widgets.theme import app_icon, apply_theme
from tercet.version import __version__


class HeldKeys(QObject):
    """Keeps a held key from firing a shortcut again.

    X11 sends a held key as a release and a press at one instant. Qt tells them from real ones
    only if both have arrived when it reads the first, which a busy computer does not ensure.
    """

    def __init__(self, app: QGuiApplication) -> None:
        super().__init__(app)
        self._released = (0, 0)  # the key, and when, in the display server's milliseconds
        app.focusWindowChanged.connect(self._watch)

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not event.timestamp():
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released = event.key(), event.timestamp()
        elif event.type() == QEvent.Type.ShortcutOverride:
            key, released_at = self._released
            if event.key() == key and 0 <= event.timestamp() - released_at <= 1:
                event.accept()  # as a plain key press it still reaches text fields and lists
                return True
        return False


def application(headless: bool = False) -> QApplication:
    """The one QApplication. A headless one draws figures and needs no screen."""
    app = QApplication.instance()
    if isinstance(app, QApplication):
        return app
    # Other systems always have a screen, and there Qt's offscreen platform has no fonts.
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


def tune_interpreter(app: QApplication) -> None:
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
