"""The lead sorts a few plain frames, which then check everyone else's attention."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from tercet.errors import InputError
from tercet.gui.dialogs import show_error
from tercet.gui.document import Document
from tercet.gui.questions.sorting import SortView
from tercet.gui.widgets import button, column, row, text
from tercet.study import Reason
from tercet.workflow.media import has_pictures
from tercet.workflow.sampling import MIN_ITEMS
from tercet.workflow.sentinels import without_sentinels
from tercet.workflow.sort_picking import SortPicker
from tercet.workflow.sort_sentinels import lead_sort_sentinels, with_sort_sentinel
from tercet.workflow.summary import counted

_ADVICE = (
    "Fill two or three bins with frames that nobody who is looking would mix up, and leave the "
    "rest where they are. Tercet hides them among other frames. Five to ten sentinels are plenty."
)


def edit_sort_sentinels(document: Document) -> None:
    if has_pictures(document.study) and document.study.n_items >= MIN_ITEMS:
        SortSentinelDialog(document).open()
    else:
        show_error(document.window, InputError("The study has no pictures to ask about."))


class SortSentinelDialog(QDialog):
    def __init__(self, document: Document) -> None:
        super().__init__(document.window)
        self.setWindowTitle("Sentinel sorts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 640)
        self._document, self._construct = document, document.construct
        self._picker = SortPicker(document.construct, np.random.default_rng())
        self.view = SortView(document)
        self.view.done.hide()
        self.view.status.hide()
        self.view.board.finished.disconnect(self.view.finish)
        self.view.board.finished.connect(self._rule)
        self._count = text(role="strong")
        self._clear = button("Remove all", self._remove_all, "link")
        self.keep = button("Keep as a sentinel", self._rule, "primary")
        skip, close = button("Other frames", self._next), button("Close", self.accept)
        actions = row(self._count, self._clear, skip, self.keep, close, grow=self._count)
        self.setLayout(column(text(_ADVICE), self.view, actions, margin=16, grow=self.view))
        self._next()

    def _rule(self) -> None:
        state, question = self.view.board.state, self.view.question
        assert question is not None
        bins = [[question.items[place] for place in state.pile(n)] for n in range(state.n_bins)]
        if self._document.apply(lambda study: with_sort_sentinel(study, self._construct, bins)):
            self._next()

    def _remove_all(self) -> None:
        self._document.apply(lambda study: without_sentinels(study, self._construct))
        self._next()

    def _next(self) -> None:
        count = len(lead_sort_sentinels(self._document.study, self._construct))
        self._count.setText(f"{counted(count, 'sentinel')} set")
        self._clear.setEnabled(count > 0)
        if question := self._picker.random(self._document.study, Reason.SENTINEL):
            self.view.show_question(question)
            self.view.setFocus()
