"""Plays a range of a playback copy: frames decoded ahead on a thread, timed by the sound."""

import math
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from tercet.errors import TercetError
from tercet.gui.widgets.picture import as_image
from tercet.gui.widgets.speaker import Speaker
from tercet.io.media.playback import PlaybackCopy
from tercet.io.media.playback_reader import FrameReader

TICK_MS = 4
FRAMES_AHEAD = 6
SOUND_SLIP_S = 0.015  # the clock follows the sound when they are further apart
SOUND_START_S = 0.3  # how long the picture waits for a slow audio device
OUT_OF_TURN = -1  # in the queue: a frame to show as soon as it is ready


class Player(QObject):
    """`cue` a range, then `play`. Connect `frame_shown` to whatever draws the picture."""

    frame_shown = Signal(QImage)
    moved = Signal(float)  # the time of that frame, while playing
    playing_changed = Signal(bool)
    ended = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.copy: PlaybackCopy | None = None
        self.playing = False
        self.sound_missed = False  # the video has sound, but this computer could not play it
        self._first = self._last = self._current = self._next = 0  # frames
        self._queue: deque[tuple[int, Future[QImage]]] = deque()
        self._reader = FrameReader()
        self._thread = ThreadPoolExecutor(1, "player")
        self._speaker: Speaker | None = None
        self._started_at: float | None = None  # on the computer's clock
        self._started_from_s = self._heard_s = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def cue(self, copy: PlaybackCopy, start_s: float = 0.0, end_s: float = math.inf) -> None:
        """Stop, and show the first frame of a range."""
        self.pause()
        self._clear_queue()
        self.copy = copy
        self._first, self._last = copy.frames_of(start_s, end_s)
        self._go_to(self._first)

    def seek(self, time_s: float) -> None:
        """Go to a time in the range, playing or not as before."""
        if self.copy is not None:
            # Showing the frame that is being decoded keeps the picture moving during a drag.
            under_way = [(OUT_OF_TURN, job) for _, job in self._queue if job.running()]
            self._clear_queue()
            self._queue.extend(under_way)
            self._go_to(min(max(self.copy.frame_at(time_s), self._first), self._last))

    def play(self) -> None:
        """Go on from here, or from the start if the range was played to its end."""
        if self.copy is None or self.playing:
            return
        if self._current == self._last:
            self.rewind()
        self.playing = True
        self._timer.start()
        self.playing_changed.emit(True)

    def rewind(self) -> None:
        if self.copy is not None and self._current != self._first:
            self._clear_queue()
            self._go_to(self._first)

    def pause(self) -> None:
        self._stop_clock()
        if self.playing:
            self.playing = False
            self.playing_changed.emit(False)

    def unload(self) -> None:
        """Stop, and let go of the files and the thread. `cue` starts afresh."""
        self.pause()
        self._timer.stop()
        self._clear_queue()
        self.copy = None
        self._thread.submit(self._reader.close)
        self._thread.shutdown(wait=False)
        # A pool has no thread until it gets work.
        self._reader, self._thread = FrameReader(), ThreadPoolExecutor(1, "player")

    @property
    def share_played(self) -> float:
        return (self._current - self._first) / max(1, self._last - self._first)

    def _go_to(self, frame: int) -> None:
        self._stop_clock()
        self._current = self._next = frame
        self._decode_ahead()
        self._timer.start()

    def _clear_queue(self) -> None:
        while self._queue:
            self._queue.pop()[1].cancel()

    def _stop_clock(self) -> None:
        if self._speaker is not None:
            self._speaker.stop()
        self._speaker = self._started_at = None

    def _decode_ahead(self) -> None:
        assert self.copy is not None
        while len(self._queue) < FRAMES_AHEAD and self._next <= self._last:
            job = self._thread.submit(_decode, self._reader, self.copy, self._next)
            self._queue.append((self._next, job))
            self._next += 1

    def _tick(self) -> None:
        assert self.copy is not None
        try:
            self._advance(self.copy)
        except TercetError as error:
            self.unload()
            self.failed.emit(str(error))

    def _advance(self, copy: PlaybackCopy) -> None:
        if self._started_at is None:
            self._show_up_to(copy, self._current)
            if self._queue and self._queue[0][0] <= self._current:
                return  # the clock starts only once the first frame is on screen
            if self.playing:
                self._start_clock(copy)
            else:
                self._timer.stop()
            return
        now_s = self._clock_s()
        due = min(copy.frame_at(now_s), self._last)
        self._next = max(self._next, due)  # a slow computer drops frames and keeps time
        self._show_up_to(copy, due)
        if self.playing and self._current == self._last and now_s >= copy.time_of(self._last + 1):
            self.pause()
            self.ended.emit()

    def _show_up_to(self, copy: PlaybackCopy, due: int) -> None:
        image = None
        while self._queue and self._queue[0][0] <= due and self._queue[0][1].done():
            frame, job = self._queue.popleft()
            image, self._current = job.result(), max(frame, self._current)
        self._decode_ahead()
        if image is not None:
            if copy.has_picture:
                self.frame_shown.emit(image)
            if self._started_at is not None:
                self.moved.emit(copy.time_of(self._current))

    def _start_clock(self, copy: PlaybackCopy) -> None:
        self._started_from_s, self._heard_s = copy.time_of(self._current), 0.0
        if copy.has_sound:
            self._speaker = Speaker(copy, self._started_from_s, copy.time_of(self._last + 1))
            self._speaker.feed()
        self.sound_missed = self._speaker is not None and not self._speaker.audible
        self._started_at = time.perf_counter()

    def _clock_s(self) -> float:
        """The time in the video, by the computer's smooth clock, kept to the audio device's."""
        assert self._started_at is not None
        heard_s = self._speaker.feed() if self._speaker else None
        elapsed_s = time.perf_counter() - self._started_at
        if heard_s == 0 and elapsed_s < SOUND_START_S:
            elapsed_s = 0.0
        elif heard_s and heard_s != self._heard_s:
            self._heard_s = heard_s
            if abs(heard_s - elapsed_s) > SOUND_SLIP_S:
                self._started_at += elapsed_s - heard_s
                elapsed_s = heard_s
        return self._started_from_s + elapsed_s


def _decode(reader: FrameReader, copy: PlaybackCopy, frame: int) -> QImage:
    return as_image(reader.read(copy, frame)) if copy.has_picture else QImage()
