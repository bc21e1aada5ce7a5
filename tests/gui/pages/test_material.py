"""Boxes, segments, marks, skips, examples and pilots, through the window."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QPushButton

import tercet
from tercet.gui.actions.sentinel_dialog import edit_sentinels
from tercet.gui.shell.other_sources import study_like
from tercet.io.media.streams import Box
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.evaluation.demo import demo_signal
from tests.io.media.timecode import pixels

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def create(page, settle):
    page.construct_form.name.setText("glow")
    page.create_button.click()
    settle()


def test_boxes_are_drawn_on_the_preview_with_a_part_for_each(
    open_window, make_video, qtbot, settle
):
    window = open_window(make_video("two.mp4", np.linspace(0, 1, 12)))
    page = window.new_study_page
    editor, preview = page.material, page.material.preview
    assert not preview.image.isNull()
    width, height = preview.full_size.toTuple()
    for way in (-1, 1):
        QApplication.processEvents()  # a second part changes the layout
        area = preview.area
        corner = area.center() + way * QPointF(area.width() / 2 + 3, area.height() / 2 + 3)
        qtbot.mousePress(preview, LEFT, pos=area.center().toPoint())
        qtbot.mouseMove(preview, corner.toPoint())
        qtbot.mouseRelease(preview, LEFT, pos=corner.toPoint())
        editor.end.setValue(9 if len(editor.parts) == 1 else 4)
        if len(editor.parts) == 1:
            editor.again.click()
    assert page.estimate.text().startswith("13 frames")
    create(page, settle)
    study = window.document.study
    assert [len(study.items_of(video)) for video in (0, 1)] == [9, 4]
    halves = [[0, 0, width / 2, height / 2], [width / 2, height / 2] * 2]
    assert np.array([Box.parsed(v.crop) for v in study.videos]) == pytest.approx(
        np.array(halves), abs=3
    )


def test_sound_with_segments_from_the_window_to_its_waveform(
    open_window, pick, settle, tmp_path, rng
):
    loudness = np.repeat([0.02, 0.8, 0.02, 0.02], 8000 * 5)
    soundfile.write(tmp_path / "talk.wav", loudness * np.sin(np.arange(len(loudness))), 8000)
    (tmp_path / "talk.csv").write_text("start,end,tier\n1,3,a\n6,8,a\n10,13,a\n2,4,b\n")
    window = open_window(tmp_path / "talk.wav")
    page = window.new_study_page
    assert page.estimate.text().startswith("20 clips")
    pick(tmp_path / "talk.csv")
    page.material.segments.click()
    settle()
    QApplication.activeModalWidget().action.click()  # the first tier
    QApplication.processEvents()
    settle()
    assert page.estimate.text().startswith("3 segments")
    create(page, settle)
    review = window.workspace.show_page("Review")
    settle()
    review.seek(10)
    lit = (pixels(review.stage.picture.image)[..., 0] > 150).mean(axis=0)
    quarter = len(lit) // 4  # five seconds, with the cursor in the middle
    assert lit[quarter + 5 : 2 * quarter - 5].min() > 0.7 > 0.25 > lit[2 * quarter + 9 :].max()
    assert review.stage.item == 2


def test_an_item_is_marked_by_its_key_or_its_button(annotating, press, qtbot):
    panel, marked = annotating.panel, []
    for place, act in ((1, lambda: press("x")), (2, panel.view.marks[2].click)):
        marked.append(panel.session.question.items[place])
        act()
    assert read_study(annotating.document.path).marks["item"].tolist() == marked


def test_a_sort_has_a_bin_for_what_cannot_be_rated(open_window, sorting_path, press):
    page = open_window(sorting_path).workspace.show_page("Annotate")
    page._start("one")
    first = page.panel.session.question.items[0]
    press("6x", "12" * 9, "3", Key.Key_Return)
    study = read_study(sorting_path)
    assert (study.marks["item"].tolist(), len(study.members)) == ([first], 19)


@pytest.fixture
def labelled(demo_path, answer_as, open_window):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 400)
    return open_window(demo_path)


def test_the_lead_skips_restores_and_gives_values_on_the_review_page(labelled, settle):
    page = labelled.workspace.show_page("Review")
    for second, deed, empty in ((30, "Skip", [*range(25, 36)]), (27, "Restore", [])):
        page.seek(second)
        page.side.skip.click()
        assert QApplication.activeModalWidget().action.text() == deed
        QApplication.activeModalWidget().action.click()
        settle()
        assert np.flatnonzero(np.isnan(page.plot.label.values)).tolist() == empty
    for second, value in ((38, 1), (31, 7)):
        page.seek(second)
        page.side.example.click()
        QApplication.activeModalWidget().value.setValue(value)
        QApplication.activeModalWidget().action.click()
        settle()
    assert tercet.open(page.document.path).label().values[[38, 31]] == pytest.approx([1, 7])


def test_the_lead_is_offered_obvious_sentinels(labelled):
    edit_sentinels(labelled.document)
    dialog = QApplication.activeModalWidget()
    for _ in range(8):
        reference, a, b = demo_signal()[list(dialog.question.items)]
        lead = abs(reference - b) - abs(reference - a)
        assert abs(lead) > 0.3
        dialog.view.choose(int(lead < 0))
    dialog.accept()
    assert len(labelled.document.study.gold_answers) == 8


def test_space_enlarges_a_sentinel_also_after_a_click_on_skip(labelled, qtbot):
    edit_sentinels(labelled.document)
    dialog = QApplication.activeModalWidget()
    qtbot.waitUntil(dialog.isActiveWindow)
    skip = next(each for each in dialog.findChildren(QPushButton) if "Skip" in each.text())
    qtbot.mouseClick(skip, Qt.MouseButton.LeftButton)
    question = dialog.question
    qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Space)
    assert dialog.question is question and dialog.view.enlarged == 0
    dialog.accept()


def test_a_study_like_this_one_at_twice_the_rate(labelled, settle, read_message):
    study_like(labelled, labelled.document.path)
    settle()
    labelled.new_study_page.rate.setValue(2)
    labelled.new_study_page.create_button.click()
    assert "400 of the 400 answers" in read_message()
    study = labelled.document.study
    assert (study.name, study.n_items, study.constructs[0].high) == ("demo-2", 120, "bright")
