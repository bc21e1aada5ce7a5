from types import SimpleNamespace

import pytest

from tercet.gui import player, speaker

STEP_S = 0.01


class SoundCard:
    """Stands in for QAudioSink: starts late, runs at its own speed, and keeps what it is given."""

    def __init__(self, clock, channels):
        self.clock, self.channels, self.data, self.size = clock, channels, b"", 0
        self.starts_at, self.speed, self.unplugged = clock.now + 0.1, 0.95, False

    def setBufferSize(self, size):
        self.size = size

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
