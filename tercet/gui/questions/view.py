"""What every kind of question view offers to the panel."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from tercet.gui.document import Document
from tercet.study import Choice, Question

_DRAFTS_KEPT = 30


def shortcut(parent: QWidget, action: Callable[[], object], key: str = "") -> QShortcut:
    """It acts once, however long the key is held."""
    made = QShortcut(QKeySequence(key), parent)
    made.setAutoRepeat(False)
    made.activated.connect(action)
    return made


class _SingleClicks(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.MouseButtonDblClick


def guarded[Widget: QWidget](widget: Widget) -> Widget:
    """The second half of a double click began on the screen before, so the widget ignores it."""
    widget.installEventFilter(_SingleClicks(widget))
    return widget


class QuestionView(QFrame):
    answered = Signal(object)  # a Response, or Unratable
    media_missing = Signal()

    # The settings whose keys and buttons go to `choose`. A sort needs the arrow keys for itself.
    answer_keys: tuple[str, ...] = ("key_left", "key_cant_tell", "key_right")

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._drafts: dict[Question, Any] = {}
        self.setProperty("role", "stage")

    def draft_for[Draft](self, question: Question, fresh: Draft) -> Draft:
        """An answer that was undone comes back as it was given, ready to be corrected."""
        self._drafts[question] = self._drafts.pop(question, fresh)
        self._drafts = dict(list(self._drafts.items())[-_DRAFTS_KEPT:])
        return self._drafts[question]

    def take_gold_answers(self) -> None:
        """Called where the lead answers, to make sentinels."""

    def show_question(self, question: Question) -> None:
        raise NotImplementedError

    def choose(self, choice: Choice) -> None:
        """An answer key or button was pressed. A view that is not ready to answer ignores it."""
        raise NotImplementedError

    def show_verdicts(self, verdicts: Sequence[bool | None]) -> None:
        """After a practice answer: which items were right and which wrong."""
        raise NotImplementedError

    @property
    def has_steps(self) -> bool:
        """Whether an answer is built up in steps, which can be undone one by one."""
        return "key_left" not in self.answer_keys

    def undo_step(self) -> bool:
        """Take back a step within the open question, if there is one to take back."""
        return False
