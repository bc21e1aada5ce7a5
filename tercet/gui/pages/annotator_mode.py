"""Full screen for one annotator after another. Blind: no plot, times or other people's answers."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from tercet.errors import InputError
from tercet.gui.dialogs import show_error
from tercet.gui.document import Document
from tercet.gui.media_notice import MediaNotice
from tercet.gui.name_form import NameForm
from tercet.gui.questions.panel import QuestionPanel, key_in_words
from tercet.gui.questions.sort_example import sorting_controls, sorting_example, sorting_task
from tercet.gui.widgets import (
    PAGE_MARGIN,
    button,
    centred,
    column,
    form,
    frame,
    progress_bar,
    row,
    text,
)
from tercet.study import Construct, Settings, name_key
from tercet.workflow.media import has_pictures
from tercet.workflow.questions.asking import Session, constructs_left
from tercet.workflow.sampling import MIN_ITEMS
from tercet.workflow.summary import counted

if TYPE_CHECKING:
    from tercet.gui.window import MainWindow

_ANSWERS_AS_LONG_AS_A_SORT = 7  # so that the usual break comes after 15 sorts

Action = tuple[str, Callable[[], object]]


def start_annotator_mode(document: Document) -> None:
    if not has_pictures(document.study) or document.study.n_items < MIN_ITEMS:
        show_error(document.window, InputError("The study has no pictures to ask about yet."))
        return
    window = cast("MainWindow", document.window)
    window.show_full_screen(AnnotatorMode(document, window))


class Interlude(QWidget):
    """Instructions, a break or the closing page. Enter goes on; the answer keys do nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.body = text(role="title"), text()
        self._actions: list[Action] = []
        self.buttons = [
            button("", lambda: self._actions[0][1](), "primary"),
            button("", lambda: self._actions[1][1]()),
        ]
        for each in self.buttons:
            each.setAutoDefault(True)
        self.example = sorting_example()
        parts = (self.title, self.body, self.example, row(*self.buttons, None))
        content = column(*parts, spacing=18, margin=32)
        self.setLayout(column(centred(frame(content, "card"), 680)))

    def say(self, title: str, body: str, *actions: Action) -> None:
        self.title.setText(title)
        self.body.setText(body)
        self.example.hide()
        self._actions = list(actions)
        self.buttons[1].setVisible(len(actions) > 1)
        for each, (words, _) in zip(self.buttons, actions, strict=False):
            each.setText(words)


class AnnotatorMode(QWidget):
    def __init__(self, document: Document, window: "MainWindow") -> None:
        super().__init__()
        self.document, self._window = document, window
        self._first = document.construct  # where the lead was: new people start here
        self._sat_down_at, self._answered_before, self._rested_at = 0.0, 0, 0
        self.constructs = QComboBox()
        self._construct_field = frame(form(("Questions about", self.constructs)))
        self._construct_field.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.name_form = NameForm(self._sit_down, self._construct_field)
        self.leave_button = button("Leave annotator mode", self._leave, "link")
        self.leave_button.setAutoDefault(True)
        self._welcome = centred(
            frame(column(self.name_form, row(None, self.leave_button, None))), 480
        )
        self.interlude, self.panel = Interlude(), QuestionPanel(document)
        self._bar = progress_bar("Progress")
        top = row(self._bar, button("Pause   Esc", self._escape, "link"), grow=self._bar)
        self._asking = frame(
            column(top, self.panel, spacing=0, margin=PAGE_MARGIN, grow=self.panel)
        )
        self._stack = QStackedWidget()
        for page in (self._welcome, self.interlude, self._asking):
            self._stack.addWidget(page)
        self.setLayout(column(MediaNotice(document), self._stack, spacing=0, grow=self._stack))
        escape = QShortcut(QKeySequence("Escape"), self)
        escape.setAutoRepeat(False)
        escape.activated.connect(self._escape)
        self.panel.moved_on.connect(self._moved_on)
        self._greet()

    def _greet(self) -> None:
        study = self.document.study
        self.name_form.name.clear()
        self.name_form.offer(study)
        self.name_form.note.setText("Use the same name each time, to go on where you stopped.")
        self.constructs.clear()
        self.constructs.addItems(["Whatever is next", *(each.name for each in study.constructs)])
        self._construct_field.setVisible(len(study.constructs) > 1)
        self._stack.setCurrentWidget(self._welcome)

    def _sit_down(self, name: str) -> None:
        document, settings = self.document, self.document.study.settings
        if (owner := document.study.packed_for) and name_key(name) != name_key(owner):
            raise InputError(f"This pack is for {owner}. Ask the study's lead for your own.")
        chosen = self.constructs.currentIndex() - 1
        if chosen < 0:
            chosen = (constructs_left(document.study, name, self._first) or [self._first])[0]
        document.choose_construct(chosen)
        session = document.start_session(name, settings.practice)
        self._sat_down_at = time.monotonic()
        self._answered_before = self._rested_at = session.n_mine
        if self._reason_to_stop(session):
            self._close(session)
            return
        greeting = "Welcome back" if session.n_mine else "Welcome"
        body = _instructions(settings, document.study.constructs[session.construct], session)
        self._say(f"{greeting}, {session.name}", body, ("Begin", lambda: self._begin(session)))
        sorts = document.study.constructs[session.construct].questions != "triplets"
        self.interlude.example.setVisible(sorts)

    def _begin(self, session: Session) -> None:
        self.panel.set_session(session)
        self._ask()

    def _ask(self) -> None:
        self._stack.setCurrentWidget(self._asking)
        self._moved_on()

    def _moved_on(self) -> None:
        session, settings = self.panel.session, self.document.study.settings
        if session is None:
            return
        since_rest = session.n_mine - self._rested_at
        if self.document.study.constructs[session.construct].questions == "sorts":
            since_rest *= _ANSWERS_AS_LONG_AS_A_SORT
        goal, done = (
            (settings.quota, session.n_mine) if settings.quota else (settings.block, since_rest)
        )
        self._bar.setValue(round(1000 * done / goal) if goal else 0)
        of = f"{session.n_mine:,} of {settings.quota:,} answers"
        self.panel.status.setText(of if settings.quota else counted(session.n_mine, "answer"))
        if self._reason_to_stop(session):
            self._close(session)
        elif settings.block and since_rest >= settings.block:
            self._rested_at = session.n_mine
            self._pause(
                session, "Time for a break", "Rest your eyes, and go on when you are ready."
            )

    def _reason_to_stop(self, session: Session) -> str:
        settings = self.document.study.settings
        if session.question is None or 0 < settings.quota <= session.n_mine:
            return "You have answered all your questions on this."
        if 0 < settings.time_limit_min * 60 <= time.monotonic() - self._sat_down_at:
            return "The time for this sitting is up."
        return ""

    def _pause(self, session: Session, title: str, advice: str) -> None:
        body = f"All your answers so far are saved. {advice}"
        stop = ("Stop for now", lambda: self._close(session))
        self._say(title, body, ("Go on", self._ask), stop)

    def _close(self, session: Session) -> None:
        given = counted(max(session.n_mine - self._answered_before, 0), "answer")
        reason = self._reason_to_stop(session) or "You can go on later under the same name."
        actions: list[Action] = [("Finish", self._greet)]
        left = constructs_left(self.document.study, session.name, self._first)
        if others := [construct for construct in left if construct != session.construct]:

            def go_on() -> None:
                self.constructs.setCurrentIndex(others[0] + 1)
                self._sit_down(session.name)

            # Whoever has finished one set is led on to the next.
            done = session.question is None or session.construct not in left
            actions.insert(0 if done else 1, ("Go on to the next set", go_on))
        self._say("Thank you", f"{reason} You gave {given} in this sitting, all saved.", *actions)

    def _say(self, title: str, body: str, *actions: Action) -> None:
        self.interlude.say(title, body, *actions)
        self._stack.setCurrentWidget(self.interlude)
        self.interlude.buttons[0].setFocus()

    def _escape(self) -> None:
        session = self.panel.session
        if self._stack.currentWidget() is self._welcome:
            self._leave()
        elif self._stack.currentWidget() is self._asking and session and not self.panel.unsaved:
            self._pause(session, "Paused", "")

    def _leave(self) -> None:
        self.document.session = None
        self._window.leave_full_screen(self)


def _instructions(settings: Settings, construct: Construct, session: Session) -> str:
    thing = "clip" if settings.clip_s else "picture"
    ends = f", from {construct.low} to {construct.high}" if construct.low and construct.high else ""
    paragraphs = [settings.instructions.strip(), construct.instructions.strip()]
    if construct.questions != "sorts":
        left, right, unsure, undo = map(
            key_in_words,
            (settings.key_left, settings.key_right, settings.key_cant_tell, settings.key_undo),
        )
        paragraphs += [
            f"You will see a reference {thing} and two others, A and B. Choose the one that is "
            f"more like the reference in {construct.name}{ends}. Ignore everything else.",
            f"Press {left} for A, {right} for B, {unsure} if you can't tell, and {undo} to undo. "
            "Many are close calls: go by your first impression.",
        ]
    if construct.questions != "triplets":
        paragraphs += [sorting_task(construct, settings), sorting_controls(settings)]
    if session.practice_left:
        paragraphs.append(f"First you get {counted(session.practice_left, 'practice question')}.")
    return "\n\n".join(filter(None, paragraphs))
