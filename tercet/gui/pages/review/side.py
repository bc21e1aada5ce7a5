"""Beside the plot: comparisons, the direction, asking more, and saving the plot."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFrame

from tercet.gui.document import Document
from tercet.gui.pages.label_card import set_direction
from tercet.gui.pages.review.compare import ComparePanel
from tercet.gui.pages.review.examples import ExamplesDialog
from tercet.gui.pages.review.plot import ReviewPlot
from tercet.gui.pages.review.stretch import StretchDialog
from tercet.gui.plots.figures import FIGURE_FILES, label_figure, lay_out, save_from_window
from tercet.gui.widgets.controls import button, text
from tercet.gui.widgets.dialogs import choose_target
from tercet.gui.widgets.layouts import column, frame, row
from tercet.words import counted
from tercet.workflow.label import Label
from tercet.workflow.results.places import (
    focus_of,
    places,
    stretch_in_words,
    stretches_in,
    without_focus,
)
from tercet.workflow.results.review import by_title, coded
from tercet.workflow.sources.table import has_pictures

_AROUND_CURSOR = 5  # items on each side, for a stretch that was not marked
_HINT = "Click or drag on the plot to seek, scroll to zoom, and right-drag to pan."


class SidePanel(QFrame):
    def __init__(self, document: Document, plot: ReviewPlot) -> None:
        super().__init__()
        self.document, self.plot = document, plot
        self.setProperty("role", "card")
        self.setFixedWidth(290)
        self.compare = ComparePanel(document)
        self.codes = QCheckBox("Save names as codes")
        self.unknown = text("The direction is unknown: the label may be upside down.")
        self.keep = button("High is up", lambda: set_direction(document, +1), "link")
        self._direction = frame(
            column(self.unknown, row(None, self.keep), spacing=0, margin=8), "notice"
        )
        self.flip = button("Flip the direction", lambda: set_direction(document, -1))
        self.ask_more = button("Ask more about a stretch…", self._ask_about_view)
        self.ask_more.setToolTip("Or hold Shift and drag over the plot")
        self.skip = button("Skip or restore a stretch…", self._skip_or_restore)
        self.example = button("Give this moment a value…", self._give_value)
        self.focus_words = text()
        self.stop_focus = button("Stop", self._stop_focus, "link")
        self._focus = frame(
            row(self.focus_words, self.stop_focus, spacing=0, margin=8, grow=self.focus_words),
            "notice",
        )
        self.save = button("Save the plot…", self._save)
        direction = self._direction, self.flip
        stretches = self._focus, self.ask_more, self.skip
        saving = self.save, self.codes
        controls = *direction, *stretches, self.example, *saving, text(_HINT, "muted")
        self.setLayout(column(self.compare, *controls, spacing=6, margin=12, grow=self.compare))
        self._label: Label | None = None
        self.compare.changed.connect(self._offer_codes)
        plot.marked.connect(self._ask_about)

    def show_for(self, label: Label | None) -> None:
        document, study, self._label = self.document, self.document.study, label
        current = label is not None and label is document.label
        for made in (self.flip, self.keep, self.save):
            made.setEnabled(current)
        self._direction.setVisible(label is not None and not label.direction_known)
        self.ask_more.setVisible(has_pictures(study) and not document.task.main.in_bins)
        items, left = focus_of(study, document.construct)
        self._focus.setVisible(bool(items))
        if items:
            words = stretch_in_words(study, items)
            self.focus_words.setText(f"Asking about {words}: {counted(left, 'answer')} to go.")
        self.compare.show_for(label)

    def _offer_codes(self) -> None:
        self.codes.setVisible(any(each.view for each in self.compare.comparisons))

    def _ask_about_view(self, choice: str = "Ask more") -> None:
        """Offer the stretch in view if the plot is zoomed in, or else that around the cursor."""
        if timeline := self.plot.timeline:
            cursor = self.plot.item
            run = timeline.runs[timeline.study.items["video"][cursor]]
            if (view := self.plot.in_view(run)) in (run, range(0)):
                view = range(cursor - _AROUND_CURSOR, cursor + _AROUND_CURSOR + 1)
            self._ask_about(max(view.start, run.start), view.stop - 1, choice)

    def _ask_about(self, anchor: int, other: int, choice: str = "Ask more") -> None:
        """Offer the stretch between two items, cut to the video that holds `anchor`."""
        study = self.document.study
        choice = "Skip" if choice == "Ask more" and self.ask_more.isHidden() else choice
        video = int(study.items["video"][anchor])
        run = study.items_of(video)
        ends = np.clip(sorted((anchor, other)), run[0], run[-1]) - run[0]
        start, end = places(study, video)[ends]
        dialog = StretchDialog(self.document, video, start, end, choice)
        dialog.finished.connect(self._shade_focus)
        dialog.open()

    def _skip_or_restore(self) -> None:
        if timeline := self.plot.timeline:
            stretches = stretches_in(timeline.study, self.plot.unrated)
            if here := next((each for each in stretches if self.plot.item in each), None):
                self._ask_about(here[0], here[-1], "Restore")
            else:
                self._ask_about_view("Skip")

    def _give_value(self) -> None:
        if self.plot.timeline:
            ExamplesDialog(self.document, self.plot.item).open()

    def _shade_focus(self) -> None:
        self.plot.shade(focus_of(self.document.study, self.document.construct)[0])

    def _stop_focus(self) -> None:
        self.document.apply(lambda study: without_focus(study, self.document.construct))

    def _save(self) -> None:
        document, study, label = self.document, self.document.study, self._label
        suggestion = document.file_beside("-label.png")
        comparisons = self.compare.comparisons
        if label and (path := choose_target(self, "Save the plot", suggestion, FIGURE_FILES)):
            if self.codes.isChecked():
                comparisons = coded(study, comparisons)
            figure = label_figure(study, label, by_title(comparisons))
            figure.plotItem.setXRange(*self.plot.view, padding=0)
            lay_out(figure)
            save_from_window(self, figure, path)
            figure.deleteLater()
