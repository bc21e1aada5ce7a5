import multiprocessing

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu

from tercet.engine.results.method import Method
from tercet.gui.actions import curve_actions
from tercet.gui.actions.export_dialog import ExportDialog
from tercet.gui.pages.simulate_page import SimulatePage
from tercet.gui.widgets.method_chooser import MethodChooser


@pytest.fixture
def chooses(monkeypatch):
    """Stands in for the platform's file dialogs."""

    def choose(*paths):
        names = list(map(str, paths))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (names[0], ""))

    return choose


@pytest.fixture
def simulate_page(new_window, qtbot):
    window = new_window()
    qtbot.keyClick(window.start_page.simulate_button, Qt.Key.Key_Space)
    return window.findChild(SimulatePage)


def test_simulating_a_file_with_no_study_open(
    simulate_page, qtbot, settle, chooses, truth_file, tmp_path
):
    page, form = simulate_page, simulate_page.form
    chooses(truth_file)
    qtbot.keyClick(form.signal, Qt.Key.Key_End)
    settle()
    assert (form.signal.currentText(), form.frames.value()) == ("truth", 60)
    page.paper_button.click()
    form.repeats.setValue(1)
    form.answers.setText("many")
    page.run_button.click()
    assert '"many" is not clear' in page.problem.text()
    form.answers.setText("100 3%")
    qtbot.keyClick(page.run_button, Qt.Key.Key_Return)
    settle()
    assert page.table.rowCount() == 36 and not page.problem.isVisible()
    page.table.selectRow(30)  # STE, with the least logistic noise
    assert page.advice.text().startswith("A correlation of 0.95 takes about")
    assert len(page.plot.panels[0].listDataItems()) == 6
    for name, button in (("table.csv", page.csv_button), ("plot.svg", page.plot_button)):
        chooses(tmp_path / name)
        button.click()
        settle()
    assert len((tmp_path / "table.csv").read_text().splitlines()) == 1 + 36 * 2
    assert "constant 0.7 noise" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("leave", [False, True])
def test_cancelling_or_leaving_stops_a_simulation(simulate_page, qtbot, settle, leave):
    page = simulate_page
    page.form.frames.setValue(3600)
    page.run_button.click()
    qtbot.waitUntil(lambda: bool(multiprocessing.active_children()))
    (page.back_button if leave else page.progress.cancel_button).click()
    settle()
    assert not multiprocessing.active_children()
    assert leave or (page.run_button.isEnabled() and not page.problem.isVisible())


def test_the_methods_page_ranks_maps_and_adopts(open_window, answered_path, qtbot, settle):
    window = open_window(answered_path)
    page = window.workspace.show_page("Methods")
    page.try_button.click()
    settle()
    qtbot.waitUntil(lambda: len(page.map.pictures) > 3)
    assert page.map.isVisible() and page.map.points.shape == (60, 2)
    assert not any(picture.isNull() for picture in page.map.pictures.values())
    centres = page.map._on_screen(page.map.pictured)
    apart = (np.abs(centres[:, None] - centres) >= (52, 40)).any(axis=2)
    assert apart.sum() == len(centres) * (len(centres) - 1)
    qtbot.keyClick(page.map, Qt.Key.Key_Right)
    qtbot.keyClick(page.map, Qt.Key.Key_Left)
    assert page.map.describe(page.map.current) == "0:59.0"
    page.export_button.click()
    export = window.findChild(ExportDialog)
    assert export.findChild(MethodChooser).method() == Method("ste", dimensions=2)
    export.reject()

    page.chooser.dimensions.setValue(1)
    page.chooser.name.setCurrentText("GNMDS")
    page.try_button.click()
    settle()
    assert page.table.rowCount() == 2 and page.plot.isVisible()
    assert page.contenders[0].verdict == "best"
    page.use_button.click()
    assert window.document.study.settings.method == "gnmds"


def test_the_methods_page_says_what_it_needs(open_window, demo_path):
    page = open_window(demo_path).workspace.show_page("Methods")
    assert not page.compare_button.isEnabled()
    assert "Too few answers" in page._nothing.title.text()


def test_sliders_and_a_truth_come_in_through_the_window(
    open_window, answered_path, settle, chooses, slider_files, truth_file, monkeypatch
):
    window = open_window(answered_path)
    chooses(*slider_files)
    compare = window.workspace.show_page("Review").side.compare
    menu = compare.findChild(QMenu)
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    dialog = window.findChild(curve_actions.SliderDialog)
    dialog.feature.setCurrentText("The triplet label")
    dialog.methods["mean"].setChecked(False)
    dialog.action.click()
    settle()
    raters = window.findChild(curve_actions.RatersDialog)
    lags = [float(raters.table.item(row, 2).text()[:-2]) for row in range(3)]
    assert lags == pytest.approx([0.5, 1, 2], abs=0.21)
    raters.close_button.click()
    chooses(truth_file)
    menu.actions()[0].trigger()
    settle()
    found = {one.title: one.agreement for one in compare.comparisons}
    assert list(found) == ["Sliders: EvalDep", "Sliders: EM", "truth"]
    assert min(abs(one.correlation) for one in found.values()) > 0.97
    assert "correlation" in compare.list.item(0).text()

    monkeypatch.setattr(curve_actions, "confirm", lambda *_: True)
    menu.aboutToShow.emit()
    menu.actions()[-1].trigger()
    settle()
    assert [one.title for one in compare.comparisons] == ["Sliders: EvalDep", "Sliders: EM"]
