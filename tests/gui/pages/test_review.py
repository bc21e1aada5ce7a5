import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from tercet.engine.results.measures import correlation
from tercet.gui.pages.review import side
from tercet.io.media.frames import extract_frames
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice, Construct, Curve, Kind, Reason, Settings, Video, blank_answers
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.places import focus_of
from tercet.workflow.results.review import lowest_to_highest
from tercet.workflow.setup.create import new_study
from tercet.workflow.sitting.session import Session
from tercet.workflow.sources.preparing import prepare
from tests.io.media.timecode import AWKWARD, pixels, shown_ms

VIDEOS = ("h264_2997_bframes.mp4", "video_starts_late.mp4")  # 41 and 7 samples
TRUTH = np.sin(np.arange(48) / 4)
OTHER = np.cos(np.arange(48) / 7)
LEFT = Qt.MouseButton.LeftButton


def with_simulated(study, construct, truth, name, seed):
    study, (person,) = study.with_annotators([name])
    rng = np.random.default_rng(seed)
    items = np.array([rng.choice(len(truth), 3, replace=False) for _ in range(300)])
    gaps = np.abs(truth[items[:, :1]] - truth[items[:, 1:]])
    rows = blank_answers(len(items))
    rows["construct"], rows["annotator"] = construct, person
    rows["reference"], rows["left"], rows["right"] = items.T
    rows["choice"] = gaps[:, 0] + rng.normal(0, 0.1, len(items)) > gaps[:, 1]
    return study.with_answers(rows)


@pytest.fixture(scope="module")
def answered_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    videos = [folder / shutil.copy(AWKWARD / name, folder) for name in VIDEOS]
    constructs = [Construct("arousal", "calm", "excited"), Construct("valence")]

    def answer(study):
        study = with_simulated(study, 0, TRUTH, "annotator 1", 1)
        study = with_simulated(study, 0, TRUTH, "<b>annotator 2", 2)
        study = with_simulated(study, 1, OTHER, "annotator 1", 3)
        return with_direction(study, 0, TRUTH).with_curve(Curve("Truth", 0, TRUTH))

    with new_study(folder / "s.h5", videos, constructs, Settings()) as store:
        prepare(store)
        store.update(answer)
    return folder


@pytest.fixture
def path(answered_folder, tmp_path):
    return shutil.copytree(answered_folder, tmp_path / "study") / "s.h5"


@pytest.fixture
def review(open_window, settle):
    def show(path):
        page = open_window(path).workspace.show_page("Review")
        settle()
        QApplication.processEvents()
        return page

    return show


def point_of(page, item):
    plot = page.plot
    return plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(plot.timeline.x[item], 0)))


def on_screen_ms(page):
    return shown_ms(pixels(page.stage.picture.image))


def test_click_drag_keys_and_strip_move_one_cursor(path, review, qtbot):
    page = review(path)
    viewport = page.plot.viewport()
    qtbot.mousePress(viewport, LEFT, pos=point_of(page, 10))
    assert on_screen_ms(page) == 9977
    qtbot.mouseMove(viewport, point_of(page, 44))
    qtbot.mouseRelease(viewport, LEFT, pos=point_of(page, 44))
    assert (page.stage.video, on_screen_ms(page)) == (1, 3000)

    qtbot.keyClick(page.plot, Qt.Key.Key_Left)
    assert page.position.text() == "0:02.0 in video_starts_late"
    assert page.plot.cursor_line.value() == page.plot.timeline.x[43]

    values = page.label.values
    assert np.all(np.diff(values[page.strip.items]) > 0)
    page.strip.buttons[-1].click()
    assert page.stage.item == values.argmax()

    qtbot.mouseMove(viewport, point_of(page, 20))
    assert page.hover.isVisible()
    assert shown_ms(pixels(page.hover.picture.image)) == 19987


def test_zoom_stays_on_the_timeline_and_follows_the_cursor(path, review, qtbot):
    page = review(path)
    at = QPointF(point_of(page, 30))
    for _ in range(30):
        wheel = QWheelEvent(
            at, at, QPoint(), QPoint(0, 120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
        )
        QApplication.sendEvent(page.plot.viewport(), wheel)
    assert 30 in page.plot.in_view()
    assert len(page.plot.in_view()) in (4, 5)
    qtbot.keyClick(page.plot, Qt.Key.Key_End)
    assert 47 in page.plot.in_view()
    qtbot.keyClick(page.plot, Qt.Key.Key_0)
    assert page.plot.in_view() == range(48)

    qtbot.keyClick(page.videos, Qt.Key.Key_Down)
    assert page.plot.in_view() == range(41)
    assert page.stage.item == 0
    assert max(page.strip.items) < 41


def test_play_makes_a_copy_and_then_shows_every_frame(path, review, qtbot, settle, clock):
    page = review(path)
    page.seek(page.plot.timeline.x[41])
    qtbot.keyClick(page.plot, Qt.Key.Key_Space)
    assert page.play_button.text() == "Pause"
    qtbot.keyClick(page.plot, Qt.Key.Key_Space)
    settle()
    page.seek(page.plot.timeline.x[46])
    seen = []
    page.stage.player.moved.connect(
        lambda _: seen.append((on_screen_ms(page), page.plot.cursor_line.value()))
    )
    with qtbot.waitSignal(page.stage.player.ended, timeout=20_000):
        qtbot.keyClick(page.plot, Qt.Key.Key_Space)
    assert [ms for ms, _ in seen] == list(range(5040, 6400, 40))
    offset = page.plot.timeline.offsets[1]
    assert [x - offset for _, x in seen] == pytest.approx([min(ms / 1000, 6) for ms, _ in seen])
    assert page.play_button.text() == "Play"


def test_without_the_video_the_frames_play_as_slides(path, review, qtbot, settle):
    (path.parent / VIDEOS[1]).unlink()
    page = review(path)
    page.seek(page.plot.timeline.x[46] + 0.4)
    page.play_button.click()
    settle()
    qtbot.waitUntil(lambda: not page.stage.playing)
    assert on_screen_ms(page) == 6000
    assert "was not found" in page.stage.note.text()


def test_overlays_flip_and_saved_plot(path, review, settle, monkeypatch, tmp_path):
    page = review(path)
    entries = page.side.compare.list
    for index in range(entries.count()):
        entries.item(index).setCheckState(Qt.CheckState.Checked)
    settle()
    found = {each.title: each.agreement.correlation for each in page.side.compare.comparisons}
    assert abs(found.pop("valence (direction unknown)")) == pytest.approx(
        abs(correlation(TRUTH, OTHER)), abs=0.1
    )
    assert list(found) == ["Truth", "annotator 1", "<b>annotator 2"]
    assert 0.9 < min(found.values()) <= max(found.values()) < 1
    assert f"correlation {found['Truth']:.3f}" in entries.item(0).text()

    page.side.flip.click()
    settle()
    assert correlation(page.plot.label.values, TRUTH) < -0.9
    assert [c.agreement.correlation > 0.9 for c in page.side.compare.comparisons[2:]] == [True] * 2

    monkeypatch.setattr(side, "choose_target", lambda *_: tmp_path / "plot.svg")
    page.side.codes.setChecked(True)
    page.side.save.click()
    settle()
    drawing = (tmp_path / "plot.svg").read_text()
    assert page.document.study.annotators[1].code in drawing
    assert "annotator" not in drawing


def test_a_label_that_is_being_refitted_is_not_called_missing(path, review, settle):
    page = review(path)
    page.document.reload()
    assert page.no_label.text() == "Working out the label…"
    settle()
    assert page.no_label.isHidden()


def test_a_marked_stretch_is_what_gets_asked(path, review, qtbot, settle):
    page = review(path)
    viewport, shift = page.plot.viewport(), Qt.KeyboardModifier.ShiftModifier
    qtbot.mousePress(viewport, LEFT, shift, point_of(page, 36))
    qtbot.mouseRelease(viewport, LEFT, shift, point_of(page, 44))  # in the next video
    QApplication.activeModalWidget().action.click()
    assert focus_of(read_study(path), 0) == (range(36, 41), 50)
    assert "0:36.0 to 0:40.0" in page.side.focus_words.text()

    session = page.document.follow(
        Session(page.document.store, page.document.construct, "annotator 3", rng=page.document.rng)
    )
    settle()
    references = []
    for _ in range(40):
        question = session.question
        if question.reason == Reason.ACTIVE and question.kind == Kind.TRIPLET:
            references.append(question.items[0])
        session.answer(Choice.LEFT, 1.0)
    assert references
    assert set(references) <= set(range(36, 41))

    page.side.stop_focus.click()
    assert focus_of(read_study(path), 0) == (range(0), 0)


def test_items_with_no_pictures_still_have_a_plot(path, review, qtbot):
    def bare(study):
        items = study.items.copy()
        items["video"] = 0
        return replace(study, videos=(Video("items", "items", ordered=False),), items=items)

    with StudyStore(path) as store:
        store.update(bare)
    page = review(path)
    qtbot.mouseClick(page.plot.viewport(), LEFT, pos=point_of(page, 7))
    qtbot.keyClick(page.plot, Qt.Key.Key_Space)
    assert page.position.text() == "Item 7"
    assert page.value.text().startswith("Label ")
    assert not any(part.isVisible() for part in (page.stage, page.strip, page.play_button))
    assert not page.stage.playing


def test_with_no_answers_it_says_what_to_do(demo_path, review):
    page = review(demo_path)
    assert page.no_label.isVisible()
    assert "Annotate page" in page.no_label.text()
    assert not page.side.save.isEnabled()
    assert not page.stage.picture.image.isNull()


def test_plot_command(path, command, tmp_path, themed_app):
    overlays = "--curve", "truth", "--annotator", "Annotator 1", "--against", "valence", "--codes"
    out = tmp_path / "plot.png"
    status, printed, _ = command("plot", path, out, "--construct", "arousal", *overlays)
    assert status == 0
    found = dict(re.findall(r"(\w+): correlation ([\d.]+)", printed))
    assert min(float(found["Truth"]), float(found[read_study(path).annotators[0].code])) > 0.9
    assert QImage(str(out)).width() == 1920

    part = "--construct", "arousal", "--video", "h264_2997_bframes", "--start", 10, "--end", 20
    assert command("plot", path, tmp_path / "part.svg", *part)[0] == 0
    drawing = (tmp_path / "part.svg").read_text()
    assert "0:15" in drawing
    assert "0:25" not in drawing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("plot", "out.pdf"), ".png or .svg"),
        (("plot", "out.png", "--start", 3), "2 videos: name one"),
        (("plot", "out.png", "--annotator", "nobody"), 'no annotator called "nobody"'),
        (("focus",), "Give either"),
        (("focus", "--video", "video_starts_late", "--start", 50), "no frame from 50"),
    ],
)
def test_commands_name_what_is_wrong(arguments, cause, path, command, monkeypatch):
    monkeypatch.chdir(path.parent)
    status, _, error = command(arguments[0], path, *arguments[1:], "--construct", "arousal")
    assert status != 0
    assert cause in error
    assert not list(path.parent.glob("out.*"))


def test_focus_command(path, command):
    stretch = "--video", "video_starts_late", "--start", 2, "--end", 4, "--answers", 20
    assert command("focus", path, "--construct", "valence", *stretch)[0] == 0
    assert focus_of(read_study(path), 1) == (range(43, 46), 20)
    assert command("focus", path, "--construct", "valence", "--clear")[0] == 0
    assert focus_of(read_study(path), 1)[1] == 0


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([np.nan, 0, 0.1, 0.11, 1, 50]), max_size=30), st.integers(0, 5))
def test_the_strip_runs_from_lowest_to_highest_without_repeats(values, first):
    values = np.array(values, float)
    items = lowest_to_highest(values, range(first, 30), 9)
    known = np.sort(values[first:][np.isfinite(values[first:])])
    assert len(set(items)) == len(items) == min(9, len(known))
    assert values[items].tolist() == sorted(values[items])
    if items:
        assert values[[items[0], items[-1]]].tolist() == [known[0], known[-1]]


def test_a_folder_of_images_beside_a_video(command, review, qtbot, tmp_path):
    extract_frames(AWKWARD / "av1.mp4", tmp_path / "photos")
    video = shutil.copy(AWKWARD / VIDEOS[1], tmp_path)
    assert command("new", tmp_path / "s.h5", video, tmp_path / "photos")[0] == 0
    page = review(tmp_path / "s.h5")
    qtbot.mouseClick(page.plot.viewport(), LEFT, pos=point_of(page, 9))
    assert (page.stage.item, on_screen_ms(page)) == (9, 2000)
    assert page.play_button.isHidden()
    qtbot.mouseClick(page.plot.viewport(), LEFT, pos=point_of(page, 5))
    assert (page.stage.item, on_screen_ms(page)) == (5, 5000)
    assert page.play_button.isVisible()
