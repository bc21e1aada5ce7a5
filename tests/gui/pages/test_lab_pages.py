import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QLineEdit

from tercet.engine.simulation.annotators import GUESSER
from tercet.errors import StudyWarning
from tercet.gui.actions import study_actions
from tercet.gui.actions.import_dialog import merge_copies
from tercet.gui.actions.sentinel_dialog import edit_sentinels
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.plots.plot import Plot
from tercet.gui.questions import interlude, panel
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Kind, Reason, triplet_rows
from tercet.workflow.kinds.table import KINDS
from tests.workflow.browser.test_rounds import sent_back

Key = Qt.Key


@pytest.fixture
def annotator_mode(demo_path, command, open_window, press):
    def start(*settings):
        assert command("set", demo_path, *settings)[0] == 0
        window = open_window(demo_path)
        press(
            Key.Key_A,
            modifier=Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier,
        )
        return window, window.findChild(AnnotatorMode)

    return start


def settle_after(monkeypatch, seconds):
    for module in (interlude, panel):
        monkeypatch.setattr(module, "SETTLE_S", seconds)


def test_the_answer_keys_alone_get_through_every_page(
    annotator_mode, demo_path, command, press, monkeypatch
):
    settle_after(monkeypatch, -1)
    command("add", demo_path, "--construct", "size")
    _, mode = annotator_mode("practice=1", "block=2", "quota=3")
    press("annotator 1", Key.Key_Return)
    titles = []
    while not mode.name_form.isVisible() and len(titles) < 40:
        titles.append(mode.interlude.title.text() if mode.interlude.isVisible() else "")
        press(Key.Key_Left)
    assert {"That was the practice", "Time for a break", "Now about size"} < set(titles)
    assert mode.name_form.isVisible() and len(read_study(demo_path).real_answers) == 6


def test_a_whole_sitting_by_keyboard_with_other_keys(
    annotator_mode, demo_path, command, press, monkeypatch
):
    settle_after(monkeypatch, 60)  # so that a stray answer key is one meant for a question
    command("sentinel", demo_path, 1, 2, 31)
    keys = ("key_left=f", "key_right=j")
    window, mode = annotator_mode("practice=1", "block=3", "quota=5", "instructions=<Look>", *keys)
    assert window.isFullScreen()
    press("annotator 1", Key.Key_Return)
    assert mode.interlude.body.text().startswith("<Look>")
    press(Key.Key_Return)
    assert not any(plot.isVisible() for plot in window.findChildren(Plot))

    press(Key.Key_F if mode.panel.session.question.items[1] == 31 else Key.Key_J)
    assert mode.panel.feedback_text.text().startswith("Look again")
    press(Key.Key_F, Key.Key_Return)
    assert mode.interlude.title.text() == "That was the practice"
    press(Key.Key_Return, Key.Key_Left, Key.Key_F, Key.Key_J, Key.Key_F)
    assert mode.interlude.title.text() == "Time for a break"
    press(Key.Key_F, Key.Key_Return, Key.Key_J, Key.Key_Escape)
    press(Key.Key_Tab, Key.Key_Tab, Key.Key_Return)
    assert "<Look>" in mode.interlude.body.text()
    press(Key.Key_Return, Key.Key_Escape, Key.Key_Tab, Key.Key_Return)
    assert "all saved: 4." in mode.interlude.body.text()

    press(Key.Key_Return, "annotator 1", Key.Key_Return)
    assert mode.interlude.title.text() == "Welcome back, annotator 1"
    press(Key.Key_Return, Key.Key_J)
    assert "all your questions" in mode.interlude.body.text()
    press(Key.Key_Return, Key.Key_Escape)
    assert window.workspace.isVisible()
    assert not window.isFullScreen()
    answers = read_study(demo_path).answers
    assert (answers["reason"] == Reason.PRACTICE).tolist() == [True] + [False] * 5


def test_people_are_led_through_the_constructs_and_resume_in_the_right_one(
    annotator_mode, demo_path, command, press
):
    command("add", demo_path, "--construct", "size")
    _, mode = annotator_mode("practice=0", "quota=2")
    press("annotator 1", Key.Key_Return, Key.Key_Return, Key.Key_Left, Key.Key_Left)
    press(Key.Key_Return, Key.Key_Return, Key.Key_Left, Key.Key_Escape, Key.Key_Tab, Key.Key_Return)
    press(Key.Key_Return, "annotator 2", Key.Key_Return, Key.Key_Return, Key.Key_Left)
    press(Key.Key_Escape, Key.Key_Tab, Key.Key_Return, Key.Key_Return)
    press("annotator 1", Key.Key_Return, Key.Key_Return, Key.Key_Left)
    assert [each.text() for each in mode.interlude.buttons if each.isVisible()] == ["Finish   ←"]
    answers = read_study(demo_path).answers[["annotator", "construct"]].tolist()
    assert answers == [(0, 0), (0, 0), (0, 1), (1, 0), (0, 1)]


def test_the_time_limit_ends_a_sitting(annotator_mode, press, qtbot):
    _, mode = annotator_mode("practice=0", "time_limit_min=0.002")
    press("annotator 1", Key.Key_Return, Key.Key_Return)
    qtbot.waitUntil(lambda: mode._sitting._time_is_up)
    press(Key.Key_Left)
    assert "time for this sitting is up" in mode.interlude.body.text()


def test_a_pack_goes_out_opens_blind_and_comes_back(
    demo_path, open_window, press, pick, read_message, settle, tmp_path
):
    lead = open_window(demo_path)
    pick(tmp_path)
    study_actions.pack(lead.document)
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QLineEdit).setText("annotator 2")
    dialog.action.click()
    assert "demo-annotator-2" in read_message()
    assert QApplication.activeModalWidget() is None
    pack = tmp_path / "demo-annotator-2" / "demo-annotator-2.h5"

    away = open_window(pack)
    assert not away.workspace.isVisible()
    press(
        Key.Key_Return,
        Key.Key_Return,
        *[Key.Key_Left, Key.Key_Return] * 3,
        Key.Key_Return,
        Key.Key_Left,
        Key.Key_Right,
    )
    away.close()

    pick(pack)
    merge_copies(lead.document)
    assert "2 new answers" in read_message()
    settle()
    assert len(lead.document.label.fit.data) == 2


@pytest.mark.slow
def test_one_click_excludes_and_one_includes_again(demo_path, answer_as, open_window, qtbot):
    def wait_for_table():  # and not for the slow split-half reliability that follows it
        qtbot.waitUntil(lambda: bool(page.found and page.document.label), timeout=300_000)

    with StudyStore(demo_path) as store:
        answer_as(store, "careful", 400)
        answer_as(store, "guesser", 150, GUESSER)
    page = open_window(demo_path).workspace.show_page("Annotators")
    wait_for_table()
    assert page.summary.text() == "2 annotators, 1 flagged"
    page.table.selectRow(0)
    for excluded in (True, False):
        page.exclude.click()
        wait_for_table()
        assert [person.excluded for person in read_study(demo_path).annotators] == [False, excluded]
        assert (len(page.document.label.fit.data) <= 400) == excluded


def test_the_lead_adds_to_a_study_and_changes_it(demo_path, open_window, pick, make_video, settle):
    window = open_window(demo_path)
    document, page = window.document, window.workspace.show_page("Study")
    pick(make_video("second.mp4", np.linspace(0, 1, 6)))
    study_actions.add_videos(document)
    settle()
    QApplication.activeModalWidget().action.click()
    settle()
    assert [page.videos.item(row, 3).text() for row in range(2)] == ["60", "6"]

    study_actions.add_construct(document)
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QLineEdit).setText("Brightness")
    dialog.action.click()
    assert "already has" in dialog.problem.text()
    dialog.findChild(QLineEdit).setText("warmth")
    dialog.action.click()
    assert window.workspace.constructs.currentText() == "warmth"

    edit_settings(document)
    dialog = QApplication.activeModalWidget()
    fields = {field.accessibleName(): field for field in dialog.findChildren(QDoubleSpinBox)}
    fields["Sentinel questions"].setValue(12)
    dialog.action.click()

    edit_sentinels(document)
    dialog = QApplication.activeModalWidget()
    reference, left, right = dialog.question.items
    dialog.view.choose(1)
    dialog.view.choose(0)
    dialog.undo.click()
    dialog.accept()
    study = read_study(demo_path)
    assert study.settings.sentinel_share == 0.12
    assert triplet_rows(KINDS[Kind.TRIPLET].gold_answers(study, 1)).tolist() == [
        [reference, right, left]
    ]


def test_packs_and_browsers_files_are_dropped_or_chosen_together(
    demo_path, command, answer_as, open_window, pick, read_message, tmp_path
):
    for name in ("one", "two"):
        command("pack", demo_path, name, "--out", tmp_path / name)
        with StudyStore(tmp_path / name / f"{name}.h5") as store:
            answer_as(store, name, 3)
    command("crowd", demo_path, tmp_path / "round", "--people", 2, "--questions", 12)
    window = open_window(demo_path)
    window.open_paths([sent_back(tmp_path / "round", 1), tmp_path / "one"])
    assert "one: 3 new answers" in read_message()
    pick(tmp_path / "two" / "two.h5", sent_back(tmp_path / "round", 2))
    merge_copies(window.document)
    assert "12 new answers" in read_message()
    assert len(window.document.study.real_answers) == 30


def test_the_window_says_what_it_took_from_backups_and_shows_annotators_no_names(
    demo_path, answer_as, open_window, read_message
):
    older = demo_path.read_bytes()
    with StudyStore(demo_path) as store:
        answer_as(store, "someone else", 3)
    demo_path.write_bytes(older)
    with pytest.warns(StudyWarning):
        window = open_window(demo_path)
    assert "3 answers" in read_message()

    def listed(page):
        boxes = page.findChildren(QComboBox)
        return [box.itemText(at) for box in boxes for at in range(box.count())]

    assert "someone else" in listed(window.workspace.show_page("Annotate"))
    window.start_annotator_mode()
    assert "someone else" not in listed(window.findChild(AnnotatorMode))
