"""Asking who is about to answer."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit

from tercet.errors import TercetError
from tercet.gui.widgets.controls import Note, button, literal, text
from tercet.gui.widgets.layouts import Element, column, row
from tercet.study import Study
from tercet.workflow.evaluation.demo import SIMULATED_NAME
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text


class NameForm(QFrame):
    """Calls `start(name)`, and shows its refusal if it raises one.

    A `private` form is for annotators, and has no list of the other people's names.
    """

    def __init__(
        self,
        words: Wording,
        start: Callable[[str], object],
        *extras: Element,
        private: bool = False,
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._start, self._typed = start, False
        self.name = QLineEdit(placeholderText=words(Text.YOUR_NAME))
        self._names = None if private else self._with_list()
        self._entry = self._names if self._names is not None else self.name
        self._entry.setAccessibleName(words(Text.YOUR_NAME))
        self.name.textEdited.connect(self._note_typing)
        self.name.returnPressed.connect(self._submit)
        self.start_button = button(literal(words(Text.START)), self._submit, "primary")
        self.start_button.setAutoDefault(True)
        self.note, self.problem = text(role="muted"), Note()
        entry = row(self._entry, self.start_button, grow=self._entry)
        title = text(words(Text.WHO), "heading")
        self.setLayout(column(title, self.note, *extras, entry, self.problem, margin=24))

    def offer(self, study: Study, suggestion: str = "") -> None:
        """Fill in a name, and list the study's people to choose from."""
        typed = self.name.text() if self.isVisible() and self._typed else ""
        if self._names is not None:
            names = [person.name for person in study.annotators if person.name != SIMULATED_NAME]
            self._names.clear()
            self._names.addItems([study.packed_for] if study.packed_for else sorted(names)[:200])
        self.name.setText(typed or study.packed_for or suggestion)
        if not typed:
            self._typed = False
            self.name.selectAll()  # so that another name replaces it

    def showEvent(self, event: QShowEvent) -> None:
        (self.focusProxy() or self._entry).setFocus()
        self.name.selectAll()

    def _with_list(self) -> QComboBox:
        names = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert)
        names.setLineEdit(self.name)
        names.setCompleter(None)  # type: ignore[arg-type]  # "Ann" must not become "Anna"
        names.activated.connect(self._note_typing)
        return names

    def _note_typing(self) -> None:
        self._typed = True

    def _submit(self) -> None:
        if not (self.start_button.isEnabled() and self.isVisible()):
            return
        try:
            self._start(self.name.text())
        except TercetError as error:
            self.problem.say(str(error))
            return
        self.problem.hide()
