from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from tercet.gui.widgets import player, speaker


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


STEP_S = 0.01


class SoundCard:
    """Stands in for QAudioSink: starts late, runs at its own speed, and keeps what it is given."""

    def __init__(self, clock, channels):
        self.clock, self.channels, self.data, self.size = clock, channels, b"", 0
        self.starts_at, self.speed, self.unplugged = clock.now + 0.1, 0.95, False

    def setBufferSize(self, size):
        self.size = size

    def setVolume(self, volume):
        self.volume = volume

    def start(self):
        return self

    def state(self):
        return SimpleNamespace(name="StoppedState" if self.unplugged else "ActiveState")

    def processedUSecs(self):
        given_s = len(self.data) / (2 * self.channels * 48_000)
        return 1e6 * min(given_s, max(0, self.clock.now - self.starts_at) * self.speed)

    def bytesFree(self):
        return self.size - len(self.data) + int(self.processedUSecs() * 0.048) * 2 * self.channels

    def write(self, data):
        self.data += data

    def reset(self):
        pass

    def stop(self):
        self.unplugged = True


@pytest.fixture
def clock(monkeypatch):
    """Players run by a clock that moves a step at each look, so that load changes nothing."""
    clock = SimpleNamespace(now=0.0, cards=[], has_card=False)
    tick = player.Player._tick

    def step(self):
        for _, job in self._queue:
            job.exception()
        clock.now += STEP_S * self.playing
        tick(self)

    def open_sink(rate, channels):
        if not clock.has_card:
            return None
        clock.cards.append(SoundCard(clock, channels))
        return clock.cards[-1]

    monkeypatch.setattr(player, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(player, "TICK_MS", 0)
    monkeypatch.setattr(player.Player, "_tick", step)
    monkeypatch.setattr(speaker, "open_sink", open_sink)
    return clock
