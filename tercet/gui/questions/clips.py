"""Questions about clips: played in turn, and answerable once all of them were seen."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QImage, QPainter, QPaintEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QPushButton

from tercet.gui.document import Document
from tercet.gui.questions.choices import ChoicesView, Tile
from tercet.gui.widgets.parts import button, row, text
from tercet.gui.widgets.picture import Picture
from tercet.gui.widgets.player import Player
from tercet.study import Choice, Question, Settings
from tercet.workflow.sitting.wording import Text
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import copy_of

PAUSE_MS = 200  # between clips, for the eyes to move
# The first set that has none of the four answer keys.
_REPLAY_KEYS = ("123", "QWE", "789", "IOP", "ZXC")
_BAR_HEIGHT = 4


def replay_keys(settings: Settings) -> str:
    taken = {settings.key_left, settings.key_right, settings.key_cant_tell, settings.key_undo}
    return next(keys for keys in _REPLAY_KEYS if {key.upper() for key in taken}.isdisjoint(keys))


class Clip(Picture):
    """The moving picture while it plays, and the item's own frame while it rests."""

    def __init__(self) -> None:
        super().__init__()
        self.player = Player(self)
        self.seen = True
        self._still = self._frame = QImage()
        self.player.frame_shown.connect(self._take_frame)
        self.player.playing_changed.connect(self._choose_image)

    def load(self, document: Document, item: int) -> bool:
        """Returns whether all that it needs is on disk."""
        path, study = document.path, document.study
        video = int(study.items["video"][item])
        self._still = self._frame = QImage(str(frame_file(path, study, item)))
        seconds = source_of(study.videos[video]).played(study, item)
        self.seen = seconds is None
        copy = None if self.seen else copy_of(path, study, video)
        if copy and seconds:
            self.player.cue(copy, *seconds)
        else:
            self.player.unload()
        self._choose_image()
        return not self._still.isNull() and (self.seen or copy is not None)

    def rest(self) -> None:
        """Stop, with the first frames decoded again so that a replay starts at once."""
        self.player.pause()
        self.player.rewind()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.player.playing:
            with QPainter(self) as painter:
                bar = self.rect().adjusted(0, self.height() - _BAR_HEIGHT, 0, 0)
                painter.fillRect(bar, Qt.GlobalColor.black)
                bar.setWidth(round(self.player.share_played * bar.width()))
                painter.fillRect(bar, Qt.GlobalColor.white)

    def _take_frame(self, image: QImage) -> None:
        self._frame = image
        self._choose_image()

    def _choose_image(self) -> None:
        self.set_image(self._frame if self.player.playing else self._still)


class ClipsView(ChoicesView):
    def __init__(self, document: Document) -> None:
        self.clips = [Clip() for _ in range(3)]
        super().__init__(document, self.clips)
        self.status = text(role="caption")
        self.status.setParent(self)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.lower()
        self._items: Sequence[int] = ()
        self._loaded = False
        self._next = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._next.timeout.connect(self._play_next)
        self._replays: list[tuple[QShortcut, QPushButton]] = []
        for clip, tile in zip(self.clips, self.tiles, strict=True):
            replay = partial(self.play, clip)
            key, control = QShortcut(self), button("", replay, "replay")
            key.setAutoRepeat(False)
            key.activated.connect(replay)
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            control.setAccessibleName(f"Play {tile.accessibleName()} again")
            control.setToolTip(document.words(Text.PLAY_AGAIN))
            tile.caption.setLayout(row(None, control))
            self._replays.append((key, control))
            clip.player.ended.connect(partial(self._ended, clip))
            clip.player.moved.connect(self._show_status)
            clip.player.failed.connect(self._failed)

    def show_question(self, question: Question) -> None:
        keys = replay_keys(self.document.study.settings)
        for (shortcut, control), key in zip(self._replays, keys, strict=True):
            shortcut.setKey(key)
            control.setText(f"►{key}")
        super().show_question(question)

    def show_items(self, tiles: Sequence[Tile], items: Sequence[int]) -> None:
        self._items = items
        self._load()

    def choose(self, choice: Choice) -> None:
        if self.ready:
            self._rest()  # a practice question stays on screen
        super().choose(choice)

    def play(self, clip: Clip) -> None:
        if self._loaded and clip in self._shown():
            self._rest()
            clip.player.play()

    def showEvent(self, event: QShowEvent) -> None:
        if self._items and not self._loaded:
            self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        """Silent on another page or during a break. The clips start again afterwards."""
        self._next.stop()
        self._loaded = False
        for clip in self.clips:
            clip.player.unload()

    def _shown(self) -> list[Clip]:
        return self.clips[-len(self._items) :]

    def _load(self) -> None:
        self._rest()
        self.ready = False
        if not self.isVisible():
            return
        shown = zip(self._shown(), self._items, strict=True)
        self._loaded = all(clip.load(self.document, item) for clip, item in shown)
        if not self._loaded:
            self._failed()
            return
        self.aspect = max(clip.image.width() / clip.image.height() for clip in self._shown())
        self._place_tiles()
        self._count_seen()
        self._play_next()

    def _failed(self) -> None:
        self._items, self.ready = (), False
        self.media_missing.emit()

    def _rest(self) -> None:
        self._next.stop()
        for clip in self.clips:
            clip.rest()

    def _play_next(self) -> None:
        if unseen := [clip for clip in self._shown() if not clip.seen]:
            self.play(unseen[0])

    def _ended(self, clip: Clip) -> None:
        clip.seen = True
        clip.rest()
        self._count_seen()
        self._next.start()

    def _count_seen(self) -> None:
        self.ready = all(clip.seen for clip in self._shown())
        self._show_status()

    def _show_status(self) -> None:
        keys = [shortcut.key().toString() for shortcut, _ in self._replays[-len(self._items) :]]
        watch = Text.WATCH_BOTH if len(keys) == 2 else Text.WATCH_ALL
        said = Text.ANSWER_NOW if self.ready else watch
        silent = any(clip.player.sound_missed for clip in self._shown())
        template = f"{said}\n\n{Text.NO_SOUND}" if silent else said
        self.status.setText(
            self.document.words(template, first=", ".join(keys[:-1]), last=keys[-1])
        )

    def _place_tiles(self) -> None:
        super()._place_tiles()
        for tile, (_, control) in zip(self.tiles, self._replays, strict=True):
            words = tile.fontMetrics().horizontalAdvance(self.tiles[0].accessibleName())
            roomy = tile.width() > words + 2.5 * control.sizeHint().width()
            side = Qt.AlignmentFlag.AlignHCenter if roomy else Qt.AlignmentFlag.AlignLeft
            tile.caption.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        # The corner beside the reference is free.
        free = (self.width() - self.tiles[0].width() * (not self.tiles[0].isHidden())) // 2
        self.status.setGeometry(14, 12, free - 24, self.height() // 2 - 24)
