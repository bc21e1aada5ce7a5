import csv
import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from tercet.engine.results.measures import correlation
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice

Key = Qt.Key


def brightness(picture):
    return picture.image.pixelColor(picture.image.rect().center()).red()


def look_and_answer(page, press):
    """Goes by the pixels on screen alone, as a person does."""
    view = page.panel.view
    reference, a, b = [255, *map(brightness, view.shown)][-3:]
    assert (len(view.shown) == 2) == (page.panel.title.text() == "Which shows more glow?")
    press(Key.Key_Left if abs(a - reference) < abs(b - reference) else Key.Key_Right)


def test_from_a_video_to_a_csv_by_keyboard_with_a_restart(
    new_window, make_video, press, pick, settle, qtbot, read_message, tmp_path
):
    truth = 0.5 + 0.45 * np.sin(np.arange(20) / 2.2)
    window = new_window()
    pick(make_video("clip.mp4", truth))
    press(Key.Key_Return)
    settle()
    window.activateWindow()
    press("glow", Key.Key_Tab, "dim", Key.Key_Tab, "bright", Key.Key_Return)
    settle()
    press("annotator 1", Key.Key_Return)
    for _ in range(60):
        look_and_answer(window.workspace.show_page("Annotate"), press)
        settle()
    window.close()

    window = new_window()
    press(Key.Key_Tab, Key.Key_Tab, Key.Key_Tab, Key.Key_Down, Key.Key_Return)  # the recent study
    settle()
    window.activateWindow()
    press(Key.Key_Return)  # the name is remembered
    page = window.workspace.show_page("Annotate")
    assert page.panel.status.text() == "60 answers saved"
    for _ in range(60):
        look_and_answer(page, press)
        settle()
    assert page.card.answers.value.text() == "120"

    pick(tmp_path / "label.csv")
    press(Key.Key_E, modifier=Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: QApplication.activeWindow() not in (window, None))
    press(Key.Key_Return)
    assert "label.csv" in read_message()
    with (tmp_path / "label.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["video"], row["construct"]) for row in rows} == {("clip", "glow")}
    assert correlation([float(row["label"]) for row in rows], truth) > 0.95


def test_a_held_key_answers_once(annotating, press):
    press(Key.Key_Left)
    for _ in range(5):
        held = QKeyEvent(
            QEvent.Type.KeyPress, Key.Key_Left, Qt.KeyboardModifier.NoModifier, "", True
        )
        QApplication.sendEvent(annotating.panel, held)
    assert annotating.panel.session.n_mine == 1
    again = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Left, Qt.KeyboardModifier.NoModifier, "", False)
    QApplication.sendEvent(annotating.panel, again)
    assert annotating.panel.session.n_mine == 2


def test_a_held_key_that_arrives_as_a_release_and_a_press_answers_once(annotating):
    """As X11 sends it to a busy computer: not marked as a repeat, but at one instant."""

    def blocks_shortcuts(released_at, pressed_at):
        for kind, moment in (
            (QEvent.Type.KeyRelease, released_at),
            (QEvent.Type.ShortcutOverride, pressed_at),
        ):
            event = QKeyEvent(kind, Key.Key_Left, Qt.KeyboardModifier.NoModifier)
            event.setTimestamp(moment)
            event.ignore()
            QApplication.sendEvent(annotating.window().windowHandle(), event)
        return event.isAccepted()

    assert blocks_shortcuts(1000, 1000)
    assert not blocks_shortcuts(1000, 1060)


def test_a_double_click_answers_once(annotating, qtbot):
    view = annotating.panel.view
    reference, _, b = (place.picture.center() for place in view.places)
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=reference)
    assert annotating.panel.session.n_mine == 0
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=b)
    qtbot.mouseDClick(view, Qt.MouseButton.LeftButton, pos=b)
    assert read_study(annotating.document.path).answers["choice"].tolist() == [Choice.RIGHT]


def test_cant_tell_and_undo(annotating, press):
    first = annotating.panel.session.question
    press(Key.Key_Down, Key.Key_Right, Key.Key_Backspace)
    press(Key.Key_Z, modifier=Qt.KeyboardModifier.ControlModifier)
    assert annotating.panel.session.question == first
    study = read_study(annotating.document.path)
    assert study.answers["choice"].tolist() == [Choice.CANT_TELL, Choice.RIGHT]
    assert not len(study.standing)


def test_the_three_pictures_are_equally_large(annotating):
    sizes = {picture.size().toTuple() for picture in annotating.panel.view.pictures}
    assert len(sizes) == 1
    assert sizes.pop()[0] > 300


@pytest.mark.slow
def test_the_simulated_annotator_converges_and_the_plot_holds_still(annotating, qtbot):
    document, drawn = annotating.document, []
    document.label_changed.connect(lambda: drawn.append(annotating.card.plot.label))
    annotating.simulate_button.click()
    qtbot.waitUntil(lambda: len(document.study.answers) >= 260, timeout=300_000)
    annotating.simulate_button.click()
    assert correlation(document.label.values, document.study.curves[0].values) > 0.9
    assert [person.name for person in document.study.annotators] == ["Simulated annotator"]
    drawn = [label for label in drawn if label]
    assert min(correlation(a.values, b.values) for a, b in itertools.pairwise(drawn)) >= 0
    assert [label.values.std() for label in drawn] == pytest.approx([1] * len(drawn))


def test_a_label_that_turns_over_relabels_the_axis_until_the_user_turns_the_plot(
    demo_path, answer_as, open_window
):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 150)
    window = open_window(demo_path)
    document, card = window.document, window.workspace.show_page("Annotate").card
    card.plot.setMinimumHeight(900)  # room for the whole title, in any font
    before, axis = card.plot.label.values, card.plot.plotItem.getAxis("left")
    document.label = replace(document.label.flipped(), direction_known=True)
    document.label_changed.emit()
    assert card.plot.label.values == pytest.approx(before)
    assert axis.labelText == "brightness (bright → dim)"
    card.turn.click()
    assert card.plot.label.values == pytest.approx(-before)
    assert axis.labelText == "brightness (dim → bright)"
    assert not card.turn.isVisible()


def test_on_a_full_disk_the_answer_stays_in_hand(annotating, press, full_disk):
    panel, question = annotating.panel, annotating.panel.session.question
    with full_disk():
        press(Key.Key_Right, Key.Key_Left)
    assert panel.problem.isVisible()
    assert panel.session.question == question
    press(Key.Key_Space)  # Try again
    assert not panel.problem.isVisible()
    (saved,) = read_study(annotating.document.path).answers
    assert (saved["reference"], saved["choice"]) == (question.items[0], Choice.RIGHT)


def test_when_the_drive_vanishes_the_study_is_saved_elsewhere(
    annotating, press, pick, settle, tmp_path
):
    press(Key.Key_Left)
    shutil.rmtree(annotating.document.path.parent, ignore_errors=True)  # Windows keeps the lock
    press(Key.Key_Right)
    assert annotating.panel.problem.isVisible()
    pick(tmp_path / "rescued.h5")
    press(Key.Key_Tab, Key.Key_Space)
    settle()
    assert read_study(tmp_path / "rescued.h5").answers["choice"].tolist() == [0, 1]


def test_a_deleted_media_folder_is_rebuilt_while_answering(annotating, press, settle):
    shutil.rmtree(annotating.document.path.with_suffix(".media"))
    press(Key.Key_Left, Key.Key_Left)
    assert annotating.panel.session.n_mine == 1  # nobody answers about pictures they cannot see
    settle()
    press(Key.Key_Left)
    assert annotating.panel.session.n_mine == 2
