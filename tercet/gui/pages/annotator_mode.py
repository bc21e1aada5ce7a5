"""A full screen for one annotator after another, with no plot, times or others' answers."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QWidget

from tercet.gui.actions.notices import MediaNotice
from tercet.gui.document import Document
from tercet.gui.questions.interlude import InterludeCard
from tercet.gui.questions.panel import QuestionPanel
from tercet.gui.widgets.controls import button, literal, progress_bar
from tercet.gui.widgets.layouts import PAGE_MARGIN, centred, column, form, frame, row, stack
from tercet.gui.widgets.name_form import NameForm
from tercet.workflow.sitting.sitting import Sitting
from tercet.workflow.texts import Text


class AnnotatorMode(QWidget):
    def __init__(self, document: Document, leave: Callable[[], object]) -> None:
        super().__init__()
        self.document, self._left, words = document, leave, document.words
        # New people start with the construct that the lead had chosen.
        self._first = document.study.constructs[document.construct].key
        self._sitting: Sitting | None = None
        document.figures_hidden = True
        self.constructs = QComboBox()
        self._construct_field = frame(form((words(Text.ABOUT), self.constructs)))
        self._construct_field.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.name_form = NameForm(words, self._start_sitting, self._construct_field, private=True)
        self.leave_button = button(literal(words(Text.LEAVE)), self._leave, "link")
        self.leave_button.setAutoDefault(True)
        self._welcome = centred(
            frame(column(self.name_form, row(None, self.leave_button, None))), 480
        )
        if words.right_to_left:  # questions are not mirrored, as A stays on the left key's side
            self._welcome.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.interlude, self.panel = InterludeCard(document, self._take), QuestionPanel(document)
        self._bar = progress_bar(words(Text.PROGRESS))
        pause = button(literal(words.with_key(Text.PAUSE, "Esc")), self._escape, "link")
        top = row(self._bar, pause, grow=self._bar)
        self._asking = frame(
            column(top, self.panel, spacing=0, margin=PAGE_MARGIN, grow=self.panel)
        )
        self._stack = stack(self._welcome, self.interlude, self._asking)
        self.setLayout(column(MediaNotice(document), self._stack, spacing=0, grow=self._stack))
        escape = QShortcut(QKeySequence("Escape"), self, autoRepeat=False)
        escape.activated.connect(self._escape)
        if document.study.packed_for:  # there is no name to type
            self.name_form.name.setReadOnly(True)
            begin = QShortcut(QKeySequence(document.study.settings.key_left), self._welcome)
            begin.activated.connect(self.name_form.start_button.click)
            self.name_form.setFocusProxy(self.name_form.start_button)
        self.panel.moved_on.connect(self._moved_on)
        self._greet()

    def _greet(self) -> None:
        self._sitting = None
        self.document.take_in()
        study, words = self.document.study, self.document.words
        self.name_form.name.clear()
        self.name_form.offer(study)
        self.name_form.note.setText(words(Text.SAME_NAME))
        self.constructs.clear()
        self.constructs.addItems([words(Text.WHATEVER), *(each.name for each in study.constructs)])
        self._construct_field.setVisible(len(study.constructs) > 1)
        self._stack.setCurrentWidget(self._welcome)

    def _start_sitting(self, name: str) -> None:
        document, index = self.document, self.constructs.currentIndex()
        chosen = index - 1 if index else None
        keys = [construct.key for construct in document.study.constructs]
        first = keys.index(self._first) if self._first in keys else 0
        self._sitting = Sitting(document.store, name, chosen, first, document.rng)
        self._show(self._sitting)

    def _take(self, step: Text) -> None:
        if sitting := self._sitting:
            sitting.take(step)
            if step == Text.BEGIN:
                self.panel.set_session(sitting.session)
            self._show(sitting)

    def _moved_on(self) -> None:
        if sitting := self._sitting:
            sitting.moved_on()
            self._show(sitting)

    def _show(self, sitting: Sitting) -> None:
        if sitting.session is not self.document.session:
            self.document.follow(sitting.session)
        share, count = sitting.progress
        self._bar.setValue(round(1000 * share))
        self.panel.status.setText(count)
        if sitting.over:
            self._greet()
        elif sitting.interlude:
            self._stack.setCurrentWidget(self.interlude)
            self.interlude.say(sitting.interlude)
        else:
            self._stack.setCurrentWidget(self._asking)

    def _escape(self) -> None:
        sitting, shown = self._sitting, self._stack.currentWidget()
        if shown is self._welcome:
            self._leave()
        elif shown is self._asking and sitting and not self.panel.unsaved:
            sitting.pause()
            self._show(sitting)

    def _leave(self) -> None:
        self.document.session, self.document.figures_hidden = None, False
        self.document.finalise()
        self._left()
