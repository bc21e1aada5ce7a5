"""Under both sentinel dialogs: how many are set, and ways to take them back."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import confirm
from tercet.gui.widgets.parts import button, row, text
from tercet.study import Study, Table
from tercet.words import counted
from tercet.workflow.kinds.sentinels import without_sentinels


class SentinelTools(QWidget):
    def __init__(self, document: Document, sentinels_of: Callable[[Study, int], Table]) -> None:
        super().__init__()
        self._document, self._construct = document, document.construct
        self._sentinels = lambda: sentinels_of(document.study, self._construct)
        self._count = text(role="strong", wrap=False)
        self.undo = button("Remove the last", self._remove_last, "link")
        self._clear = button("Remove all", self._remove_all, "link")
        self.setLayout(row(self._count, self.undo, self._clear, None))
        document.changed.connect(self._refresh)
        self._refresh()

    def _remove_last(self) -> None:
        last = int(self._sentinels()["id"][-1])
        self._document.apply(lambda study: study.with_retraction(last))

    def _remove_all(self) -> None:
        if confirm(self, "Remove all the sentinels that you set for this construct?", "Remove"):
            self._document.apply(lambda study: without_sentinels(study, self._construct))

    def _refresh(self) -> None:
        count = len(self._sentinels())
        self._count.setText(f"{counted(count, 'sentinel')} set")
        for action in (self.undo, self._clear):
            action.setEnabled(count > 0)
