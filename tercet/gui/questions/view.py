"""What every kind of question view offers to the panel."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tercet.gui.document import Document
from tercet.study import Choice, Question


class QuestionView(QFrame):
    answered = Signal(object)  # a Response, or Unratable
    media_missing = Signal()

    # The settings whose keys and buttons go to `choose`. A sort needs the arrow keys for itself.
    answer_keys: tuple[str, ...] = ("key_left", "key_cant_tell", "key_right")

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setProperty("role", "stage")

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
        return "key_left" not in self.answer_keys

    def undo_step(self) -> bool:
        """Take back a step within the open question, if there is one to take back."""
        return False
