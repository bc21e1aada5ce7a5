"""Beside the sorting screen: the attributes so far, in place of a label."""

from tercet.gui.document import Document
from tercet.gui.pages.label_card import LiveCard
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.thumbnail_map import ThumbnailMap
from tercet.gui.widgets.controls import text
from tercet.gui.widgets.layouts import Statistic, column, row
from tercet.workflow.evaluation.demo import demo_match
from tercet.workflow.results.attributes import count_in_words


class AttributesCard(LiveCard):
    def __init__(self, document: Document) -> None:
        self.curves, self.map = LabelPlot(), ThumbnailMap()
        super().__init__(document, self.curves, self.map)
        self.attributes = Statistic("Attributes")
        self.verdict = text(role="muted")
        figures = row(self.answers, self.attributes)
        self.setLayout(column(figures, self._stack, self.verdict, margin=16, grow=self._stack))
        self.setMinimumWidth(280)

    def show_count(self) -> None:
        self.answers.value.setText(f"{self.document.study.answer_count(self.document.construct):,}")

    def show_document(self) -> None:
        document, study, found = self.document, self.document.study, self.document.attributes
        self.show_count()
        if found is None or not found.found or found.fit.maps.shape[1] != study.n_items:
            if self._awaits_fit:
                self._say("Working out the attributes", "You can go on sorting meanwhile.")
            else:
                self._say("No attribute yet", "They take shape here as sorts come in.")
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
        sentences = count_in_words(found), demo_match(study, found), more
        self.verdict.setText(" ".join(filter(None, sentences)))
