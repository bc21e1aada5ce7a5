"""The lead answers a few plain questions, which then check everyone else's attention."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QPushButton

from tercet.errors import InputError
from tercet.gui.actions.sentinel_tools import SentinelTools
from tercet.gui.actions.sort_sentinel_dialog import SortSentinelDialog
from tercet.gui.document import Document
from tercet.gui.questions.panel import view_class
from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.parts import button, column, row, text
from tercet.study import Choice, Kind, Question, Response, Unratable
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.sentinels import with_sentinel
from tercet.workflow.kinds.table import picker_for
from tercet.workflow.sources.table import has_pictures


def edit_sentinels(document: Document) -> None:
    kind, study = document.task.main, document.study
    picker = picker_for(kind, study, document.construct, document.rng)
    question = picker.plainest(study, None if kind == Kind.SORT else document.label)
    if question is None or not has_pictures(study):
        show_error(document.window, InputError("The study has no pictures left to ask about."))
    else:
        dialog = SortSentinelDialog if kind == Kind.SORT else SentinelDialog
        dialog(document, picker, question).open()


class SentinelDialog(QDialog):
    def __init__(self, document: Document, picker: Picker, first: Question) -> None:
        super().__init__(document.window)
        self.setWindowTitle("Sentinel questions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(820, 640)
        self._document, self._picker, self.question = document, picker, first
        self._label = document.label  # each save starts a new fit
        settings = document.study.settings
        self.view = view_class(first.kind)(document)
        self.view.answered.connect(self._rule)
        keys = (settings.key_left, settings.key_right, settings.key_cant_tell)
        for key, choice in zip(keys, Choice, strict=True):
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(lambda choice=choice: self.view.choose(choice))
        self.tools = SentinelTools(document, picker.kind.lead_sentinels)
        self.tools.undo.setShortcut(QKeySequence(settings.key_undo))
        skip, done = button("Skip: not obvious", self._next), button("Done", self.accept, "primary")
        done.setDefault(True)
        advice = "Answer only where nobody who is looking could disagree. Ten to twenty are plenty."
        if document.label and np.isfinite(document.label.values).any():
            advice = f"The label so far finds these obvious. {advice}"
        if first.kind == Kind.RANKING:
            advice += " Only the upper half against the lower is tested."
        heading = column(
            text(document.words.heading(first)[0], "heading", centred=True),
            text(advice, "muted", centred=True),
            spacing=2,
        )
        actions = row(self.tools, skip, done, grow=self.tools)
        self.setLayout(column(heading, self.view, actions, margin=16, grow=self.view))
        for each in (skip, *self.tools.findChildren(QPushButton)):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # else a click would give it Space too
        self.view.show_question(self.question)
        self.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.setFocus()

    def _rule(self, response: Response | Unratable) -> None:
        if (
            isinstance(response, Unratable)
            or response is Choice.CANT_TELL
            or self._document.apply(lambda study: with_sentinel(study, self.question, response))
        ):
            self._next()

    def _next(self) -> None:
        if question := self._picker.plainest(self._document.study, self._label):
            self.question = question
            self.view.show_question(self.question)
        else:
            self.accept()
