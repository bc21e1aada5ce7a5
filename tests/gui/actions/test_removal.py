"""Mending mistakes in the window, and what other programs do to its file."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QMessageBox

from tercet.gui.actions import removal
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.preferences import set_preference
from tercet.io.study.backups import backups_of
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore

Key = Qt.Key


def counts(path):
    study = read_study(path)
    names = [study.annotators[person].name for person in study.real_answers["annotator"]]
    return {name: names.count(name) for name in names}


@pytest.fixture
def confirming(themed_app):
    """Goes ahead at every question, and keeps what was asked."""
    asked, timer = [], QTimer(interval=10)

    def go_ahead():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            next(b for b in box.buttons() if box.buttonRole(b) == box.ButtonRole.AcceptRole).click()

    timer.timeout.connect(go_ahead)
    timer.start()
    yield asked
    timer.stop()


@pytest.fixture
def lab(demo_path, command, answer_as, make_video):
    command(
        "add", demo_path, make_video("second.mp4", np.linspace(0, 1, 10)), "--construct", "size"
    )
    with StudyStore(demo_path) as store:
        for name, count, construct in (("ann", 30, 0), ("bo", 20, 0), ("cy", 10, 0), ("bo", 9, 1)):
            answer_as(store, name, count, construct=construct, truth=np.arange(70.0) / 70)
    return demo_path


def dialog_of(window):
    return next(each for each in window.findChildren(FormDialog) if each.isVisible())


def test_annotators_are_renamed_joined_excluded_and_deleted(
    lab, open_window, settle, press, confirming, qtbot
):
    window = open_window(lab)
    annotate = window.workspace.show_page("Annotate")
    press("ann", Key.Key_Return, Key.Key_Left)
    page = window.workspace.show_page("Annotators")

    def on(name, action):
        qtbot.waitUntil(lambda: page.found is not None, timeout=300_000)
        page.table.selectRow([person.name for person in page.people].index(name))
        action.click()

    for old, new in (("ann", "Anna"), ("cy", "anna")):
        on(old, page.rename)
        qtbot.keyClicks(dialog_of(window).findChild(QLineEdit), new)
        dialog_of(window).action.click()
    assert (counts(lab), len(confirming)) == ({"Anna": 41, "bo": 29}, 1), confirming
    on("bo", page.exclude)
    dialog_of(window).findChild(QComboBox).setCurrentIndex(1)
    dialog_of(window).action.click()
    assert [read_study(lab).excluded(index).sum() for index in range(2)] == [1, 0]
    on("bo", page.delete)
    settle()
    assert 'Delete the annotator "bo", with 29 answers?' in confirming[1]
    window.workspace.show_page("Annotate")
    annotate.panel.submit(0)
    assert counts(lab) == {"Anna": 42}


def test_a_video_is_erased_and_a_construct_deleted_with_every_page_open(
    lab, open_window, settle, confirming
):
    window = open_window(lab)
    for title in ("Review", "Methods", "Annotators", "Study"):
        page = window.workspace.show_page(title)
        settle()
    page.videos.selectRow(1)
    page.erase.click()
    settle()
    assert confirming[0].startswith('Erase "second" for good?')
    assert [read_study(each).n_items for each in (lab, *backups_of(lab))] == [60, 60]
    page.delete.click()
    settle()
    assert [each.name for each in read_study(lab).constructs] == ["size"]
    for title in ("Annotate", "Review", "Methods", "Annotators"):
        window.workspace.show_page(title)
        settle()
    assert len(confirming) == 2  # and so no error was shown
    assert len(window.document.label.values) == 60


def test_an_import_is_undone(demo_path, command, table, open_window, settle):
    for name, rows in {"a.csv": [[0, 1, 9]], "b.csv": [[0, 2, 9], [0, 3, 9]]}.items():
        command("import", demo_path, table("reference,nearer,farther", rows, name))
    window = open_window(demo_path)
    removal.undo_import(window.document)
    assert dialog_of(window).findChild(QComboBox).currentText().count("b.csv: 2 answers")
    dialog_of(window).action.click()
    settle()
    assert counts(demo_path) == {"unnamed": 1}


def test_another_name_replaces_the_remembered_one(demo_path, open_window, press):
    set_preference("annotator", "ann")
    window = open_window(demo_path)
    window.document.changed.emit()  # as when more frames are ready
    press("b")
    window.document.changed.emit()
    press("o", Key.Key_Return, Key.Key_Left)
    assert counts(demo_path) == {"bo": 1}


@pytest.mark.parametrize("in_annotator_mode", [False, True])
def test_answering_goes_on_when_a_sync_service_replaces_the_file(
    demo_path, command, open_window, press, answer_as, settle, tmp_path, in_annotator_mode
):
    command("set", demo_path, "practice=0")
    other = shutil.copy(demo_path, tmp_path / "other.h5")
    with StudyStore(other) as store:
        answer_as(store, "a", 5)
    window = open_window(demo_path)
    if in_annotator_mode:
        window.start_annotator_mode()
    press("b", Key.Key_Return, Key.Key_Return, Key.Key_Left, Key.Key_Left)
    settle()
    shutil.copy(other, demo_path)
    window.watch_file()
    assert counts(demo_path) == {"a": 5, "b": 2}
    press(Key.Key_Left, Key.Key_Left)
    if in_annotator_mode:
        press(Key.Key_Escape, Key.Key_Tab, Key.Key_Return, Key.Key_Return)
        assert window.findChild(AnnotatorMode).name_form.isVisible()
    assert counts(demo_path) == {"a": 5, "b": 4}
    assert len(window.document.study.answers) == 9


def test_closing_says_so_when_the_file_is_gone_and_opening_offers_the_backup(
    annotating, press, confirming, settle
):
    window, path = annotating.window(), annotating.document.path
    press(Key.Key_Left, Key.Key_Left)
    path.unlink()
    assert window.close_study()
    assert "moved or deleted" in confirming[0]
    window.open_study(path)
    settle()
    assert "is gone" in confirming[1]
    assert counts(path) == {"annotator 1": 2}
