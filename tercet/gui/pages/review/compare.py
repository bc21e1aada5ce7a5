"""What to draw over the label, and how well each agrees with it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tercet.errors import TercetError
from tercet.gui.actions.curve_actions import curves_button
from tercet.gui.document import Document
from tercet.gui.widgets.controls import text, tooltip
from tercet.gui.widgets.jobs import LatestJob, Work
from tercet.gui.widgets.layouts import column, row
from tercet.progress import Progress
from tercet.workflow.label import Label
from tercet.workflow.results.review import Comparison, Overlay, compare, overlays_for

_KINDS = {"curve": "", "construct": " (construct)", "annotator": "'s view"}


class ComparePanel(QWidget):
    changed = Signal()  # `comparisons` has changed

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setProperty("role", "plain")
        self.list.setAccessibleName("Compare with")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._empty = text("Add a truth file or slider ratings, to set beside the label.", "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.buttons = row(
            text("Compare with", "strong", wrap=False), None, curves_button(document)
        )
        self._empty.setSizePolicy(self.list.sizePolicy())
        self.setLayout(column(self.buttons, self.list, self._empty, spacing=4))
        self._overlays: list[Overlay] = []
        self._ticked: set[Overlay] = set()
        self._known: set[Overlay] | None = None
        self._label: Label | None = None
        self._results: dict[Overlay, Comparison | str] = {}  # a text says why there is none
        self._work = LatestJob(self, self._accept)
        self.list.itemChanged.connect(self._read_ticks)

    @property
    def comparisons(self) -> list[Comparison]:
        results = (self._results.get(each) for each in self._overlays if each in self._ticked)
        return [result for result in results if isinstance(result, Comparison)]

    def show_for(self, label: Label | None) -> None:
        if label is not self._label:
            self._work.discard()
            self._label, self._results = label, {}
        self._overlays = overlays_for(self.document.study, self.document.construct)
        curves = {overlay for overlay in self._overlays if overlay.kind == "curve"}
        if self._known is not None:
            self._ticked |= curves - self._known  # a curve that was just added is shown at once
        self._known = curves
        with QSignalBlocker(self.list):
            self.list.clear()
            for overlay in self._overlays:
                entry, state = QListWidgetItem(self.list), Qt.CheckState
                entry.setCheckState(state.Checked if overlay in self._ticked else state.Unchecked)
                entry.setToolTip(tooltip(overlay.name))
        self.list.setVisible(bool(self._overlays))
        self._empty.setVisible(not self._overlays)
        self._update()

    def _read_ticks(self, entry: QListWidgetItem) -> None:
        overlay = self._overlays[self.list.row(entry)]
        self._ticked.discard(overlay)
        if entry.checkState() == Qt.CheckState.Checked:
            self._ticked.add(overlay)
        self._update()

    def _update(self) -> None:
        with QSignalBlocker(self.list):
            for index, overlay in enumerate(self._overlays):
                words = overlay.name + _KINDS[overlay.kind]
                if overlay in self._ticked and self._label:
                    result = self._results.get(overlay, "working it out…")
                    words += f"\n{result if isinstance(result, str) else result.words}"
                self.list.item(index).setText(words)
        waiting = [each for each in self._overlays if each in self._ticked - set(self._results)]
        if waiting and self._label:
            self._work.request(partial(self._snapshot, self._label, waiting[0]))
        self.changed.emit()

    def _snapshot(self, label: Label, overlay: Overlay) -> Work:
        study, done = self.document.study, overlay in self._results

        def work(progress: Progress) -> dict[Overlay, Comparison | str]:
            if done:
                return {}
            try:
                return {overlay: compare(study, label, [overlay], progress)[0]}
            except TercetError as error:
                return {overlay: str(error)}

        return work

    def _accept(self, result: dict[Overlay, Comparison | str]) -> None:
        self._results |= result
        self._update()
