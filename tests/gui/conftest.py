import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox


@pytest.fixture
def press(qtbot):
    """Sends keys, or text, to whatever has the focus, as a keyboard does."""

    def send(*keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            QApplication.processEvents()
            target = QApplication.focusWidget() or QApplication.activeWindow()
            if isinstance(key, str):
                qtbot.keyClicks(target, key)
            else:
                qtbot.keyClick(target, key, modifier)

    return send


@pytest.fixture
def pick(monkeypatch):
    """Says what the user picks in the platform's file choosers."""

    def set_choice(*paths):
        names = [str(path) for path in paths]
        first = names[0] if names else ""  # with no path, the user cancels
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (first, ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (first, ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: (names, ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: first)

    return set_choice


@pytest.fixture
def read_message(qtbot):
    """Waits for a message box, closes it, and returns its text."""

    def boxes():
        return [
            w
            for w in QApplication.topLevelWidgets()
            if isinstance(w, QMessageBox) and w.isVisible()
        ]

    def read():
        qtbot.waitUntil(lambda: bool(boxes()), timeout=60_000)
        (box,) = boxes()
        words = box.text()
        box.accept()
        return words

    return read


@pytest.fixture
def annotating(open_window, demo_path, press):
    """The Annotate page of the demo study, at its first question."""
    page = open_window(demo_path).workspace.show_page("Annotate")
    press("annotator 1", Qt.Key.Key_Return)
    return page
