"""Items as points in two dimensions, with as many of their pictures as there is room for."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QImageReader, QKeyEvent, QMouseEvent, QPainter

from tercet.arrays import Floats
from tercet.gui.plots.plot import Plot
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.theme import Colours
from tercet.progress import Progress
from tercet.study import Study
from tercet.workflow.results.places import place_in_words
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import has_pictures

HINT = (
    "Dots run from dark to light over time. Point at one, or use the arrow keys, to see it. "
    "Scroll or press + and − to zoom, drag to move, and press Home to see all."
)

_SMALL = QSize(52, 40)
_LARGE = QSize(208, 156)
_SPACING = 1.2  # between thumbnails' centres, in thumbnails
_MOST_DOTS = 3000
_MOST_KEPT = 400  # pictures in memory
_SHADES = 32
_HOVER_PX = 36  # how near the pointer must be to a dot
_ZOOMS = {Qt.Key.Key_Plus: 0.7, Qt.Key.Key_Equal: 0.7, Qt.Key.Key_Minus: 1 / 0.7}


class ThumbnailMap(Plot):
    """Dots run from dark to light in the items' order. Pointing at one enlarges its picture."""

    def __init__(self, fixed: Colours | None = None) -> None:
        super().__init__("Map of the frames", fixed)
        self.points = np.empty((0, 2))
        self.pictured: list[int] = []  # the items whose thumbnails are on show
        self.current: int | None = None
        self.pictures: dict[int, QImage] = {}
        self._source: tuple[Path, Study] | None = None
        self._loading: Job | None = None
        self._dots = pg.ScatterPlotItem(size=7, pen=None)
        self.addItem(self._dots)
        self.setAspectLocked()
        self.plotItem.hideAxis("left")
        self.plotItem.hideAxis("bottom")
        self.plotItem.setMouseEnabled(True, True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(HINT)
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self._pick_thumbnails)
        self.plotItem.vb.sigTransformChanged.connect(lambda _: self._settled.start())

    def show_map(self, study_path: Path, study: Study, points: Floats) -> None:
        """`points` has a row an item, NaN where it has no place. The first two columns show."""
        if self._source is None or self._source[0] != study_path:
            self.pictures = {}
        self._source, self.points, self.current = (study_path, study), points[:, :2], None
        self.pictured = []
        self.redraw()
        self.see_all()

    def see_all(self) -> None:
        self.plotItem.vb.setDefaultPadding(0.08)
        self.plotItem.vb.enableAutoRange()
        self._settled.start()

    def redraw(self) -> None:
        placed = self._placed()
        shown = placed[:: len(placed) // _MOST_DOTS + 1]
        # Not the very ends of the scale, which would vanish on white or on black.
        shades = pg.colormap.get("viridis").map(np.linspace(0.2, 0.9, _SHADES), "qcolor")
        brushes = np.array([pg.mkBrush(shade) for shade in shades])
        order = shown * _SHADES // max(len(self.points), 1)
        self._dots.setData(pos=self.points[shown], brush=list(brushes[order]) or None)

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for item, centre in zip(self.pictured, self._on_screen(self.pictured), strict=True):
            self._draw_picture(painter, item, self._box(item, centre, _SMALL), self.colours.surface)
        if self.current is None:
            return
        (centre,) = self._on_screen([self.current])
        # The large picture sits in the top corner away from the point, and so never covers it.
        width, line = _LARGE.width(), self.fontMetrics().height() + 6
        left = 8 if centre[0] > self.width() / 2 else self.width() - width - 8
        caption, box = QRectF(left, 8, width, line), self._box(self.current, centre, _LARGE)
        box.moveCenter(QPointF(left + width / 2, 8 + line + box.height() / 2))
        painter.fillRect(caption.united(box).adjusted(-1, 0, 1, 0), QColor(self.colours.accent))
        self._draw_picture(painter, self.current, box, self.colours.accent)
        for colour, thickness in ((self.colours.surface, 6), (self.colours.accent, 3)):
            painter.setPen(pg.mkPen(colour, width=thickness))
            painter.drawEllipse(QPointF(*centre), 8, 8)
        words = self.fontMetrics().elidedText(
            self.describe(self.current), Qt.TextElideMode.ElideMiddle, width - 8
        )
        painter.setPen(QColor(self.colours.on_accent))
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, words)

    def describe(self, item: int) -> str:
        assert self._source is not None
        return place_in_words(self._source[1], item)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.__dict__.get("_source") and len(placed := self._placed()):
            away = np.hypot(*(self._on_screen(placed) - event.position().toTuple()).T)
            near = away.min() < _HOVER_PX and not event.buttons()
            self._point_at(int(placed[away.argmin()]) if near else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, placed = Qt.Key(event.key()), self._placed()
        if key in _ZOOMS:
            about = None if self.current is None else QPointF(*self.points[self.current])
            self.plotItem.vb.scaleBy((_ZOOMS[key], _ZOOMS[key]), about)
        elif key == Qt.Key.Key_Home:
            self.see_all()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and len(placed):
            step = 1 if key == Qt.Key.Key_Right else -1
            place = 0 if self.current is None else np.searchsorted(placed, self.current) + step
            self._point_at(int(placed[place % len(placed)]))
        else:
            event.ignore()

    def _placed(self) -> Any:
        return np.flatnonzero(np.isfinite(self.points).all(axis=1))

    def _on_screen(self, items: Any) -> Floats:
        to_scene = self.plotItem.vb.childGroup.sceneTransform()
        scale, shift = (to_scene.m11(), to_scene.m22()), (to_scene.dx(), to_scene.dy())
        return self.points[np.asarray(items, int)] * scale + shift

    def _point_at(self, item: int | None) -> None:
        if item != self.current:
            self.current = item
            self._load_missing()
            self.viewport().update()

    def _pick_thumbnails(self) -> None:
        """Choose items in view whose pictures do not overlap, preferring those already on show."""
        cell = _SPACING * np.array(_SMALL.toTuple())
        items = np.append(self.pictured, np.random.default_rng(0).permutation(self._placed()))
        places = self._on_screen(items) / cell
        inside = ((places > 0.4) & (places < self.sceneRect().size().toTuple() / cell - 0.4)).all(1)
        items, places = items[inside].astype(int), places[inside]
        _, one_each = np.unique(np.floor(places * 2) @ [1, 1e4], return_index=True)
        kept: list[int] = []
        for index in np.sort(one_each):
            if (np.abs(places[kept] - places[index]).max(axis=1, initial=0) >= 1).all():
                kept.append(index)
        self.pictured = items[kept[: _MOST_KEPT - 1]].tolist()
        self._load_missing()
        self.viewport().update()

    def _load_missing(self) -> None:
        if self._loading or self._source is None or not has_pictures(self._source[1]):
            return
        path, study = self._source
        wanted = {item for item in (*self.pictured, self.current) if item is not None}
        if missing := wanted - set(self.pictures):
            if len(self.pictures) + len(missing) > _MOST_KEPT:
                self.pictures = {item: self.pictures[item] for item in wanted - missing}
            work = partial(_read, {item: frame_file(path, study, item) for item in missing})
            self._loading = Job(self, work, partial(self._loaded, self.pictures))

    def _loaded(self, cache: dict[int, QImage], loaded: dict[int, QImage]) -> None:
        cache.update(loaded)
        self._loading = None
        self._load_missing()
        self.viewport().update()

    def _box(self, item: int, centre: Floats, limit: QSize) -> QRectF:
        size = self.pictures.get(item, QImage()).size()
        box = QRectF()
        if not size.isEmpty():
            box.setSize(size.scaled(limit, Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(QPointF(*centre))
        return box

    def _draw_picture(self, painter: QPainter, item: int, box: QRectF, edge: str) -> None:
        if not box.isEmpty():
            painter.fillRect(box.adjusted(-1, -1, 1, 1), QColor(edge))
            painter.drawImage(box, self.pictures[item])


def _read(files: dict[int, Path], progress: Progress) -> dict[int, QImage]:
    pictures: dict[int, QImage] = {}
    for item, file in files.items():
        progress(len(pictures) / len(files))
        reader = QImageReader(str(file))
        reader.setScaledSize(reader.size().scaled(_LARGE, Qt.AspectRatioMode.KeepAspectRatio))
        pictures[item] = reader.read()  # a missing frame leaves just its dot
    return pictures
