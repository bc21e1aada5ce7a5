"""Choosing a stretch to ask more about, to skip, or to restore."""

import math

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.widgets.controls import choices, text
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.number_field import NumberField, WholeNumberField
from tercet.words import counted
from tercet.workflow.results.places import places, stretch, stretch_in_words, with_focus
from tercet.workflow.results.ratable import with_skipped
from tercet.workflow.results.review import FOCUS_ANSWERS

_CHOICES = {
    "Ask more": "The next questions each compare a frame of this stretch with others.",
    "Skip": "Nobody is asked about it, and it has no value in any construct. Its answers are kept.",
    "Restore": "It is asked about and gets values, even where annotators could not rate it.",
}


class StretchDialog(FormDialog):
    def __init__(
        self, document: Document, video: int, start: float, end: float, choice: str
    ) -> None:
        study = document.study
        at, timed = places(study, video), study.videos[video].ordered
        self.start, self.end = NumberField(), NumberField()
        for box, value in ((self.start, start), (self.end, end)):
            box.setDecimals(2 if timed else 0)
            box.setRange(math.floor(at[0]), math.ceil(at[-1]))
            box.setSuffix(" s" if timed else "")
            box.setValue(value)
            box.valueChanged.connect(self._describe)
        self.choice = choices((each, each) for each in _CHOICES)
        self.choice.setCurrentText(choice)
        self.choice.currentIndexChanged.connect(self._describe)
        self.answers = WholeNumberField(minimum=1, maximum=100_000, value=FOCUS_ANSWERS, step=10)
        self._summary, self._about = text(role="strong"), text(role="muted")
        self._fields = form(
            ("From", self.start),
            ("To", self.end),
            ("What to do", self.choice),
            ("Answers", self.answers),
        )
        content = self._fields, self._summary, self._about
        super().__init__(document.window, "A stretch", choice, self._save, *content)
        self.document, self._video = document, video
        self._describe()

    def _items(self) -> range:
        start, end = sorted((self.start.value(), self.end.value()))
        return stretch(
            self.document.study, self._video, start - 0.005, end + 0.005
        )  # the fields round

    def _describe(self) -> None:
        choice = self.choice.currentText()
        self.action.setText(choice)
        self._about.setText(_CHOICES[choice])
        self._fields.setRowVisible(self.answers, choice == "Ask more")
        try:
            items = self._items()
        except InputError:
            self._summary.setText("There is no frame in this stretch.")
            return
        words = stretch_in_words(self.document.study, items)
        self._summary.setText(f"{counted(len(items), 'frame')}, {words}")

    def _save(self) -> None:
        construct, items, choice = self.document.construct, self._items(), self.choice.currentText()
        if choice == "Ask more":
            self.document.save(lambda old: with_focus(old, construct, items, self.answers.value()))
        else:
            self.document.save(lambda old: with_skipped(old, items, choice == "Skip"))
