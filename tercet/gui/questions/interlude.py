"""Instructions, the sound check, a break or the closing page."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QWidget

from tercet.gui.document import Document
from tercet.gui.questions.clips import Clip
from tercet.gui.questions.sort_example import sorting_example
from tercet.gui.questions.view import guarded, shortcut
from tercet.gui.widgets.controls import button, literal, text
from tercet.gui.widgets.layouts import centred, column, frame, row
from tercet.gui.widgets.speaker import Volume
from tercet.workflow.sitting.sitting import MOST_EXAMPLES, SETTLE_S, Interlude
from tercet.workflow.texts import Text

_SCROLLING = ("up", "down", "space", "pgup", "pgdown")
_PAGES_SCROLLED: dict[int, float] = {
    Qt.Key.Key_Up: -0.1,
    Qt.Key.Key_Down: 0.1,
    Qt.Key.Key_PageUp: -0.9,
    Qt.Key.Key_PageDown: 0.9,
    Qt.Key.Key_Space: 0.9,
}


class _Example(QWidget):
    """A click plays it."""

    def __init__(self) -> None:
        super().__init__()
        self.clip, self.value = Clip(), text(role="strong", centred=True)
        self.clip.setFixedHeight(120)
        self.setLayout(column(self.clip, self.value, spacing=2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clip.player.play()


class InterludeCard(QWidget):
    def __init__(self, document: Document, take: Callable[[Text], object]) -> None:
        super().__init__()
        self._document, words, settings = document, document.words, document.study.settings
        self.title, self.body = text(role="title"), text()
        self._steps: tuple[Text, ...] = ()
        self.buttons = [
            button("", lambda at=at: take(self._steps[at]), "" if at else "primary")  # type: ignore[misc]
            for at in range(3)
        ]
        self.example = sorting_example(words)
        self.examples = [_Example() for _ in range(MOST_EXAMPLES)]
        self._examples = frame(column(text(words(Text.EXAMPLES), "muted"), row(*self.examples)))
        self.sample, self.no_sound = Clip(), text(words(Text.NO_SOUND), "bad")
        self.sample.setParent(self)
        self.sample.hide()
        self.sample.player.moved.connect(
            lambda _: self.no_sound.setVisible(self.sample.player.sound_missed)
        )
        self.play_button = button(literal(words(Text.PLAY_SAMPLE)), self.sample.player.play)
        controls = row(self.play_button, Volume(words(Text.VOLUME)), None, spacing=24)
        self._sound_check = frame(column(controls, self.no_sound))
        for each in (*self.buttons, self.play_button):
            guarded(each).setAutoDefault(True)
        # The buttons always run from the left, as their keys do.
        buttons = frame(row(*self.buttons, None))
        buttons.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        extras = self.example, self._examples, self._sound_check
        content = column(self.title, self.body, *extras, buttons, spacing=18, margin=32)
        self._area = centred(frame(content, "card"), 880)
        self.setLayout(column(self._area))
        self._shown_at = 0.0
        self._keys = settings.key_left, settings.key_right, settings.key_cant_tell
        self._shortcuts = [shortcut(self, partial(self._press, at)) for at in range(3)]
        if words.right_to_left:
            self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)

    def say(self, interlude: Interlude) -> None:
        document, self._steps = self._document, interlude.steps
        self._silence()
        self.title.setText(interlude.title)
        self.body.setText(interlude.body)
        self.example.setVisible(interlude.shows_sorting)
        self._examples.setVisible(bool(interlude.examples))
        for at, each in enumerate(self.buttons):
            each.setVisible(at < len(self._steps))
        for at, example in enumerate(self.examples):
            example.setVisible(at < len(interlude.examples))
        # A page that is there to be read leaves the keys that scroll to their usual job.
        is_read = len(self._steps) < len(self._keys)
        keys = ["" if is_read and key.lower() in _SCROLLING else key for key in self._keys]
        for bound, key in zip(self._shortcuts, keys, strict=True):
            bound.setKey(QKeySequence(key))
        for each, step, key in zip(self.buttons, self._steps, keys, strict=False):
            each.setText(literal(document.words.with_key(step, key).rstrip()))
        for example, (item, value) in zip(self.examples, interlude.examples, strict=False):
            example.clip.load(document, item)
            example.value.setText(f"{'►  ' * example.clip.plays}{value:g}")
        self._sound_check.setVisible(interlude.sample is not None)
        self.no_sound.hide()
        if interlude.sample is not None and self.sample.load(document, interlude.sample):
            self.sample.player.play()
        self._area.verticalScrollBar().setValue(0)
        # Consent is never given by a Space or an Enter that was meant for something else.
        (self if Text.AGREE in self._steps else self.buttons[0]).setFocus()
        self._shown_at = time.monotonic()

    def _press(self, at: int) -> None:
        """Answer keys press the buttons, so that a response box with only those is enough."""
        has_button = at < len(self._steps) or len(self._steps) == 1
        if has_button and time.monotonic() - self._shown_at > SETTLE_S:
            self.buttons[at % len(self._steps)].click()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self._area.verticalScrollBar()
        pages = _PAGES_SCROLLED.get(event.key())
        if pages is None:
            super().keyPressEvent(event)
        else:
            bar.setValue(bar.value() + round(pages * bar.pageStep()))

    def hideEvent(self, event: QHideEvent) -> None:
        self._silence()

    def _silence(self) -> None:
        for clip in (self.sample, *(example.clip for example in self.examples)):
            if clip.player.copy:
                clip.player.unload()
