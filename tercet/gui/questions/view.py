"""What every kind of question view offers to the panel."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tercet.gui.document import Document
from tercet.study import Choice, Kind, Question, Response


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

    def wording(self, question: Question) -> tuple[str, str]:
        """The question in plain words, and a hint under it."""
        construct = self.document.study.constructs[question.construct]
        ends = (("Low", construct.low), ("High", construct.high))
        hint = "     ".join(f"{end}: {meaning}" for end, meaning in ends if meaning)
        if question.kind == Kind.MORE:
            return f"Which shows more {construct.name}?", hint
        return f"In {construct.name}, is the reference more like A or B?", hint

    def feedback(self, question: Question, response: Response) -> str:
        """What to say after a practice answer."""
        said = {Choice.LEFT: "A", Choice.RIGHT: "B"}
        if not isinstance(question.expected, Choice):
            what = f"You chose {said[response]}" if response in said else "You could not tell"
            return f"{what}. That is all there is to it: go by your first impression."
        opening = "Correct" if response == question.expected else "Look again"
        return f"{opening}: here {said[question.expected]} is more like the reference."
