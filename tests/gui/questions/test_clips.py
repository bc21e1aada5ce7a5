import shutil
import threading

import pytest
from PySide6.QtCore import Qt

from tercet.gui.questions import items_view
from tercet.io.media.playback import PLAYBACK_FILES
from tercet.io.study.file import read_study
from tercet.study import Kind, Settings
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.sources.video import copy_of
from tests.io.media.timecode import AWKWARD, pixels, shown_ms


@pytest.fixture
def clip_study(command, tmp_path):
    """Two videos, in which sample k shows the time k."""
    videos = [
        shutil.copy(AWKWARD / name, tmp_path)
        for name in ("video_starts_late.mp4", "start_offset.MTS")
    ]
    assert command("new", tmp_path / "s.h5", *videos, "--clips", 0.8, "--start", 1)[0] == 0
    return tmp_path / "s.h5"


@pytest.fixture
def annotate(open_window, qtbot, clock, monkeypatch):
    monkeypatch.setattr(items_view, "PAUSE_MS", 0)

    def start(path):
        window = open_window(path)
        page = window.workspace.show_page("Annotate")
        page._start("annotator 1")
        return window, page.panel

    return start


def record(view):
    """Which clip was playing, and the time that it showed, for each frame."""
    played = []
    for index, clip in enumerate(view.pictures):
        clip.player.moved.connect(
            lambda _, index=index, clip=clip: played.append((index, shown_ms(pixels(clip.image))))
        )
    return played


def test_clips_play_in_turn_and_only_then_can_be_answered(clip_study, annotate, qtbot):
    window, panel = annotate(clip_study)
    view, question = panel.view, panel.session.question
    played = record(view)
    qtbot.keyClick(panel, Qt.Key.Key_Left)
    qtbot.keyClick(panel, Qt.Key.Key_Down)
    assert len(window.document.study.answers) == 0

    qtbot.waitUntil(lambda: view.ready, timeout=20_000)
    order = [index for index, _ in played]
    assert order == sorted(order)
    for index, item in zip(range(3)[-len(question.items) :], question.items, strict=True):
        time_ms = round(1000 * window.document.study.items["time_s"][item])
        first, end = max(time_ms - 400, 1000), min(time_ms + 400, 6400)
        assert [ms for clip, ms in played if clip == index] == list(range(first + 40, end, 40))
        assert shown_ms(pixels(view.pictures[index].image)) == time_ms
    assert "no audio output" in view.status.text()

    played.clear()
    with qtbot.waitSignal(view.pictures[2].player.ended, timeout=20_000):
        qtbot.keyClick(panel, Qt.Key.Key_3)
    assert {index for index, _ in played} == {2}

    qtbot.keyClick(panel, Qt.Key.Key_Left)
    assert len(read_study(clip_study).answers) == 1
    assert not view.ready


def test_a_clip_that_was_cut_off_does_not_count_as_seen(clip_study, annotate, qtbot):
    window, panel = annotate(clip_study)
    view = panel.view
    with qtbot.waitSignal(view.pictures[2].player.ended, timeout=20_000):
        qtbot.keyClick(panel, Qt.Key.Key_3)
    assert not view.ready

    window.workspace.show_page("Study")
    assert not any(clip.player.playing for clip in view.pictures)
    qtbot.waitUntil(lambda: not any(t.name.startswith("player") for t in threading.enumerate()))
    window.workspace.show_page("Annotate")
    qtbot.waitUntil(lambda: view.ready, timeout=20_000)


def test_deleted_clips_are_rebuilt_while_annotating(clip_study, annotate, qtbot):
    _, panel = annotate(clip_study)
    qtbot.waitUntil(lambda: panel.view.ready, timeout=20_000)
    for index in clip_study.with_suffix(".media").rglob("playback.json"):
        index.unlink()
    qtbot.keyClick(panel, Qt.Key.Key_Right)
    assert panel.view is None
    qtbot.waitUntil(lambda: panel.view is not None and panel.view.ready, timeout=60_000)


def test_a_pack_holds_clips_only_if_the_study_shows_them(clip_study, command, tmp_path):
    assert command("pack", clip_study, "annotator 1", "--out", tmp_path / "one")[0] == 0
    pack = tmp_path / "one" / "one.h5"
    assert [copy_of(pack, read_study(pack), video).start_s for video in (0, 1)] == [1, 1]

    assert command("set", clip_study, "clip_s=0")[0] == 0
    assert command("pack", clip_study, "annotator 2", "--out", tmp_path / "two")[0] == 0
    assert not {file.name for file in (tmp_path / "two").rglob("*")} & set(PLAYBACK_FILES)


def test_replay_keys_give_way_to_answer_keys():
    assert keys_for(Settings(), Kind.TRIPLET).replay == [*"123"]
    for own in ("12qz", "1az ", "xs7e"):
        names = [key.replace(" ", "Space").upper() for key in own]
        settings = Settings(
            **dict(zip(["key_left", "key_right", "key_undo", "key_cant_tell"], names, strict=True))
        )
        for kind in (Kind.TRIPLET, Kind.RANKING):
            enlarge, *rows = keys_for(settings, kind)
            used = [*names, enlarge.upper(), *(key for row in rows for key in row)]
            assert len(set(used)) == len(used) == (23 if kind == Kind.RANKING else 11)
