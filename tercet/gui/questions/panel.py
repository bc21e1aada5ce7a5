"""Puts a session's questions to a person, and saves the answers."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from tercet.errors import TercetError
from tercet.gui.document import Document
from tercet.gui.questions.choices import ChoicesView, ClickGuard
from tercet.gui.questions.ranking import RankingView
from tercet.gui.questions.save_elsewhere import save_elsewhere
from tercet.gui.questions.sorting import SortView
from tercet.gui.questions.view import QuestionView, guarded, shortcut
from tercet.gui.widgets.controls import button, literal, set_role, text
from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.layouts import Message, column, frame, row
from tercet.gui.widgets.speaker import Volume
from tercet.study import Choice, Kind, Question, Reason, Response, Unratable
from tercet.workflow.sitting.session import Session
from tercet.workflow.sitting.sitting import SETTLE_S
from tercet.workflow.sources.table import sound_sample
from tercet.workflow.texts import Text

VIEWS: dict[Kind, type[QuestionView]] = {
    Kind.TRIPLET: ChoicesView,
    Kind.PAIR: ChoicesView,
    Kind.RANKING: RankingView,
    Kind.SORT: SortView,
}


class QuestionPanel(QWidget):
    moved_on = Signal()  # an answer or an undo is on disk

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, words = document, document.words
        self.volume = Volume(words(Text.VOLUME))
        self.session: Session | None = None
        self.view: QuestionView | None = None
        self.unsaved: tuple[Response | Unratable, float] | None = None
        self._views: dict[type[QuestionView], QuestionView] = {}
        self._shown_at = 0.0
        self._lacks_media = False
        self._rebuilt_for: Question | None = None
        self.title, self.hint = text(role="heading", centred=True), text(role="muted", centred=True)
        self._message = Message()
        self._stage = QStackedWidget()
        self._stage.addWidget(self._message)
        self._buttons: dict[str, QPushButton] = {}
        self._names: dict[str, Text] = {}
        self._keys: dict[str, QShortcut] = {}
        self._guard = ClickGuard()
        self._add_action("key_left", Text.A, lambda: self._choose(Choice.LEFT))
        self._add_action("key_cant_tell", Text.CANT_TELL, lambda: self._choose(Choice.CANT_TELL))
        self._add_action("key_right", Text.B, lambda: self._choose(Choice.RIGHT))
        self._add_action("key_undo", Text.UNDO, self.undo)
        self.status = text(role="muted")
        *choices, undo = self._buttons.values()
        self._controls = frame(
            row(row(self.status, self.volume, None, spacing=16), *choices, row(None, undo))
        )
        for side in (0, 4):
            self._controls.layout().setStretch(side, 1)  # type: ignore[union-attr]

        self._problem_text = text()
        self.retry = button(literal(words(Text.TRY_AGAIN)), self._save, "primary")
        elsewhere = button(
            literal(words(Text.ELSEWHERE)), lambda: save_elsewhere(document, self._save)
        )
        parts = row(self._problem_text, self.retry, elsewhere, margin=8, grow=self._problem_text)
        self.problem = frame(parts, "problem")
        self.feedback_text = text(role="strong")
        self.go_on = guarded(button(literal(words(Text.CONTINUE)), self._go_on, "primary"))
        self.go_on.setAutoDefault(True)
        parts = row(self.feedback_text, self.go_on, margin=8, grow=self.feedback_text)
        self._feedback = frame(parts, "notice")

        heading = column(self.title, self.hint, spacing=2)
        below = (self._controls, self.problem, self._feedback)
        self.setLayout(column(heading, self._stage, *below, grow=self._stage))
        self._show_below(self._controls)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        document.prepared.connect(self._media_prepared)

    def set_session(self, session: Session | None) -> None:
        self.session, self.unsaved = session, None
        study, words = self.document.study, self.document.words
        self.volume.setVisible(sound_sample(self.document.path, study) is not None)
        for name, action in self._buttons.items():
            key = getattr(study.settings, name)
            self._keys[name].setKey(QKeySequence(key))
            action.setText(literal(words.with_key(self._names[name], key)))
            action.setAccessibleName(words(self._names[name]))
        self._show_question()

    def submit(self, response: Response | Unratable, timed: bool = True) -> None:
        if self._accepts_input():
            self.unsaved = response, time.monotonic() - self._shown_at if timed else math.nan
            self._save()

    def undo(self) -> None:
        session = self.session
        if not (session and self._accepts_input()) or (self.view and self.view.undo_step()):
            return
        if session.can_undo:
            try:
                session.undo()
            except TercetError as error:
                show_error(self, error)
                return
            self._go_on()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.go_on.isVisible():
            self.go_on.click()  # a click on a picture takes the focus from it
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        # Time on another page or on a break is not time spent on this question.
        self._shown_at = time.monotonic()
        self.setFocus()

    def _add_action(self, setting: str, name: Text, action: Callable[[], None]) -> None:
        made = self._buttons[setting] = button("", lambda: self._guard.once(action))
        self._names[setting] = name
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._keys[setting] = shortcut(self, action)

    def _accepts_input(self) -> bool:
        return self.session is not None and not self._controls.isHidden()

    def _choose(self, choice: Choice) -> None:
        if self.go_on.isVisible():
            if time.monotonic() - self._shown_at > SETTLE_S:
                self._go_on()
        elif self.view:
            self.view.choose(choice)

    def _save(self) -> None:
        session = self.session
        if not (session and session.question and self.view and self.unsaved):
            return
        question, (response, seconds) = session.question, self.unsaved
        try:
            session.answer(response, seconds)
        except TercetError as error:
            self._problem_text.setText(self.document.words(Text.NOT_SAVED, cause=error))
            self._show_below(self.problem)
            self.retry.setFocus()
            return
        self.unsaved = None
        if question.reason == Reason.PRACTICE:
            feedback = self.document.words.feedback(question, response)
            self.feedback_text.setText(feedback.words)
            roles = {True: "success", False: "problem", None: "notice"}
            set_role(self._feedback, roles[feedback.right])
            self.view.show_verdicts(feedback.verdicts)
            self._show_below(self._feedback)
            self.go_on.setFocus()
            self._shown_at = time.monotonic()
        else:
            self._go_on()

    def _go_on(self) -> None:
        self._show_question()
        self.moved_on.emit()
        self.document.refit()

    def _show_below(self, shown: QWidget) -> None:
        for part in (self._controls, self.problem, self._feedback):
            part.setVisible(part is shown)

    def _show_question(self) -> None:
        session, self._lacks_media = self.session, False
        if self.isVisible():
            self.setFocus()
        self._show_below(self._controls)
        self._buttons["key_undo"].setEnabled(bool(session and session.can_undo))
        if session is None or session.question is None:
            self._say(Text.NONE_LEFT)
            return
        question = session.question
        view = self.view = self._view_for(question)
        title, hint = self.document.words.heading(question, session.practice_left)
        self.title.setText(title)
        self.setAccessibleName(title)
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
        for name in ("key_left", "key_cant_tell", "key_right"):
            self._keys[name].setEnabled(name in view.answer_keys)
            self._buttons[name].setVisible(name in view.answer_keys)
        self._stage.setCurrentWidget(view)
        self.setFocusProxy(view.focusProxy())  # type: ignore[arg-type]
        if view.has_steps:
            self._buttons["key_undo"].setEnabled(True)  # it has steps of its own to take back
        if self.isVisible():
            self.setFocus()
        self._shown_at = time.monotonic()
        view.show_question(question)

    def _view_for(self, question: Question) -> QuestionView:
        kind = VIEWS[question.kind]
        if kind not in self._views:
            view = self._views[kind] = kind(self.document)
            view.answered.connect(self.submit)
            view.media_missing.connect(self._rebuild_media)
            self._stage.addWidget(view)
        return self._views[kind]

    def _say(self, message: Text, cause: str = "") -> None:
        self.view = None
        self.title.clear()
        self.hint.hide()
        self._message.say(*self.document.words(message, cause=cause).partition("\n")[::2])
        self._stage.setCurrentWidget(self._message)

    def _rebuild_media(self) -> None:
        question = self.session.question if self.session else None
        if question is self._rebuilt_for:
            self._say(Text.UNREADABLE)
            return
        self._rebuilt_for = question
        self._say(Text.NOT_READY)
        self._lacks_media = True
        self.document.prepare()

    def _media_prepared(self, outcome: object) -> None:
        if not self._lacks_media:
            return
        if isinstance(outcome, Exception):
            self._say(Text.MISSING, str(outcome) or self.document.words(Text.CANCELLED))
        else:
            self._show_question()
