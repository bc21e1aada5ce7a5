"""The lead sorts a few plain frames, which then check everyone else's attention."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from tercet.gui.actions.sentinel_tools import SentinelTools
from tercet.gui.document import Document
from tercet.gui.questions.sorting import SortView
from tercet.gui.widgets.parts import button, column, row, text
from tercet.study import Question, Reason
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.sort_sentinels import lead_sort_sentinels, with_sort_sentinel

_ADVICE = (
    "Fill two or three bins with frames that nobody who is looking would mix up, and leave the "
    "rest where they are. Tercet hides them among other frames. Five to ten sentinels are plenty."
)


class SortSentinelDialog(QDialog):
    def __init__(self, document: Document, picker: Picker, first: Question) -> None:
        super().__init__(document.window)
        self.setWindowTitle("Sentinel sorts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 640)
        self._document, self._construct, self._picker = document, document.construct, picker
        self.view = SortView(document)
        self.view.done.hide()
        self.view.status.hide()
        self.view.board.finished.disconnect(self.view.finish)
        self.view.board.finished.connect(self._rule)
        self.tools = SentinelTools(document, lead_sort_sentinels)
        self.keep = button("Keep as a sentinel", self._rule, "primary")
        skip, close = button("Other frames", self._next), button("Close", self.accept)
        actions = row(self.tools, skip, self.keep, close, grow=self.tools)
        self.setLayout(column(text(_ADVICE), self.view, actions, margin=16, grow=self.view))
        self.view.show_question(first)
        self.view.setFocus()

    def _rule(self) -> None:
        state, question = self.view.board.state, self.view.question
        assert question is not None
        bins = [[question.items[place] for place in state.pile(n)] for n in range(state.n_bins - 1)]
        if self._document.apply(lambda study: with_sort_sentinel(study, self._construct, bins)):
            self._next()

    def _next(self) -> None:
        if question := self._picker.random(self._document.study, Reason.SENTINEL):
            self.view.show_question(question)
            self.view.setFocus()
