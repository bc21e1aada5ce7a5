"""Input acts only where it was meant: not on the next screen, and not while one listens again."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QScrollArea

from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.io.study.file import read_study
from tercet.study import Kind
from tercet.workflow.kinds.table import KINDS

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def end_double_click(widget):
    """Its first half went to whatever was there before."""
    at, none = QPointF(widget.rect().center()), Qt.KeyboardModifier.NoModifier
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        event = QMouseEvent(kind, at, widget.mapToGlobal(at), LEFT, LEFT, none)
        QApplication.sendEvent(widget, event)


def test_only_a_click_or_its_own_key_gives_consent(command, demo_path, open_window, press, qtbot):
    command("set", demo_path, "consent=" + "\n".join(["A line."] * 80))
    window = open_window(demo_path)
    window.start_annotator_mode()
    card = window.findChild(AnnotatorMode).interlude
    press("one", Key.Key_Return, Key.Key_Return, Key.Key_Space, Key.Key_Down)
    end_double_click(card.buttons[0])
    assert card.title.text() == "Before you start"
    assert card.findChild(QScrollArea).verticalScrollBar().value() > 0
    qtbot.mouseClick(card.buttons[0], LEFT)
    assert card.title.text() == "Welcome, one"


def test_a_double_click_marks_nothing_in_the_next_question(annotating, qtbot):
    panel = annotating.panel
    qtbot.mouseClick(panel.view.marks[1], LEFT)
    end_double_click(panel.view.marks[1])
    assert len(read_study(panel.document.path).marks) == 1


@pytest.mark.parametrize("text", ["hidden", "shown"])
def test_a_click_plays_a_sound_again_and_never_places_it(
    text, command, open_window, clock, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr("tercet.gui.questions.items_view.PAUSE_MS", 0)
    clock.has_card, path, table = True, tmp_path / "s.h5", tmp_path / "talk.csv"
    soundfile.write(tmp_path / "talk.wav", 0.3 * np.sin(np.arange(48_000) / 5), 8000)
    rows = "".join(f"{at},{at + 0.3},words {at}\n" for at in range(6))
    table.write_text(f"start_s,end_s,name\n{rows}")
    command("new", path, tmp_path / "talk.wav", "--segments", table, "--questions", "rankings")
    assert command("set", path, f"segment_text={text}")[0] == 0
    page = open_window(path).workspace.show_page("Annotate")
    page._start("one")
    view, items = page.panel.view, page.panel.session.question.items
    qtbot.waitUntil(lambda: view.ready, timeout=20_000)
    assert [clip.text for clip in view.shown] == [f"words {at}" * (text == "shown") for at in items]
    stills = [clip.image for clip in view.shown]
    assert all(stills.count(each) == 1 for each in stills)

    qtbot.mouseClick(view, LEFT, pos=view.places[2].picture.topLeft() + view.rect().center() / 20)
    assert (view.shown[2].player.playing, view.order.items) == (True, (None,) * 4)
    for place in (2, 0, 1):
        qtbot.mouseClick(view.puts[place], LEFT)
    assert not len(read_study(path).answers)  # the order can be heard through first
    qtbot.mouseClick(view.done, LEFT)
    study = read_study(path)
    (known,) = KINDS[Kind.RANKING].as_known(study, study.standing)
    assert list(known.items) == [items[place] for place in (3, 1, 0, 2)]
