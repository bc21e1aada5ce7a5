import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QLineEdit, QMessageBox

from tercet.gui.actions.curve_actions import add_curve
from tercet.gui.actions.export_dialog import ExportDialog
from tercet.gui.actions.import_dialog import ImportDialog
from tercet.gui.widgets.columns_dialog import ColumnsDialog
from tercet.gui.widgets.dialogs import FormDialog
from tercet.io.study.file import read_study
from tercet.study import triplet_rows
from tercet.workflow.sitting.session import Session


def showing(window, kind):
    return [dialog for dialog in window.findChildren(kind) if dialog.isVisible()][-1]


@pytest.fixture
def choose(monkeypatch):
    def answer_with(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer_with


def test_the_preview_asks_where_it_must(open_window, demo_path, table, settle, qtbot):
    window = open_window(demo_path)
    header = "Input.Reference,Input.A,Input.B,Answer.choice"
    window.open_paths([table(header, [["3.png", "5.png", "9.png", "optionB"]])])
    settle()
    dialog = showing(window, ImportDialog)
    assert "from 0 or from 1" in dialog.problem.text() and not dialog.action.isEnabled()

    for _ in range(2):
        qtbot.keyClick(dialog.items, Qt.Key.Key_Down)
    settle()
    assert dialog.examples.item(0, 1).text() == "2 s is more like 8 s than 4 s"
    assert not len(read_study(demo_path).answers)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    settle()
    assert triplet_rows(read_study(demo_path).answers).tolist() == [[2, 8, 4]]


def test_export_by_keyboard(open_window, answered, choose, settle, qtbot, tmp_path):
    window = open_window(answered)
    qtbot.keyClick(window, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    dialog = showing(window, ExportDialog)
    assert "upside down" in dialog.notes.text()
    qtbot.keyClicks(dialog.format, "AVEC")
    choose(answered.with_name("gold.csv"))
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert "must end in .arff" in dialog.problem.text()
    choose(tmp_path / "gold.arff")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    settle()
    assert len((tmp_path / "gold.arff").read_text().splitlines()) == 5 + 60 * 25
    assert "Saved gold.arff" in showing(window, QMessageBox).text()


def create(window, qtbot, settle):
    qtbot.keyClicks(window.new_study_page.construct_form.findChild(QLineEdit), "size\r")
    settle()


def test_a_study_from_answers_alone(open_window, table, simulated, qtbot, settle):
    rows = [[f"word {item}" for item in row] for row in simulated(600)]
    window = open_window(table("reference,nearer,farther", rows))
    create(window, qtbot, settle)
    showing(window, ImportDialog).accept()
    settle()
    assert window.document.study.item_names == tuple(f"word {item}" for item in range(60))
    assert np.isfinite(window.document.label.values).all()
    for page in ("Review", "Annotators", "Study"):
        assert window.workspace.show_page(page).isVisible()


def test_a_study_from_a_folder_of_images(open_window, demo_path, command, qtbot, settle, tmp_path):
    command("frames", demo_path, tmp_path / "pictures")
    window = open_window(tmp_path / "pictures")
    create(window, qtbot, settle)
    study = window.document.study
    assert (study.n_items, study.videos[0].ordered) == (60, False)
    assert (
        window.document.follow(
            Session(
                window.document.store,
                window.document.construct,
                "annotator 1",
                rng=window.document.rng,
            )
        ).question
        is not None
    )


def test_any_table_is_imported_by_saying_what_its_columns_are(
    open_window, demo_path, table, settle, qtbot
):
    window = open_window(demo_path)
    rows = [
        ["instructions", "", "", "", "w1"],
        ["trial", 2.2, "[5, 9]", "j", "w1"],
        ["trial", 7, "[1, 3]", "f", "w1"],
    ]
    window.open_paths([table("type,stimulus,choices,key,worker_id", rows)])
    settle()
    dialog = showing(window, ColumnsDialog)
    assert dialog.roles["worker_id"].currentData() == "annotator"
    for name, role in {
        "stimulus": "reference",
        "choices[0]": "left",
        "choices[1]": "right",
    }.items():
        dialog.roles[name].setCurrentIndex(dialog.roles[name].findData(role))
    dialog.action.click()
    assert "Which option was chosen" in dialog.problem.text()
    qtbot.keyClicks(dialog.roles["key"], "Which o")
    dialog.action.click()
    settle()
    question = showing(window, FormDialog)
    assert question.findChild(QComboBox).currentText() == "f"
    question.action.click()
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None, timeout=60_000)
    settle()
    dialog = showing(window, ImportDialog)
    qtbot.keyClicks(dialog.items, "Seconds")
    settle()
    dialog.action.click()
    settle()
    assert triplet_rows(read_study(demo_path).answers).tolist() == [[2, 9, 5], [7, 1, 3]]


def test_the_window_asks_for_a_missing_frame_rate_and_for_an_axis(
    open_window, tmp_path, settle, qtbot, pick
):
    files = Path(__file__).parents[2] / "io" / "formats" / "other_tools"
    (tmp_path / "day").mkdir()
    shutil.copy(files / "07-no-frame-rate-10fps.h264", tmp_path / "day")
    window = open_window(tmp_path / "day")
    window.new_study_page.construct_form.name.setText("pain")
    window.new_study_page.create_button.click()

    def answer(keys, taken):
        settle()
        question = showing(window, FormDialog)
        qtbot.keyClicks(question.findChild(QDoubleSpinBox) or question.findChild(QComboBox), keys)
        qtbot.keyClick(question, Qt.Key.Key_Return)
        qtbot.waitUntil(lambda: bool(taken()), timeout=60_000)
        settle()

    answer("10", lambda: window.document and window.document.study.n_items)
    assert window.document.study.n_items == 10
    pick(files / "04-darma.csv")
    add_curve(window.document)
    answer("Control", lambda: window.document.study.curves)
    assert window.document.study.curves[0].values[3] == -450
