"""The sorting screen: pictures on the left, bins on the right."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QDialog, QFrame

from tercet.gui.document import Document
from tercet.gui.questions.clips import Clip
from tercet.gui.questions.sort_board import SortBoard
from tercet.gui.questions.sort_example import sorting_example
from tercet.gui.questions.sort_state import SortState
from tercet.gui.questions.view import QuestionView
from tercet.gui.widgets.controls import button, literal, text
from tercet.gui.widgets.item_images import question_image
from tercet.gui.widgets.layouts import column, row
from tercet.study import NONE, Choice, Question, Unratable
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text

_TILE_PIXELS = 480


class LargerView(QFrame):
    """Covers the unsorted pictures and leaves the bins in sight, so that sorting can go on."""

    def __init__(self, board: SortBoard, words: Wording) -> None:
        super().__init__(board)
        self.setProperty("role", "stage")
        self.clip, self.item = Clip(), -1
        self.clip.player.ended.connect(self._repeat)
        caption = text(words(Text.LARGER), "caption", centred=True)
        self.setLayout(column(self.clip, caption, spacing=4, margin=4, grow=self.clip))
        self.hide()

    def show_item(self, document: Document, item: int) -> bool:
        """Returns whether all that it needs is on disk."""
        self.item = item
        loaded = self.clip.load(document, item)
        self.clip.player.play()
        return loaded

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        self.item = -1
        self.clip.player.unload()

    def _repeat(self) -> None:
        self.clip.rest()
        self.clip.player.play()


class SortView(QuestionView):
    answer_keys = ()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.question: Question | None = None
        self._for_gold = False
        self.board = SortBoard(words := document.words)
        self.larger = LargerView(self.board, words)
        self.status = text(role="caption", wrap=False)
        self.done = button(literal(words.with_key(Text.DONE, "Enter")), self.finish, "primary")
        self.done.setAccessibleName(words(Text.DONE))
        self.help = button(words(Text.HOW_TO_SORT), self._explain, "replay")
        for each in (self.done, self.help):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        below = row(self.status, None, self.help, self.done)
        self.setLayout(column(self.board, below, spacing=8, margin=10, grow=self.board))
        self.setFocusProxy(self.board)
        self.board.installEventFilter(self)
        self.board.changed.connect(self._refresh)
        self.board.finished.connect(self.finish)
        self.board.enlarge_toggled.connect(self._toggle_larger)

    def show_question(self, question: Question) -> None:
        path, study = self.document.path, self.document.study
        self.question = question
        self.larger.hide()
        images = [
            question_image(path, study, item, _TILE_PIXELS, str(place + 1))
            for place, item in enumerate(question.items)
        ]
        self.board.locked = any(image.isNull() for image in images)
        fresh = SortState(len(images), study.settings.sort_bins + 1)
        self.board.mark_key = keys_for(study.settings, question.kind).mark[0]
        state = self.draft_for(question, fresh)
        self.board.show_sort(state, [] if self.board.locked else images)
        self.board.announce()
        if self.board.locked:
            self.media_missing.emit()

    def take_gold_answers(self) -> None:
        """The lead sorts only a few pictures, and leaves the rest where they are."""
        self._for_gold = True
        self.done.setText("Keep as a sentinel")
        self.status.hide()

    def choose(self, choice: Choice) -> None:
        """A sort has no sides."""

    def show_verdicts(self, verdicts: Sequence[bool | None]) -> None:
        self.board.verdicts = verdicts
        self.board.update()

    def undo_step(self) -> bool:
        return self.board.undo()

    def finish(self) -> None:
        state = self.board.state
        if self._for_gold:
            self.answered.emit(tuple(at if at < state.n_bins - 1 else NONE for at in state.bins))
        elif not self.board.locked and not state.unsorted:
            self.board.locked = True
            self.larger.hide()
            self.board.announce()
            marked = tuple(state.pile(state.n_bins - 1))
            self.answered.emit(Unratable(marked, state.bins) if marked else state.bins)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.larger.setGeometry(0, 0, self.board.width() // 2, self.board.height())
        # Escape closes the larger view before it does anything else, such as pause.
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if not (escape and self.larger.isVisible()):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.larger.hide()
        event.accept()
        return True

    def _toggle_larger(self) -> None:
        self.larger.setVisible(not self.larger.isVisible())
        self._show_larger()

    def _show_larger(self) -> None:
        if self.question and self.larger.isVisible():
            item = self.question.items[self.board.state.current]
            if item != self.larger.item and not self.larger.show_item(self.document, item):
                self.media_missing.emit()

    def _refresh(self) -> None:
        left = len(self.board.state.unsorted)
        status = Text.TO_SORT if left else Text.ALL_SORTED
        self.status.setText(self.document.words(status, count=left))
        self.done.setEnabled((self._for_gold or not left) and not self.board.locked)
        self._show_larger()

    def _explain(self) -> None:
        assert self.question is not None
        dialog, words = QDialog(self), self.document.words
        dialog.setWindowTitle(words(Text.HOW_TO_SORT))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setMinimumWidth(560)
        task, controls = map(text, words.instructions(self.question.kind))
        close = row(None, button(words(Text.CLOSE), dialog.accept, "primary"))
        dialog.setLayout(column(task, sorting_example(words), controls, close, margin=20))
        dialog.finished.connect(lambda _: self.board.setFocus())
        dialog.open()
