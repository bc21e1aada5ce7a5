"""Choosing a stretch to ask more about."""

import math

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.parts import form, text
from tercet.study import Study
from tercet.words import counted
from tercet.workflow.results.places import place_in_words, places, stretch, with_focus
from tercet.workflow.results.review import FOCUS_ANSWERS


def stretch_in_words(study: Study, items: range) -> str:
    first = place_in_words(study, items[0], with_video=False)
    return f"{first} to {place_in_words(study, items[-1])}"


class FocusDialog(FormDialog):
    def __init__(self, document: Document, video: int, start: float, end: float) -> None:
        study = document.study
        at, timed = places(study, video), study.videos[video].ordered
        self.start, self.end = QDoubleSpinBox(), QDoubleSpinBox()
        for box, value in ((self.start, start), (self.end, end)):
            box.setDecimals(2 if timed else 0)
            box.setRange(math.floor(at[0]), math.ceil(at[-1]))
            box.setSuffix(" s" if timed else "")
            box.setValue(value)
            box.valueChanged.connect(self._describe)
        self.answers = QSpinBox(minimum=1, maximum=100_000, value=FOCUS_ANSWERS, singleStep=10)
        self._summary = text(role="strong")
        about = "The next questions each compare a frame of this stretch with two others."
        fields = form(("From", self.start), ("To", self.end), ("Answers", self.answers))
        parts = text(about, "muted"), fields, self._summary
        super().__init__(
            document.window, "Ask more about a stretch", "Ask more", self._save, *parts
        )
        self.document, self._video = document, video
        self._describe()

    def _items(self) -> range:
        start, end = sorted((self.start.value(), self.end.value()))
        return stretch(self.document.study, self._video, start - 0.005, end + 0.005)  # as rounded

    def _describe(self) -> None:
        try:
            items = self._items()
        except InputError:
            self._summary.setText("There is no frame in this stretch.")
            return
        words = stretch_in_words(self.document.study, items)
        self._summary.setText(f"{counted(len(items), 'frame')}, {words}")

    def _save(self) -> None:
        construct, items, answers = self.document.construct, self._items(), self.answers.value()
        self.document.save(lambda study: with_focus(study, construct, items, answers))
