"""Explore: the attributes as they take shape, and who sorted by what."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea

from tercet.gui.document import Document, DocumentView
from tercet.gui.pages.explore.attribute_card import AttributeCard
from tercet.gui.widgets.controls import Table, button, text
from tercet.gui.widgets.dialogs import choose_target
from tercet.gui.widgets.jobs import LatestJob, Work
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, card, column, form, frame, row, stack
from tercet.gui.widgets.progress import run_with_progress
from tercet.study import MAX_ATTRIBUTES, Study
from tercet.workflow.exchange.attribute_files import write_attributes, write_followed
from tercet.workflow.results.attributes import (
    METHOD_WORDS,
    Attributes,
    count_in_words,
    discover,
    given_names,
)

_MOST_PEOPLE = 200


class ExplorePage(DocumentView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, document.changed, document.label_changed)
        self.found: Attributes | None = None  # as shown
        self.cards: list[AttributeCard] = []
        self._baseline = LatestJob(self, self._show)
        self.count, self.shape, self.method = QComboBox(), QComboBox(), QComboBox()
        self.count.addItems(["As suggested", *map(str, range(1, MAX_ATTRIBUTES + 1))])
        self.shape.addItems(["A curve", "A map"])
        for key, words in METHOD_WORDS.items():
            self.method.addItem(words if key == "groups" else f"{words} (baseline)", key)
        self.count.activated.connect(lambda index: self._change(n_attributes=index))
        self.shape.activated.connect(lambda index: self._change(dimensions=index + 1))
        self.method.activated.connect(lambda _: self.refresh())
        fields = form(("Attributes", self.count), ("Each as", self.shape), ("Method", self.method))
        self.verdict = text(role="muted")
        self.people = Table("Who sorted by what")
        self.people.horizontalHeader().setStretchLastSection(False)
        export_maps = partial(self._export, "attributes", write_attributes)
        export_followed = partial(self._export, "who-sorted-by-what", write_followed)
        self.export_button = button("Export attributes…", export_maps)
        self.followed_button = button("Export this, answer by answer…", export_followed, "link")
        who = card(
            text("Who sorted by what", "strong"),
            self.people,
            text("Unclear answers fit several attributes, or none.", "muted"),
            row(self.followed_button, None),
            grow=self.people,
        )
        controls = card(fields, self.verdict, self.export_button)
        side = frame(column(controls, who, spacing=PAGE_MARGIN, grow=who))
        side.setFixedWidth(360)

        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(PAGE_MARGIN)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(frame(self._grid))
        self.message = Message()
        self._stack = stack(self.message, self._scroll)
        self.setLayout(
            row(self._stack, side, spacing=PAGE_MARGIN, margin=PAGE_MARGIN, grow=self._stack)
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._baseline.discard()  # it would hold up the live fit

    def _change(self, **changes: int) -> None:
        index = self.document.construct
        self.document.apply(lambda study: study.with_construct_changed(index, **changes))

    def show_document(self) -> None:
        document = self.document
        construct = document.study.constructs[document.construct]
        if construct.named:
            return
        self.count.setCurrentIndex(construct.n_attributes)
        self.shape.setCurrentIndex(construct.dimensions - 1)
        self._baseline.discard()
        if not document.study.answer_count(document.construct):
            self._say("Nothing has been sorted yet", "Sort on the Annotate page, or import sorts.")
        elif self.method.currentData() != "groups":
            self._say("Fitting the baseline", "It takes the same answers as separate triplets.")
            self._baseline.request(self._fit_baseline)
        elif document.attributes is None:
            self._say("Working out the attributes", "This takes a few seconds.")
        else:
            self._show(document.attributes)

    def _fit_baseline(self) -> Work:
        document = self.document
        return partial(discover, document.study, document.construct, self.method.currentData())

    def _say(self, title: str, advice: str) -> None:
        self.found = None
        self.message.say(title, advice)
        self._stack.setCurrentWidget(self.message)
        self.verdict.hide()
        self.people.setColumnCount(0)
        for each in (self.export_button, self.followed_button):
            each.setEnabled(False)

    def _show(self, found: Attributes) -> None:
        study = self.document.study
        count, n_items, dimensions = found.fit.maps.shape
        if found is self.found or n_items != study.n_items:
            return
        if not found.found:
            self._say("No attribute yet", "It takes sorts that fill two bins or more.")
            return
        self.found = found
        self._lay_out(count, dimensions > 1)
        names = given_names(study, found)
        for attribute, each in enumerate(self.cards):
            each.show_attribute(found, names.get(attribute))
        self.verdict.setText(count_in_words(found))
        self.verdict.show()
        self.people.set_headings(["Name", *map(str, range(1, count + 1)), "Unclear"])
        people = list(found.by_annotator(study).items())[:_MOST_PEOPLE]
        self.people.fill([[name, *(f"{n:,}" for n in counts)] for name, counts in people])
        for export in (self.export_button, self.followed_button):
            export.setEnabled(True)
        self._stack.setCurrentWidget(self._scroll)

    def _lay_out(self, count: int, maps: bool) -> None:
        """Curves lie one above the other, on one time axis; maps, two to a row."""
        count_kept = sum(each.is_map == maps for each in self.cards[:count])
        for each in self.cards[count_kept:]:
            self._grid.removeWidget(each)
            each.hide()
            each.deleteLater()
        del self.cards[count_kept:]
        for attribute in range(count_kept, count):
            self.cards.append(AttributeCard(self.document, attribute, maps))
            self._grid.addWidget(self.cards[-1], *divmod(attribute, 2 if maps else 1))

    def _export(self, what: str, write: Callable[[Path, Study, Attributes, bool], None]) -> None:
        found, study = self.found, self.document.study
        suggestion = self.document.file_beside(f"-{what}.csv")
        if found and (target := choose_target(self, "Export", suggestion, "CSV (*.csv)")):
            run_with_progress(self, "Exporting", lambda _: write(target, study, found, True))
