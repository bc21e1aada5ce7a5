"""One item on screen: a still, or a clip that rests on its still."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent

from tercet.gui.document import Document
from tercet.gui.widgets.item_images import question_image
from tercet.gui.widgets.picture import Picture
from tercet.gui.widgets.player import Player
from tercet.workflow.sitting.wording import text_shown
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import as_played

_BAR_HEIGHT = 6


class Clip(Picture):
    """The moving picture while it plays, and the item's own frame while it rests."""

    def __init__(self) -> None:
        super().__init__()
        self.player = Player(self)
        self.seen, self.plays, self.is_sound = True, False, False
        self.text = ""
        self._still = self._frame = QImage()
        self.player.frame_shown.connect(self._take_frame)
        self.player.playing_changed.connect(self._choose_image)

    def load(self, document: Document, item: int, name: str = "") -> bool:
        """Returns whether all that it needs is on disk. A sound shows its `name`."""
        path, study = document.path, document.study
        video = int(study.items["video"][item])
        self._still = self._frame = question_image(path, study, item, name=name)
        source = source_of(study.videos[video])
        seconds = source.played(study, item) if study.settings.clip_s else None
        self.is_sound = not source.shows or study.settings.channels == "sound"
        self.text = text_shown(study, item)
        self.seen = seconds is None
        self.plays = not self.seen
        copy = None if self.seen else as_played(path, study, video)
        if copy and seconds:
            self.player.cue(copy, *seconds)
        elif self.player.copy:
            self.player.unload()
        self._choose_image()
        return not self._still.isNull() and (self.seen or copy is not None)

    @property
    def was_perceived(self) -> bool:
        """Whether a clip that has played reached the person. Sound that was not heard did not."""
        copy = self.player.copy
        return bool(copy and (copy.has_picture or not self.player.sound_missed))

    def rest(self) -> None:
        """Stop, with the first frames decoded again so that a replay starts at once."""
        self.player.pause()
        self.player.rewind()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self.text:
                room = self.rect().adjusted(6, 0, -6, -_BAR_HEIGHT - 2)
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                flags |= Qt.TextFlag.TextWordWrap
                painter.fillRect(painter.boundingRect(room, flags, self.text), QColor(0, 0, 0, 160))
                painter.setPen(Qt.GlobalColor.white)
                painter.drawText(room, flags, self.text)
            if self.player.playing or (self.is_sound and self.plays):
                bar = self.rect().adjusted(0, self.height() - _BAR_HEIGHT, 0, 0)
                painter.fillRect(bar, Qt.GlobalColor.black)
                played = self.player.share_played if self.player.playing else self.seen
                bar.setWidth(round(played * bar.width()))
                painter.fillRect(bar, Qt.GlobalColor.white)

    def _take_frame(self, image: QImage) -> None:
        self._frame = image
        self._choose_image()

    def _choose_image(self) -> None:
        self.set_image(self._frame if self.player.playing else self._still)
