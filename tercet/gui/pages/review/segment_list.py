"""A study's segments as a list that can be sorted and played."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from tercet.arrays import Floats, Ints
from tercet.gui.plots.timeline import Timeline
from tercet.gui.widgets.controls import tooltip
from tercet.study import speaker_names
from tercet.words import clock, shown

type Index = QModelIndex | QPersistentModelIndex

_HEADINGS = ("Value", "Start", "Speaker", "Text")
VALUE, START, SPEAKER, TEXT = range(4)
_WIDEST_SPEAKER = 220  # pixels
_ROOT = QModelIndex()


class _Segments(QAbstractTableModel):
    """Makes a cell's text only when it is shown, since a study may have 100,000 segments."""

    def __init__(self) -> None:
        super().__init__()
        self.items = np.empty(0, np.int64)  # of each row
        self.timeline: Timeline | None = None
        self.values: Floats = np.empty(0)
        self.speakers: list[str] = []  # of each video

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_heading and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        words = self._cell(int(self.items[index.row()]), index.column())
        return words if role == Qt.ItemDataRole.DisplayRole else words and tooltip(words)

    def _cell(self, item: int, column: int) -> str:
        assert self.timeline is not None
        study = self.timeline.study
        if column == VALUE:
            return shown(self.values[item], "{:.2f}").replace("-", "−")
        if column == START:
            return clock(study.items["start_s"][item], tenths=True)
        if column == SPEAKER:
            return self.speakers[study.items["video"][item]]
        return study.item_names[item] if study.item_names else ""

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Equal cells stay in order of time, and segments with no value come last."""
        if (timeline := self.timeline) is None:
            return
        items = np.sort(self.items)
        keys: Floats | Ints
        if column in (VALUE, START):
            keys = (self.values if column == VALUE else timeline.x)[items]
        elif column == SPEAKER:
            keys = _ranks(self.speakers)[timeline.study.items["video"][items]]
        else:
            keys = _ranks(timeline.study.item_names or [""] * len(timeline.x))[items]
        sign = 1 if order == Qt.SortOrder.AscendingOrder else -1
        self.beginResetModel()
        self.items = items[np.lexsort([timeline.x[items], sign * keys])]
        self.endResetModel()


def _ranks(texts: Sequence[str]) -> Ints:
    """Each text's place in the alphabet, which is the same for equal texts."""
    ranks = {text: rank for rank, text in enumerate(sorted(set(texts), key=str.casefold))}
    return np.array([ranks[text] for text in texts], np.int64)


class SegmentList(QTableView):
    played = Signal(int)  # an item

    def __init__(self) -> None:
        super().__init__()
        self.segments = _Segments()
        self.setModel(self.segments)
        self.setAccessibleName("Segments")
        self.setAccessibleDescription("Enter or Space plays the selected segment.")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setSortIndicator(START, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        for column, letters in ((VALUE, 10), (START, 12)):
            self.setColumnWidth(column, letters * self.fontMetrics().averageCharWidth())
        self.clicked.connect(self._play)

    def show_items(self, timeline: Timeline, values: Floats, among: range) -> None:
        """`values` may stop short of the newest items."""
        study, model, header = timeline.study, self.segments, self.horizontalHeader()
        more = np.full(max(study.n_items - len(values), 0), np.nan)
        one_recording = len(timeline.groups) == 1
        names = speaker_names(study.videos) if one_recording else [v.name for v in study.videos]
        if names != model.speakers:
            widest = max(map(self.fontMetrics().horizontalAdvance, [*names, _HEADINGS[SPEAKER]]))
            self.setColumnWidth(SPEAKER, min(widest + 32, _WIDEST_SPEAKER))
        scrolled = self.verticalScrollBar().value()
        model.timeline, model.values, model.speakers = timeline, np.append(values, more), names
        model.items = np.arange(among.start, among.stop)
        model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.verticalScrollBar().setValue(scrolled)
        self.setColumnHidden(START, not timeline.timed)
        self.setColumnHidden(SPEAKER, not timeline.timed or len(study.videos) == 1)
        self.setColumnHidden(TEXT, not study.item_names)

    def select(self, item: int) -> None:
        row = self.currentIndex().row()
        is_selected = row >= 0 and self.segments.items[row] == item
        if not is_selected and len(rows := np.flatnonzero(self.segments.items == item)):
            self.setCurrentIndex(self.segments.index(int(rows[0]), VALUE))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._play(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _play(self, index: QModelIndex) -> None:
        if index.isValid():
            self.played.emit(int(self.segments.items[index.row()]))
