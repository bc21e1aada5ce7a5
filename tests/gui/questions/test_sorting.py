"""The sorting screen and the Explore page, in the real window."""

import csv
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from tercet.engine.results.measures import correlation
from tercet.gui.actions.sentinel_dialog import edit_sentinels
from tercet.gui.actions.study_actions import edit_construct
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.questions.sort_state import UNSORTED
from tercet.io.study.file import media_folder, read_study
from tercet.study import Kind, Reason
from tercet.workflow.evaluation.demo import demo_truths
from tercet.workflow.kinds.sets import each_set
from tercet.workflow.kinds.sort import SORT
from tercet.workflow.sitting.session import Session

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton


@pytest.fixture
def start_sorting(open_window, sorting_path, press, settle):
    def start():
        page = open_window(sorting_path).workspace.show_page("Annotate")
        press("annotator 1", Key.Key_Return)
        settle()
        return page.panel

    return start


def drag(board, start, end):
    QTest.mousePress(board, LEFT, pos=start)
    QTest.mouseMove(board, (start + end) / 2)
    QTest.mouseMove(board, end)
    QTest.mouseRelease(board, LEFT, pos=end)


def saved_sorts(path):
    study = read_study(path)
    return [(tuple(m["item"]), tuple(m["bin"])) for m in each_set(study, study.standing)]


def test_sorting_by_mouse(start_sorting, sorting_path):
    view = start_sorting().view
    board, items = view.board, view.question.items

    def tile(place):
        return board.places.tiles[place].center()

    def box(number):
        return board.places.bins[number].topLeft() + QPoint(8, 8)

    drag(board, tile(0), box(1))
    assert board.places.bins[1].contains(tile(0))
    drag(board, tile(0), box(2))
    drag(board, tile(1), box(2))
    drag(board, tile(1), board.places.pool.center())
    drag(board, tile(2), QPoint(-50, -50))
    assert board.state.bins[:3] == (2, UNSORTED, UNSORTED)

    QTest.mouseClick(board, LEFT, pos=tile(1))
    QTest.mouseClick(board, LEFT, Modifier.ControlModifier, tile(2))
    drag(board, tile(2), box(0))
    QTest.mouseClick(board, LEFT, pos=tile(3))
    QTest.mouseClick(board, LEFT, pos=box(3))
    assert board.state.bins[:5] == (2, 0, 0, 3, UNSORTED)

    QTest.mouseClick(board, LEFT, pos=tile(7))
    QTest.mouseDClick(board, LEFT, pos=tile(7))
    assert view.larger.isVisible() and view.larger.item == items[7]
    QTest.mouseClick(view.larger, LEFT)
    assert not view.larger.isVisible() and not view.done.isEnabled()

    drag(board, QPoint(1, 1), board.places.pool.bottomRight())
    drag(board, tile(19), box(4))
    QTest.mouseClick(view.done, LEFT)
    assert saved_sorts(sorting_path) == [(items, (2, 0, 0, 3, *[4] * 16))]
    assert len(board.state.unsorted) == 20


def test_sorting_by_keyboard_with_undo(start_sorting, sorting_path, press):
    view = start_sorting().view
    board, items = view.board, view.question.items
    press("129", Key.Key_Return)
    QApplication.sendEvent(
        board, QKeyEvent(QEvent.Type.KeyPress, Key.Key_3, Modifier(0), "3", True)
    )
    assert board.state.bins[:3] == (0, 1, UNSORTED) and not saved_sorts(sorting_path)

    press(Key.Key_Backspace)
    assert board.state.bins[:2] == (0, UNSORTED) and board.state.current == 1
    press(Key.Key_Right, modifier=Modifier.ShiftModifier)
    press("3", Key.Key_Space)
    assert view.larger.item == items[3]
    press("4")
    assert view.larger.item == items[4]
    press(Key.Key_Escape)
    assert not view.larger.isVisible()
    press(Key.Key_A, modifier=Modifier.ControlModifier)
    press("5", Key.Key_Return, Key.Key_Return)
    given = (0, 2, 2, 3, *[4] * 16)
    assert saved_sorts(sorting_path) == [(items, given)]

    press(Key.Key_Backspace)
    assert not saved_sorts(sorting_path) and board.state.bins == given
    press("0", "2", Key.Key_Return)
    assert saved_sorts(sorting_path) == [(items, (0, 2, 2, 3, 1, *[4] * 15))]


def test_a_mix_hands_the_keys_from_sort_to_triplet(start_sorting, sorting_path, command, press):
    command("questions", sorting_path, "mixed")
    start_sorting()
    press("12" * 10, Key.Key_Return, Key.Key_Left, Key.Key_Right)
    assert read_study(sorting_path).answers["kind"].tolist() == [Kind.SORT, *[Kind.TRIPLET] * 2]


def test_the_larger_view_plays_a_clip(start_sorting, sorting_path, command, press, qtbot):
    assert command("set", sorting_path, "clip_s=1")[0] == 0
    view = start_sorting().view
    press(Key.Key_Space)
    qtbot.waitUntil(lambda: view.larger.clip.player.playing)
    press(Key.Key_Space)
    assert not view.larger.clip.player.playing


def test_lost_pictures_are_made_again(start_sorting, sorting_path, press, settle):
    panel = start_sorting()
    shutil.rmtree(media_folder(sorting_path))
    press("12" * 10, Key.Key_Return, "1")
    settle()
    press("21" * 10, Key.Key_Return)
    assert [bins[:2] for _, bins in saved_sorts(sorting_path)] == [(0, 1), (1, 0)]
    assert len(panel.view.board.images) == 20


def test_annotator_mode_explains_practises_and_stops(
    open_window, sorting_path, command, press, qtbot
):
    command("set", sorting_path, "quota=1", "sort_size=10", "sort_bins=2")
    window = open_window(sorting_path)
    window.start_annotator_mode()
    mode = window.findChild(AnnotatorMode)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    press("annotator 1", Key.Key_Return)
    assert "10 pictures at a time into up to 2 bins" in mode.interlude.body.text()
    assert mode.interlude.example.isVisible()
    press(Key.Key_Return, "12" * 5, Key.Key_Return)
    assert mode.panel.feedback_text.isVisible()
    press(Key.Key_Return, Key.Key_Return, "21" * 5, Key.Key_Return)
    assert mode.interlude.title.text() == "Thank you" and not mode.interlude.example.isVisible()
    assert read_study(sorting_path).answers["reason"].tolist() == [Reason.PRACTICE, Reason.RANDOM]


def test_the_lead_sets_a_sentinel_from_part_of_a_sort(open_window, sorting_path):
    edit_sentinels(open_window(sorting_path).document)
    dialog = QApplication.activeModalWidget()
    items = dialog.view.question.items
    QTest.keyClicks(dialog.view.board, "1133")
    QTest.keyClick(dialog.view.board, Key.Key_Return)
    dialog.accept()
    study = read_study(sorting_path)
    (members,) = each_set(study, SORT.gold_answers(study, 0))
    assert (tuple(members["item"]), tuple(members["bin"])) == (items[:4], (0, 0, 1, 1))


def test_explore_says_what_to_do_when_nothing_is_sorted(open_window, sorting_path):
    page = open_window(sorting_path).workspace.show_page("Explore")
    assert "Annotate page" in page.message.advice.text() and not page.export_button.isEnabled()


def test_explore_name_export_and_refine(open_window, sorted_path, pick, settle, tmp_path):
    window = open_window(sorted_path)
    page, brightness = (
        window.workspace.show_page("Explore"),
        demo_truths(window.document.study, 0)[0],
    )
    match = [correlation(points[:, 0], brightness) for points in page.found.maps]
    number = int(np.abs(match).argmax())
    card = page.cards[number]
    lowest, highest = (brightness[end.items].mean() for end in card.ends)
    assert abs(highest - lowest) > 0.8 and page.people.rowCount() == 2

    card.name_button.click()
    dialog = QApplication.activeModalWidget()
    dialog.accept()
    assert "needs a name" in dialog.problem.text()
    dialog.fields.name.setText("<b>glow")
    dialog.flip.setChecked(bool(highest < lowest))
    dialog.accept()
    settle()
    assert card.title.text().endswith(": <b>glow")

    pick(tmp_path / "attributes.csv")
    page.export_button.click()
    settle()
    with (tmp_path / "attributes.csv").open() as file:
        exported = [float(row[f"attribute_{number + 1}"]) for row in csv.DictReader(file)]
    assert correlation(exported, brightness) > 0.97

    card.refine_button.click()
    settle()
    label = window.document.label
    assert window.document.construct == 1 and not page.isVisible()
    assert label.direction_known and correlation(label.values, brightness) > 0.95
    assert (
        window.document.follow(
            Session(
                window.document.store,
                window.document.construct,
                "annotator 1",
                rng=window.document.rng,
            )
        ).question.kind
        == Kind.TRIPLET
    )


def test_explore_changes_count_shape_and_method(open_window, sorted_path, settle):
    page = open_window(sorted_path).workspace.show_page("Explore")
    for box in (page.shape, page.count):
        QTest.keyClick(box, Key.Key_Down)
        settle()
    assert [card.plot.points.shape for card in page.cards] == [(48, 2)] * 3
    assert read_study(sorted_path).constructs[0].n_attributes == 3
    QTest.keyClick(page.method, Key.Key_Down)
    settle()
    assert page.found.method == "mvte"


def test_free_sorts_become_a_label_once_the_construct_is_named(open_window, sorted_path, settle):
    window = open_window(sorted_path)
    window.workspace.show_page("Explore")
    edit_construct(window.document)
    dialog = QApplication.activeModalWidget()
    QTest.keyClick(dialog.findChild(QComboBox), Key.Key_Up)
    dialog.accept()
    settle()
    assert read_study(sorted_path).constructs[0].questions == "mixed"
    assert window.document.attributes is None and np.isfinite(window.document.label.values).all()
    assert window.workspace.tabs.tabText(window.workspace.tabs.currentIndex()) != "Explore"
