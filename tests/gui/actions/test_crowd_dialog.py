from PySide6.QtWidgets import QApplication

from tercet.gui.actions import crowd_dialog
from tercet.gui.actions.import_dialog import merge_copies
from tests.workflow.browser.test_rounds import sent_back


def test_a_round_goes_out_and_its_files_are_dropped_on_the_window(
    demo_path, open_window, pick, read_message, settle, monkeypatch, tmp_path
):
    window, warnings = open_window(demo_path), []
    page = window.workspace.show_page("Study")
    monkeypatch.setattr(
        crowd_dialog, "confirm", lambda _, words, __: warnings.append(words) or True
    )
    pick(tmp_path)
    crowd_dialog.make_browser_pack(window.document)
    dialog = QApplication.activeModalWidget()
    dialog.people.setValue(3)
    dialog.questions.setValue(12)
    dialog.action.click()
    assert "from 1 to 3" in read_message()
    assert "Anyone who has its address" in warnings[0]
    assert page.rounds.item(0, 3).text() == "Nothing yet"

    folder = tmp_path / "demo-round-1"
    window.open_paths([sent_back(folder, 1)])
    assert read_message().startswith("Imported 12 answers")
    pick(sent_back(folder, 2, keep=8))
    merge_copies(window.document)
    assert read_message().startswith("Imported 5 answers")
    assert page.rounds.item(0, 3).text() == "1 finished, 1 partly; 17 answers"
    people = window.workspace.show_page("Annotators")
    settle()
    states = [people.table.item(row, people.table.columnCount() - 1).text() for row in (0, 1)]
    assert states == ["Finished. Too few answers to tell", "Stopped at 5. Too few answers to tell"]
    pick(tmp_path / "pay.csv")
    people.pay.click()
    read_message()
    assert "demo-round-1 2,demo-round-1,no,5,12" in (tmp_path / "pay.csv").read_text()
    assert "no concerns" not in (tmp_path / "pay.csv").read_text()
