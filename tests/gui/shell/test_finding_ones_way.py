"""The manual, the Study page, number fields, plots of many videos and long fits."""

import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDoubleSpinBox

from tercet.gui.actions import notices
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.plots.figures import drawn, label_figure
from tercet.gui.shell.menus import TOPICS
from tercet.gui.widgets.manual import CONTENTS, FOLDER, Manual, anchor
from tercet.io.study.store import StudyStore
from tercet.study import Study, Video, joined
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sources.items import sampled_items

Key = Qt.Key


def test_help_opens_the_manual_at_what_is_showing(open_window, demo_path, press):
    window = open_window(demo_path)
    window.workspace.show_page("Study")
    press(Key.Key_F1)
    page = window.findChild(Manual).page
    first_line = page.cursorForPosition(page.viewport().rect().adjusted(30, 20, 0, 0).topLeft())
    assert first_line.block().text() == "2. Set it up"
    page.anchorClicked.emit(page.source().resolved("technical/model.md"))
    assert page.toPlainText().startswith("The automatic method")


def test_every_link_in_the_manual_leads_somewhere():
    pages = [*FOLDER.rglob("*.md"), FOLDER.parent / "README.md", FOLDER.parent / "CHANGELOG.md"]
    links = [(FOLDER / "guide.md", topic) for topic in (CONTENTS, *TOPICS.values())]
    for page in pages:
        links += [(page, link) for link in re.findall(r"\]\((.+?)\)", page.read_text("utf-8"))]
    assert len(links) > 50
    for page, link in links:
        name, _, heading = link.partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), (page, link)
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in map(anchor, headings), (page, link)


def test_the_study_page_goes_by_the_answers_so_far(open_window, demo_path, answer_as):
    def shown(count):
        with StudyStore(demo_path) as store:
            answer_as(store, "one", count)
        window = open_window(demo_path)
        page = window.workspace.show_page("Study")
        words = [page.videos.item(0, column).text() for column in range(1, 5)], page._effort.text()
        window.close()
        return words

    assert shown(0)[0] == ["1:00", "1 Hz", "60", "0%"]
    assert shown(1)[0][-1] == "5%"
    cells, advice = shown(790)
    assert cells[-1] == "100%" and "Good enough" in advice


def test_a_number_is_typed_over_no_quota(open_window, demo_path, qtbot):
    window = open_window(demo_path)
    edit_settings(window.document)
    dialog = QApplication.activeModalWidget()
    box = next(box for box in dialog.findChildren(QDoubleSpinBox) if box.text() == "No quota")
    box.lineEdit().setCursorPosition(3)  # as after a click
    qtbot.keyClicks(box, "250")
    dialog.action.click()
    assert window.document.study.settings.quota == 250


def videos(count, seconds):
    return Study(
        videos=tuple(Video(f"interview {k + 1}", complete=True) for k in range(count)),
        items=joined(*(sampled_items(k, np.arange(float(seconds)), 1) for k in range(count))),
    )


@pytest.mark.parametrize(
    ("count", "times"), [(2, "0:00 1:00 2:00 0:00 1:00 2:00"), (30, "0:00 10:00 20:00 30:00")]
)
def test_a_plot_of_several_videos_has_times_and_every_name(themed_app, count, times):
    study = videos(count, 170)
    axis = label_figure(study, None).plotItem.getAxis("bottom")
    assert " ".join(time for time in axis.times.values() if time[-2:] == "00").startswith(times)
    assert list(axis.names.values()) == [video.name for video in study.videos]


def test_a_saved_curve_lies_where_its_axis_says(themed_app):
    figure = label_figure(videos(30, 20), None, {"flat": np.zeros(600)})
    image = QImage.fromData(drawn(figure, ".png")())
    middle = image.width() // 4
    coloured = [
        y
        for x in range(middle, middle + 20)
        for y in range(image.height())
        if image.pixelColor(x, y).saturation() > 150
    ]
    assert np.mean(coloured) / 2 == pytest.approx(
        figure.plotItem.vb.sceneBoundingRect().center().y(), abs=2
    )


def test_a_long_fit_can_be_cancelled_and_started_again(
    new_window, demo_path, answer_as, monkeypatch, qtbot, settle
):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 40)
    quick, update = threading.Event(), LiveLabel.update

    def slow(live, request, progress):
        while not quick.wait(0.01):
            progress(0.5)
        return update(live, request, progress)

    monkeypatch.setattr(notices, "SLOW_FROM_ANSWERS", 40)
    monkeypatch.setattr(LiveLabel, "update", slow)
    window = new_window()
    try:
        window.open_study(demo_path)
        qtbot.waitUntil(lambda: window.workspace is not None)
        notice = window.findChild(notices.FitNotice)
        qtbot.waitUntil(notice.progress.isVisible)
        notice.progress.cancel_button.click()
        qtbot.waitUntil(notice.resume.isVisible)
        assert not window.document.fitting
    finally:
        quick.set()
    notice.resume.click()
    settle()
    qtbot.waitUntil(notice.isHidden)
    assert len(window.document.label.fit.data) > 30
