"""The picture at the cursor: from the playback copy if there is one, else the cached frames."""

import time
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFrame

from tercet.gui.document import Document
from tercet.gui.widgets.controls import Note
from tercet.gui.widgets.dialogs import error_in_words
from tercet.gui.widgets.item_images import waveform
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.layouts import column, frame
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
        self.video, self.place = 0, 0.0  # seconds, or an item's number where there is no order
        self.item = 0  # the nearest one
        self._chosen: int | None = None  # of segments that overlap, the one that was asked for
        self._plays_one = False  # the player is cued to that segment alone
        self.picture, self.player = Picture(), Player(self)
        self.note, self.progress = Note("caption"), JobProgress()
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._making = frame(column(self.progress, margin=8), "notice")
        self._job: Job | None = None
        self._unplayable: dict[int, str] = {}  # why a video has only its frames to show
        self._slides = QTimer(self, interval=_SLIDES_MS)
        self._slide_item: int | None = None
        self._slide_at = 0.0
        self.setLayout(column(self.picture, self.note, self._making, margin=6, grow=self.picture))
        self.setMinimumHeight(140)
        self._making.hide()
        self._slides.timeout.connect(self._next_slide)
        self.player.frame_shown.connect(self.picture.set_image)
        self.player.moved.connect(self._played_to)
        self.player.playing_changed.connect(self.playing_changed)
        self.player.failed.connect(self._fall_back_to_slides)
        document.preparing.connect(self._unplayable.clear)  # a moved video may have been found

    @property
    def playing(self) -> bool:
        return self.player.playing or self._slides.isActive()

    @property
    def can_play(self) -> bool:
        source = self.document.study.videos[self.video]
        return source_of(source).plays or (source.ordered and source_of(source).has_pictures)

    def go_to(self, video: int, place: float, item: int | None = None) -> None:
        was_playing, same_video = self.playing, video == self.video and not self._plays_one
        self.video, self._chosen, self._plays_one = video, item, False
        self._move(place)
        time_s = self.place if self.document.study.videos[video].ordered else 0.0
        if same_video and self.player.copy:
            self.player.seek(time_s)
            return
        self._slide_item = None
        if copy := self._copy():
            self._slides.stop()
            self.player.cue(copy)
            self.player.seek(time_s)
            self._show_waveform()
            self.note.say("")
        else:
            self.player.unload()
            self._show_slide()
        if was_playing:
            self._play()

    def go_to_item(self, item: int) -> None:
        study = self.document.study
        video = int(study.items["video"][item])
        self.go_to(video, places(study, video)[item - study.items_of(video).start], item)

    def play_segment(self, item: int) -> None:
        """Play it from its start to its end, as annotators get it."""
        self.pause()
        self.go_to_item(item)
        if copy := self.player.copy:
            self.player.cue(copy, *self.document.study.items[item][["start_s", "end_s"]].item())
            self._plays_one = True
        self._play()
        self._make_copy()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.can_play:
            at, source = (
                places(self.document.study, self.video),
                self.document.study.videos[self.video],
            )
            last = (
                source.end_s - 2 * _SMALLEST_STEP_S
                if source.segments and source.ordered
                else at[-1]
            )
            self.go_to(self.video, at[0] if self.place >= last else self.place, self._chosen)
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
        if self.video in self._unplayable:
            return None
        return copy_of(self.document.path, self.document.study, self.video)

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
        study, chosen = self.document.study, self._chosen
        self.place, self.item = place, item_at(study, self.video, place)
        if chosen is not None and study.videos[self.video].segments:
            start_s, end_s = study.items[chosen][["start_s", "end_s"]].item()
            self.item = chosen if self._plays_one or start_s <= place < end_s else self.item
        self._show_waveform()
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_waveform()

    def _show_waveform(self) -> None:
        if (copy := self.player.copy) and not copy.has_picture:
            seconds = self.place - _WAVEFORM_S / 2, self.place + _WAVEFORM_S / 2
            size = self.picture.size().expandedTo(QSize(2, 2))
            self.picture.set_image(waveform(copy, seconds, size, cursor=True))

    def _played_to(self, time_s: float) -> None:
        # Sound alone moves on far more often than a screen can show.
        has_picture = self.player.copy and self.player.copy.has_picture
        if has_picture or abs(time_s - self.place) > _SMALLEST_STEP_S:
            self._move(time_s)
        self.note.say("This computer has no audio output." if self.player.sound_missed else "")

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
                self.note.say(self._unplayable.get(self.video, ""))
            else:
                self.note.say("There is no picture of this item.")

    def _make_copy(self) -> None:
        """Make the playback copy in the background, while the frames play as slides."""
        path, study, video = self.document.path, self.document.study, self.video
        wanted = source_of(study.videos[video]).plays and video not in self._unplayable
        if self.player.copy or not wanted or (self._job and self._job.running):
            return

        def finish(outcome: object) -> None:
            self._making.hide()
            if isinstance(outcome, Cancelled):
                self._unplayable[video] = "Showing the sampled frames only."
            elif isinstance(outcome, MissingVideoError):
                self._unplayable[video] = "The video was not found: showing its sampled frames."
            elif isinstance(outcome, Exception):
                self._unplayable[video] = error_in_words(outcome)
            if self.isVisible():
                self.go_to(self.video, self.place)
                if self.playing:
                    self._make_copy()

        job = self._job = Job(self, partial(ensure_copy, path, study, video), finish, finish)
        self.destroyed.connect(lambda: job.cancel())
        self.progress.watch(job, "Preparing smooth playback with sound")
        self._making.show()

    def _fall_back_to_slides(self, cause: str) -> None:
        self._unplayable[self.video] = cause
        self.go_to(self.video, self.place)
