"""The picture at the cursor: from the playback copy if there is one, else the cached frames."""

import time
from functools import partial

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFrame

from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import error_in_words
from tercet.gui.widgets.item_images import waveform
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.parts import column, frame, text
from tercet.gui.widgets.picture import Picture
from tercet.gui.widgets.player import Player
from tercet.gui.widgets.progress import JobProgress
from tercet.io.media.playback import PlaybackCopy
from tercet.progress import Cancelled
from tercet.workflow.results.places import item_at, places
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import MissingVideoError, copy_of, ensure_copy

_SLIDES_MS = 40
_WAVEFORM_S, _SMALLEST_STEP_S = 20, 0.03


class Screen(QFrame):
    moved = Signal()
    playing_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setProperty("role", "stage")
        self.setAccessibleName("Video")
        self.video, self.place = 0, 0.0  # see `review.places`
        self.item = 0  # the nearest one
        self.picture, self.player = Picture(), Player(self)
        self.note, self.progress = text(role="caption", centred=True), JobProgress()
        self._making = frame(column(self.progress, margin=8), "notice")
        self._job: Job | None = None
        self._given_up: dict[int, str] = {}  # why a video has only its frames to show
        self._slides = QTimer(self, interval=_SLIDES_MS)
        self._slide_item: int | None = None
        self._slide_at = 0.0
        self.setLayout(column(self.picture, self.note, self._making, margin=6, grow=self.picture))
        self.setMinimumHeight(140)
        self.note.hide()
        self._making.hide()
        self._slides.timeout.connect(self._next_slide)
        self.player.frame_shown.connect(self.picture.set_image)
        self.player.moved.connect(self._played_to)
        self.player.playing_changed.connect(self.playing_changed)
        self.player.failed.connect(self._give_up)
        document.preparing.connect(self._given_up.clear)  # a moved video may have been found

    @property
    def playing(self) -> bool:
        return self.player.playing or self._slides.isActive()

    @property
    def can_play(self) -> bool:
        source = self.document.study.videos[self.video]
        return source_of(source).plays or (source.ordered and source_of(source).has_pictures)

    def go_to(self, video: int, place: float) -> None:
        was_playing, same_video = self.playing, video == self.video
        self.video = video
        self._move(place)
        timed = self.document.study.videos[video].ordered  # or else the place is an item's number
        if same_video and self.player.copy:
            self.player.seek(self.place * timed)
            return
        self._slide_item = None
        if copy := self._copy():
            self._slides.stop()
            self.player.cue(copy)
            self.player.seek(self.place * timed)
            self._show_waveform()
            self._say("")
        else:
            self.player.unload()
            self._show_slide()
        if was_playing:
            self._play()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.can_play:
            at = places(self.document.study, self.video)
            self.go_to(self.video, at[0] if self.place >= at[-1] else self.place)
            self._play()
            self._make_copy()

    def pause(self) -> None:
        self._slides.stop()
        self.player.pause()
        self.playing_changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()
        self.player.unload()

    def _copy(self) -> PlaybackCopy | None:
        document = self.document
        return (
            None
            if self.video in self._given_up
            else copy_of(document.path, document.study, self.video)
        )

    def _play(self) -> None:
        if self.player.copy:
            self.player.play()
        elif self.can_play:
            self._slide_at = time.monotonic()
            self._slides.start()
            self.playing_changed.emit()
        else:
            self.pause()

    def _move(self, place: float) -> None:
        self.place, self.item = place, item_at(self.document.study, self.video, place)
        self._show_waveform()
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_waveform()

    def _show_waveform(self) -> None:
        if (copy := self.player.copy) and not copy.has_picture:
            seconds = self.place - _WAVEFORM_S / 2, self.place + _WAVEFORM_S / 2
            self.picture.set_image(
                waveform(copy, seconds, self.picture.size().expandedTo(QSize(2, 2)), True)
            )

    def _played_to(self, time_s: float) -> None:
        # Sound alone moves on far more often than a screen can show.
        if abs(time_s - self.place) > _SMALLEST_STEP_S or (
            self.player.copy and self.player.copy.has_picture
        ):
            self._move(time_s)
        self._say("This computer has no audio output." if self.player.sound_missed else "")

    def _next_slide(self) -> None:
        now, last = time.monotonic(), places(self.document.study, self.video)[-1]
        self._move(min(self.place + now - self._slide_at, last))
        self._slide_at = now
        self._show_slide()
        if self.place >= last:
            self.pause()

    def _show_slide(self) -> None:
        if self._slide_item != self.item:
            self._slide_item, document = self.item, self.document
            if self.picture.show_file(frame_file(document.path, document.study, self.item)):
                self._say(self._given_up.get(self.video, ""))
            else:
                self._say("There is no picture of this item.")

    def _say(self, words: str) -> None:
        self.note.setText(words)
        self.note.setVisible(bool(words))

    def _make_copy(self) -> None:
        """In the background, while the frames play as slides."""
        path, study, video = self.document.path, self.document.study, self.video
        wanted = source_of(study.videos[video]).plays and video not in self._given_up
        if self.player.copy or not wanted or (self._job and self._job.running):
            return

        def finish(outcome: object) -> None:
            self._making.hide()
            if isinstance(outcome, Cancelled):
                self._given_up[video] = "Showing the sampled frames only."
            elif isinstance(outcome, MissingVideoError):
                self._given_up[video] = "The video was not found: showing its sampled frames."
            elif isinstance(outcome, Exception):
                self._given_up[video] = error_in_words(outcome)
            if self.isVisible():
                self.go_to(self.video, self.place)
                if self.playing:
                    self._make_copy()

        job = self._job = Job(self, partial(ensure_copy, path, study, video), finish, finish)
        self.destroyed.connect(lambda: job.cancel())
        self.progress.watch(job, "Preparing smooth playback with sound")
        self._making.show()

    def _give_up(self, cause: str) -> None:
        self._given_up[self.video] = cause
        self.go_to(self.video, self.place)
