"""The video above its label, with one cursor for both."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter

from tercet.arrays import Floats
from tercet.gui.document import Document, DocumentView
from tercet.gui.pages.review.plot import ZOOM_STEP, ReviewPlot
from tercet.gui.pages.review.screen import Screen
from tercet.gui.pages.review.segment_list import SegmentList
from tercet.gui.pages.review.side import SidePanel
from tercet.gui.pages.review.thumbnails import HoverCard, Strip, value_in_words
from tercet.gui.plots.timeline import Timeline
from tercet.gui.widgets.controls import button, choices, text
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, column, frame, row, stack
from tercet.gui.widgets.speaker import Volume
from tercet.workflow.label import Label
from tercet.workflow.results.places import focus_of, place_in_words, places
from tercet.workflow.results.review import by_title
from tercet.workflow.sources.table import has_frames, source_of


class ReviewPage(DocumentView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, document.changed, document.label_changed, document.prepared)
        self.label: Label | None = None  # kept on show while the next one is being fitted
        self.stage, self.plot, self.strip = Screen(document), ReviewPlot(), Strip(document)
        self.side = SidePanel(document, self.plot)
        self.play_button = button("Play", self.stage.toggle, "primary")
        self.play_button.setMinimumWidth(80)
        self.play_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.position, self.value = text(role="strong", wrap=False), text(role="muted", wrap=False)
        for line in (self.position, self.value):  # a long name must not widen the window
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.volume = Volume()
        readout = column(self.position, self.value, spacing=0)
        self.videos = choices(name="Video", letters=14)
        zooms = (
            ("−", "Zoom out", lambda: self.plot.zoom(1 / ZOOM_STEP)),
            ("+", "Zoom in", lambda: self.plot.zoom(ZOOM_STEP)),
            ("Fit", "Zoom to fit", self._fit_view),
        )
        controls = row(self.play_button, readout, self.volume, self.videos, grow=readout)
        for sign, name, action in zooms:
            made = button(sign, action)
            made.setAccessibleName(name)
            made.setToolTip(name)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the plot
            controls.addWidget(made)
        self.no_label = text(role="muted", centred=True)
        self.no_label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plot.setLayout(column(self.no_label, margin=40))
        self.plot.setMinimumHeight(130)
        chart = column(controls, self.plot, self.strip, spacing=4, margin=10, grow=self.plot)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self.segments = SegmentList()
        self._listing = frame(column(self.segments, margin=6), "card")
        self._top = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._top.addWidget(self.stage)
        self._top.addWidget(self._listing)
        self._top.setSizes([4000, 6000])
        halves.addWidget(self._top)
        halves.addWidget(frame(chart, "card"))
        halves.setSizes([4200, 5800])
        self._full = frame(row(halves, self.side, spacing=12, margin=PAGE_MARGIN, grow=halves))
        self._empty = Message("No frames yet", "They appear here as the video is sampled.")
        self._stack = stack(self._empty, self._full)
        self.setLayout(column(self._stack))
        self.hover = HoverCard(self, document)

        self.plot.seek_requested.connect(self.seek)
        self.plot.play_pressed.connect(self.stage.toggle)
        self.plot.hovered.connect(self._hover)
        self.plot.hover_ended.connect(self.hover.hide)
        self.plot.item_requested.connect(self.stage.go_to_item)
        self.strip.chosen.connect(self.stage.go_to_item)
        self.segments.played.connect(self.stage.play_segment)
        self.videos.activated.connect(self._choose_video)
        self.stage.moved.connect(self._show_position)
        self.stage.playing_changed.connect(self._show_playing)
        self.side.compare.changed.connect(self._draw)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self.plot.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.hover.hide()

    def seek(self, x: float) -> None:
        """Go to a place on the plot."""
        if timeline := self.plot.timeline:
            study, item = timeline.study, timeline.item_at(x, self.plot.row)
            video = int(study.items["video"][item])
            if not source_of(study.videos[video]).plays:  # there is nothing between its items
                x = timeline.x[item]
            self.stage.go_to(video, float(np.interp(x, *_places_on_plot(timeline, video))))

    def show_document(self) -> None:
        document, study = self.document, self.document.study
        self._stack.setCurrentWidget(self._full if study.n_items else self._empty)
        if not study.n_items:
            return
        label = document.label
        drawable = label and label.values.ndim == 1 and np.isfinite(label.values).any()
        self.label = label if drawable else None
        self._explain_no_label(label is None and document.fitting, label)
        chosen = max(self.videos.currentIndex(), 0)
        self.videos.clear()
        self.videos.addItems(["All videos", *(video.name for video in study.videos)])
        self.videos.setCurrentIndex(min(chosen, len(study.videos)))
        self.videos.setVisible(len(study.videos) > 1)
        self._top.setVisible(any(source_of(video).has_pictures for video in study.videos))
        self._listing.setVisible(any(video.segments for video in study.videos))
        self.side.show_for(self.label)
        self.plot.shade(focus_of(study, document.construct)[0])
        QTimer.singleShot(0, self, self._fill_strip)  # its pictures are the slow part
        if not self.stage.playing:
            self.seek(self.plot.cursor_line.value())

    def _explain_no_label(self, refitting: bool, label: Label | None) -> None:
        if label and label.values.ndim > 1:
            words = "This construct is a map with several axes, so it has no single curve."
        elif refitting and self.document.study.answer_count(self.document.construct):
            words = "Working out the label…"
        else:
            words = "No label yet. Answer questions on the Annotate page, or import answers."
        self.no_label.setText(words)
        self.no_label.setVisible(self.label is None)

    def _draw(self) -> None:
        overlays = by_title(self.side.compare.comparisons)
        self.plot.show_label(self.document.study, self.label, overlays)
        if (timeline := self.plot.timeline) and not self._listing.isHidden():
            values = self.plot.label.values if self.plot.label else np.empty(0)
            self.segments.show_items(timeline, values, self._chosen_items())
            self.segments.select(self.stage.item)

    def _chosen_items(self) -> range:
        study, video = self.document.study, self.videos.currentIndex() - 1
        items = study.items_of(video) if video >= 0 else None
        return items or range(study.n_items)

    def _fill_strip(self) -> None:
        # The list of segments says more than a strip of waveforms, and the rows need the room.
        is_useful = self._listing.isHidden() or has_frames(self.document.study)
        self.strip.setVisible(
            self.plot.label is not None and not self._top.isHidden() and is_useful
        )
        if self.plot.label and not self.strip.isHidden():
            self.strip.show_label(self.plot.label, self._chosen_items())

    def _choose_video(self) -> None:
        self._draw()  # its items may be newer than the plot
        if self.stage.item not in (items := self._chosen_items()):
            self.stage.go_to_item(items[0])
        self._fit_view()
        self._fill_strip()

    def _fit_view(self) -> None:
        self.plot.zoom_to(self._chosen_items())

    def _hover(self, item: int, foot: QPoint) -> None:
        self.hover.show_item(item, self.plot.label, foot)

    def _show_position(self) -> None:
        stage, timeline = self.stage, self.plot.timeline
        if timeline is None or not timeline.runs[stage.video]:
            return
        x, at = _places_on_plot(timeline, stage.video)
        self.plot.place_cursor(float(np.interp(stage.place, at, x)), stage.item)
        self.segments.select(stage.item)
        self.position.setText(place_in_words(self.document.study, stage.item, stage.place))
        self.value.setText(value_in_words(self.plot.label, stage.item) or "No label")
        self.play_button.setVisible(stage.can_play)
        self.volume.setVisible(bool(stage.player.copy and stage.player.copy.has_sound))

    def _show_playing(self) -> None:
        self.play_button.setText("Pause" if self.stage.playing else "Play")


def _places_on_plot(timeline: Timeline, video: int) -> tuple[Floats, Floats]:
    """Some of a video's places on the plot, and the same as times or item numbers in the video."""
    source, run = timeline.study.videos[video], timeline.runs[video]
    if timeline.in_rows and source.segments:
        times = np.array([source.start_s, source.end_s])
        return times + timeline.offsets[video], times
    return timeline.x[run.start : run.stop], places(timeline.study, video)
