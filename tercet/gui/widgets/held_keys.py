"""Keeps a held key from firing a shortcut again where Qt does not notice that it is held."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QGuiApplication, QKeyEvent, QWindow


class HeldKeys(QObject):
    """X11 sends a held key as a release and a press at one instant. Qt tells them from real ones
    only if both have arrived when it reads the first, which a busy computer does not ensure."""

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
