from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

import tercet.gui
from tercet.errors import InputError
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.pages.simulate_page import SimulatePage
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.number_field import NumberField, check_fields


def type_into(qtbot, field, keys):
    field.setFocus()
    field.selectAll()
    qtbot.keyClick(field, Qt.Key.Key_Backspace)
    qtbot.keyClicks(field, keys)


@pytest.fixture
def typed(themed_app, qtbot):
    """Types into a field from 2 to 100,000 whose value is 7, and leaves it by Enter and Tab."""

    def type_and_leave(keys, decimals):
        page, field = QWidget(), NumberField(2, 100_000, 7, suffix=" s", decimals=decimals)
        page.setLayout(form(("Length", field), ("Next", QLineEdit())))
        qtbot.addWidget(page)
        with qtbot.waitActive(page):
            page.show()
        type_into(qtbot, field, keys)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        qtbot.keyClick(field, Qt.Key.Key_Tab)
        return page, field

    return type_and_leave


@pytest.mark.parametrize(
    ("keys", "decimals", "value"),
    [
        ("120", 0, 120),
        ("21,600", 0, 21_600),
        ("21 600", 0, 21_600),
        ("2,5", 2, 2.5),
        ("2.500", 2, 2.5),
        ("23.976", 3, 23.976),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, keys, decimals, value):
    page, field = typed(keys, decimals)
    check_fields(page)
    assert field.value() == value


@pytest.mark.parametrize(
    ("keys", "decimals", "problem"),
    [
        ("216000", 0, "must be from 2 to 100,000, not 216000"),
        ("1", 0, "must be from 2"),
        ("-5", 0, "must be from 2"),
        ("2.5", 0, "must be a whole number"),
        ("2.000", 0, "must be a whole number"),
        ("2.125", 2, "must be a multiple of 0.01"),
        ("2,125", 3, "could be 2125 or 2.125"),
        ("1e3", 0, "must be a number"),
        ("", 0, "needs a number"),
    ],
)
def test_anything_else_stays_as_typed_and_is_refused(typed, keys, decimals, problem):
    page, field = typed(keys, decimals)
    assert (field.text(), field.value()) == (f"{keys} s", 7)
    with pytest.raises(InputError, match=f"“Length” {problem}"):
        check_fields(page)
    field.stepUp()
    check_fields(page)
    assert field.text().startswith("8")


def test_forms_refuse_it_on_any_tab_and_take_its_correction(open_window, demo_path, qtbot):
    window = open_window(demo_path)
    edit_settings(window.document)
    dialog = QApplication.activeModalWidget()
    field = next(each for each in dialog.findChildren(NumberField) if each.text() == "No quota")
    qtbot.keyClicks(field, "20000000\r")
    assert "from 0 to 1,000,000, not 20000000" in dialog.problem.text()
    assert field.text() == "20000000"
    qtbot.keyClicks(field, "\b" * 8 + "200\r")
    assert window.document.study.settings.quota == 200

    window.simulate()
    page = window.findChild(SimulatePage)
    type_into(qtbot, page.form.frames, "216000")
    page.run_button.click()
    assert "not 216000" in page.problem.text()
    assert page.run_button.isEnabled()


def test_a_new_study_waits_for_its_numbers(open_window, make_video, qtbot):
    page = open_window(make_video("clip.mp4", [0, 1, 0.5, 0.2])).new_study_page
    page.construct_form.name.setText("glow")
    qtbot.keyClicks(page.material.box, "10.5,20,30,40")
    page.create_button.click()
    assert "four whole numbers" in page.problem.text()
    page.material.box.clear()
    type_into(qtbot, page.rate, "120")
    page.create_button.click()
    assert "to 60, not 120" in page.problem.text()


def test_no_other_spin_box_is_used():
    files = Path(tercet.gui.__file__).parent.rglob("*.py")
    users = [file.name for file in files if "SpinBox" in file.read_text(encoding="utf-8")]
    assert users == ["number_field.py"]
