"""What every kind of question view offers to the panel."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tercet.gui.document import Document
from tercet.study import Choice, Question


class QuestionView(QFrame):
    answered = Signal(object)  # a Response; also emitted for "can't tell"
    media_missing = Signal()

    # False where the arrow keys are the view's own, as when sorting.
    uses_answer_keys = True

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setProperty("role", "stage")

    def show_question(self, question: Question) -> None:
        raise NotImplementedError

    def choose(self, choice: Choice) -> None:
        """An answer key or button was pressed. A view that is not ready to answer ignores it."""
        raise NotImplementedError

    def undo_step(self) -> bool:
        """Take back a step within the open question, if there is one to take back."""
        return False
