import re
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from tercet.gui.shell.workspace import PAGES
from tercet.gui.widgets.jobs import Job
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.log import log_path

Key = Qt.Key


def test_a_dropped_video_starts_a_study_and_a_short_one_leaves_nothing(
    new_window, make_video, press, settle, tmp_path
):
    window, data = new_window(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(make_video("short.mp4", [0, 1]))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPoint(9, 9), Qt.DropAction.CopyAction, data, *buttons))
    settle()
    page = window.new_study_page
    assert page.estimate.text().startswith("2 frames")
    page.construct_form.name.setText("glow")
    page.create_button.click()
    settle()
    assert page.isVisible()
    assert "too short" in page.problem.text()
    assert [file.name for file in tmp_path.iterdir()] == ["short.mp4"]


def test_bad_files_get_a_message(new_window, read_message, demo_store, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.h5").write_text("not a study")
    window = new_window()
    for path, cause in (
        (tmp_path / "empty.mp4", "empty"),
        (tmp_path / "notes.h5", "not a Tercet study"),
        (demo_store.path, "open in another"),
    ):
        window.open_paths([path])
        assert cause in read_message()
        assert window.start_page.isVisible()


def test_a_damaged_study_offers_its_backup(demo_path, answer_as, open_window):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 7)
    demo_path.write_bytes(demo_path.read_bytes()[:999])

    def accept_offer():
        box = QApplication.activeModalWidget()
        for button in box.findChildren(QAbstractButton) if box else ():
            if button.text() == "Restore the backup":
                button.click()

    user = QTimer(interval=20)
    user.timeout.connect(accept_offer)
    user.start()
    window = open_window(demo_path)
    user.stop()
    assert len(window.document.study.answers) == 7


def test_closing_while_sampling_keeps_a_study_that_finishes_later(
    open_window, make_video, qtbot, settle, tmp_path
):
    window = open_window(make_video("long.mp4", np.linspace(0, 1, 40)))
    window.new_study_page.construct_form.name.setText("glow")
    window.new_study_page.rate.setValue(10)
    window.new_study_page.create_button.click()
    qtbot.waitUntil(lambda: window.document is not None, timeout=60_000)
    window.close()
    settle()
    assert not read_study(tmp_path / "long.h5").videos[0].complete
    assert open_window(tmp_path / "long.h5").document.study.n_items == 400


def test_a_moved_video_is_found_from_the_notice(
    demo_path, open_window, pick, read_message, settle, tmp_path
):
    shutil.move(demo_path.with_suffix(".mp4"), tmp_path / "moved.mp4")
    shutil.rmtree(demo_path.with_suffix(".media"))
    notice = open_window(demo_path).workspace.notice
    assert "no longer at" in notice.words.text()
    pick(tmp_path)
    next(b for b in notice.findChildren(QAbstractButton) if b.text().startswith("Find")).click()
    assert read_message() == "Found demo."
    settle()
    assert not notice.isVisible()
    assert len(list(demo_path.with_suffix(".media").rglob("*.jpg"))) == 60


def test_an_unexpected_failure_shows_a_dialog_and_is_logged(new_window, read_message):
    Job(new_window(), lambda _: 1 / 0)
    message = read_message()
    assert str(log_path()) in message
    assert "Traceback" not in message
    assert "ZeroDivisionError" in log_path().read_text()


def nameless_controls(page):
    return [
        widget
        for widget in page.findChildren(QWidget)
        if widget.isVisible()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not (widget.focusProxy() or widget.accessibleName())
        and not (isinstance(widget, QAbstractButton) and widget.text())
    ]


def test_every_page_fits_a_small_screen_and_names_its_controls(
    demo_path, answer_as, open_window, settle, qtbot
):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 80)
    window = open_window(demo_path)
    for page in PAGES:
        if page.applies(window.document):
            shown = window.workspace.show_page(page.title)
            settle()
            assert window.minimumSizeHint().width() <= 1280
            assert window.minimumSizeHint().height() <= 680
            qtbot.waitUntil(lambda shown=shown: not nameless_controls(shown))


@pytest.mark.parametrize(
    ("signal", "key"),
    [([0.5] * 12, Key.Key_Left), ([0, 0.4, 1], Key.Key_Left), ([0, 1] * 4, Key.Key_Down)],
    ids=["a constant video", "three frames", "only can't tell"],
)
def test_a_study_that_says_little_shows_every_page_and_claims_nothing(
    signal, key, make_video, command, open_window, press, settle, tmp_path
):
    command("new", tmp_path / "s.h5", make_video("v.mp4", signal))
    window = open_window(tmp_path / "s.h5")
    press("annotator 1", Key.Key_Return, *[key] * 40)
    settle()
    assert len(read_study(tmp_path / "s.h5").answers) == (3 if len(signal) == 3 else 40)
    assert window.workspace.show_page("Annotate").card.verdict.text() != "Good enough"
    for page in PAGES:
        if page.applies(window.document):
            window.workspace.show_page(page.title)
            settle()
    for name, out in (("export", "label.csv"), ("report", "report.html")):
        status, _, error = command(name, tmp_path / "s.h5", tmp_path / out)
        assert status == (key == Key.Key_Down), error
    assert QApplication.activeModalWidget() is None
    assert not log_path().exists()


def test_every_menu_entry_can_be_chosen_and_cancelled(
    demo_path, answer_as, open_window, pick, settle
):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 30)
    window, chosen = open_window(demo_path), []
    pick()
    for entry in window.findChildren(QAction):
        if entry.text().endswith("…") and not re.search(
            "Simulate|like this", entry.text().replace("&", "")
        ):
            entry.trigger()
            settle()
            while dialog := QApplication.activeModalWidget():
                dialog.reject()
            chosen.append(entry.text())
    assert len(chosen) > 15
    assert len(window.document.study.answers) == 30
    assert not log_path().exists()
