"""The lead answers a few plain questions, which then check everyone else's attention."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.questions.panel import VIEWS
from tercet.gui.questions.view import shortcut
from tercet.gui.widgets.controls import button, text
from tercet.gui.widgets.dialogs import confirm, show_error
from tercet.gui.widgets.layouts import column, row
from tercet.study import Choice, Question, Response, Table, Unratable
from tercet.words import counted
from tercet.workflow.kinds.asked import Context, Known
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.sentinels import with_sentinel, without_sentinels
from tercet.workflow.sources.table import has_pictures


def edit_sentinels(document: Document) -> None:
    kind = document.task.main
    label = None if kind.in_bins else document.label  # kept, since each save starts a new fit
    context = Context(document.study, document.construct, document.rng, label)
    picker = Picker(kind, context)
    question = picker.plainest(context)
    if question is None or not has_pictures(document.study):
        show_error(document.window, InputError("The study has no pictures left to ask about."))
    else:
        SentinelDialog(document, picker, context, question).open()


class SentinelDialog(QDialog):
    def __init__(
        self, document: Document, picker: Picker, context: Context, first: Question
    ) -> None:
        super().__init__(document.window)
        self.setWindowTitle("Sentinel questions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000 if picker.kind.in_bins else 820, 640)
        self._document, self._picker, self._context = document, picker, context
        self.question = first
        self.view = VIEWS[first.kind](document)
        self.view.take_gold_answers()
        self.view.answered.connect(self._keep)
        settings = document.study.settings
        for name, choice in zip(("key_left", "key_right", "key_cant_tell"), Choice, strict=True):
            if name in self.view.answer_keys:
                shortcut(self, partial(self.view.choose, choice), getattr(settings, name))

        advice = picker.kind.sentinel_advice
        if context.label and np.isfinite(context.label.values).any():
            advice = f"The label so far finds these obvious. {advice}"
        title = text(document.words.heading(first)[0], "heading", centred=True)
        heading = column(title, text(advice, "muted", centred=True), spacing=2)
        self._count = text(role="strong", wrap=False)
        self.undo = button("Remove the last", self._remove_last, "link")
        if self.view.answer_keys:  # on a sorting board, the key would be taken for undoing a move
            self.undo.setShortcut(QKeySequence(settings.key_undo))
        self._clear = button("Remove all", self._remove_all, "link")
        skip, done = button("Skip: not obvious", self._next), button("Done", self.accept, "primary")
        done.setDefault(True)
        for each in (self.undo, self._clear, skip):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # else a click would give it Space too
        actions = row(self._count, self.undo, self._clear, None, skip, done)
        self.setLayout(column(heading, self.view, actions, margin=16, grow=self.view))
        document.changed.connect(self._show_count)
        self._show_count()
        self.view.show_question(first)
        self.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.setFocus()

    @property
    def _sentinels(self) -> Table:
        return self._picker.kind.gold_answers(self._document.study, self._context.construct)

    def _keep(self, response: Response | Unratable) -> None:
        if isinstance(response, Unratable) or response is Choice.CANT_TELL:
            self._next()
            return
        construct, kind = self._context.construct, self._picker.kind
        known = Known(self.question.items, response)
        if self._document.apply(lambda study: with_sentinel(study, construct, kind, known)):
            self._next()

    def _next(self) -> None:
        if question := self._picker.plainest(replace(self._context, study=self._document.study)):
            self.question = question
            self.view.show_question(question)
        else:
            self.accept()

    def _remove_last(self) -> None:
        last = int(self._sentinels["id"][-1])
        self._document.apply(lambda study: study.with_retraction(last))

    def _remove_all(self) -> None:
        if confirm(self, "Remove all the sentinels that you set for this construct?", "Remove"):
            self._document.apply(lambda study: without_sentinels(study, self._context.construct))

    def _show_count(self) -> None:
        count = len(self._sentinels)
        self._count.setText(f"{counted(count, 'sentinel')} set")
        for action in (self.undo, self._clear):
            action.setEnabled(count > 0)
