"""Beside the sorting screen: the attributes so far, in place of a label."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from tercet.gui.document import Document
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.thumbnail_map import ThumbnailMap
from tercet.gui.widgets.parts import Figure, Message, column, row, text
from tercet.workflow.evaluation.sort_demo import demo_match
from tercet.workflow.results.attributes import count_in_words


class AttributesCard(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setProperty("role", "card")
        self.curves, self.map, self._empty = LabelPlot(), ThumbnailMap(), Message()
        self._empty.setStyleSheet("QScrollArea, QScrollArea QWidget { background: transparent; }")
        self._stack = QStackedWidget()
        for part in (self._empty, self.curves, self.map):
            self._stack.addWidget(part)
        self.answers, self.attributes = Figure("Answers"), Figure("Attributes")
        self.verdict = text(role="muted")
        figures = row(self.answers, self.attributes)
        self.setLayout(column(figures, self._stack, self.verdict, margin=16, grow=self._stack))
        self.setMinimumWidth(280)
        document.label_changed.connect(self.refresh)
        document.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def show_count(self) -> None:
        self.answers.value.setText(f"{self.document.study.answer_count(self.document.construct):,}")

    def refresh(self) -> None:
        if not self.isVisible():
            return
        document, study, found = self.document, self.document.study, self.document.attributes
        self.show_count()
        if found is None or not found.found or found.fit.maps.shape[1] != study.n_items:
            if study.answer_count(document.construct) and document.fitting:
                self._empty.say("Working out the attributes", "You can go on sorting meanwhile.")
            else:
                self._empty.say("No attribute yet", "They take shape here as sorts come in.")
            self._stack.setCurrentWidget(self._empty)
            self.attributes.value.setText("–")
            self.verdict.clear()
            return
        maps, more = found.maps, "The Explore page shows more."
        if maps.shape[2] == 1:
            self.curves.show_label(study, None, dict(zip(found.names, maps[:, :, 0], strict=True)))
            self._stack.setCurrentWidget(self.curves)
        else:
            self.map.show_map(document.path, study, maps[0])
            self._stack.setCurrentWidget(self.map)
            more = f"This is the first map. {more}"
        self.attributes.value.setText(str(len(maps)))
        self.verdict.setText(
            " ".join(filter(None, (count_in_words(found), demo_match(study, found), more)))
        )
