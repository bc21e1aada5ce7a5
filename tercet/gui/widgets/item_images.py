"""What stands for an item on screen: its frame or, for sound, a sign or its waveform."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from tercet.gui.widgets.picture import small_image
from tercet.io.media.playback import WAVEFORM_RATE, PlaybackCopy
from tercet.study import Study
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import copy_of

_DARK, _LIGHT = QColor("#3a3a3a"), QColor("#d8d8d8")
_LOUDSPEAKER = ((-70, -25), (-40, -25), (0, -60), (0, 60), (-40, 25), (-70, 25))


def question_image(
    path: Path, study: Study, item: int, pixels: int = 4096, name: str = ""
) -> QImage:
    """The item as annotators see it. Sounds look alike, as a waveform would show their loudness."""
    shows = source_of(study.videos[study.items["video"][item]]).shows
    if shows and study.settings.channels != "sound":
        return small_image(frame_file(path, study, item), pixels)
    image = QImage(640, 360, QImage.Format.Format_RGB32)
    image.fill(_DARK)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(_LIGHT, 9, c=Qt.PenCapStyle.RoundCap))
        if name:  # large, since it is all that tells one sound from another
            font = painter.font()
            font.setPixelSize(min(200, 700 // len(name)))
            painter.setFont(font)
            painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, name)
            painter.translate(70, 60)
            painter.scale(0.55, 0.55)
        else:
            painter.translate(320, 180)
        for reach in (40, 72):
            painter.drawArc(-reach, -reach, 2 * reach, 2 * reach, -45 * 16, 90 * 16)
        painter.setBrush(_LIGHT)
        painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in _LOUDSPEAKER]))
    return image


def preview_image(path: Path, study: Study, item: int, pixels: int) -> QImage:
    """The item as the study's lead sees it: its frame or, for sound, its waveform."""
    video = int(study.items["video"][item])
    source = source_of(study.videos[video])
    if source.plays and not source.shows and (copy := copy_of(path, study, video)):
        return waveform(copy, source.played(study, item) or (0, 1), QSize(pixels, pixels * 9 // 16))
    return small_image(frame_file(path, study, item), pixels)


def waveform(
    copy: PlaybackCopy, seconds: tuple[float, float], size: QSize, cursor: bool = False
) -> QImage:
    edges = (np.linspace(*seconds, size.width() + 1) - copy.start_s) * WAVEFORM_RATE
    heights, middle = _highest(copy, np.floor(edges).astype(int)) / 255, size.height() / 2
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(_DARK)
    with QPainter(image) as painter:
        painter.setPen(_LIGHT)
        for x, reach in enumerate((0.95 * middle * heights).tolist()):
            painter.drawLine(QLineF(x, middle - reach, x, middle + reach))
        if cursor:
            painter.fillRect(size.width() // 2 - 1, 0, 2, size.height(), QColor("#ffb020"))
    return image


def _highest(copy: PlaybackCopy, edges: NDArray[np.int_]) -> NDArray[np.uint8]:
    """The waveform's peak between each two edges, and 0 outside the recording."""
    first, peaks = edges[0], np.zeros(edges[-1] - edges[0] + 1, np.uint8)
    found = copy.waveform(max(first, 0), len(peaks) + min(first, 0))
    peaks[max(-first, 0) :][: len(found)] = found
    return np.maximum.reduceat(peaks, edges[:-1] - first)
