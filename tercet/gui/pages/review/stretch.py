"""Choosing a stretch to ask more about, to skip, or to restore."""

import math

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.parts import choices, form, text
from tercet.words import counted
from tercet.workflow.results.places import places, stretch, stretch_in_words, with_focus
from tercet.workflow.results.ratable import with_skipped
from tercet.workflow.results.review import FOCUS_ANSWERS

_DEEDS = {
    "Ask more": "The next questions each compare a frame of this stretch with others.",
    "Skip": "Nobody is asked about it, and it has no value in any construct. Its answers are kept.",
    "Restore": "It is asked about and gets values, even where annotators could not rate it.",
}


class StretchDialog(FormDialog):
    def __init__(self, document: Document, video: int, start: float, end: float, deed: str) -> None:
        study = document.study
        at, timed = places(study, video), study.videos[video].ordered
        self.start, self.end = QDoubleSpinBox(), QDoubleSpinBox()
        for box, value in ((self.start, start), (self.end, end)):
            box.setDecimals(2 if timed else 0)
            box.setRange(math.floor(at[0]), math.ceil(at[-1]))
            box.setSuffix(" s" if timed else "")
            box.setValue(value)
            box.valueChanged.connect(self._describe)
        self.deed = choices((each, each) for each in _DEEDS)
        self.deed.setCurrentText(deed)
        self.deed.currentIndexChanged.connect(self._describe)
        self.answers = QSpinBox(minimum=1, maximum=100_000, value=FOCUS_ANSWERS, singleStep=10)
        self._summary, self._about = text(role="strong"), text(role="muted")
        self._fields = form(
            ("From", self.start),
            ("To", self.end),
            ("What to do", self.deed),
            ("Answers", self.answers),
        )
        parts = self._fields, self._summary, self._about
        super().__init__(document.window, "A stretch", deed, self._save, *parts)
        self.document, self._video = document, video
        self._describe()

    def _items(self) -> range:
        start, end = sorted((self.start.value(), self.end.value()))
        return stretch(self.document.study, self._video, start - 0.005, end + 0.005)  # as rounded

    def _describe(self) -> None:
        self.action.setText(deed := self.deed.currentText())
        self._about.setText(_DEEDS[deed])
        self._fields.setRowVisible(self.answers, deed == "Ask more")
        try:
            items = self._items()
        except InputError:
            self._summary.setText("There is no frame in this stretch.")
            return
        words = stretch_in_words(self.document.study, items)
        self._summary.setText(f"{counted(len(items), 'frame')}, {words}")

    def _save(self) -> None:
        construct, items, deed = self.document.construct, self._items(), self.deed.currentText()
        if deed == "Ask more":
            self.document.save(lambda old: with_focus(old, construct, items, self.answers.value()))
        else:
            self.document.save(lambda old: with_skipped(old, items, deed == "Skip"))
