"""Crops, sound and segments, from the command line to what is really shown and played."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from pympi import Eaf
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

import tercet
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.io.media.opencv import cv2
from tercet.io.media.streams import read_streams
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.sources.preparing import videos_to_prepare
from tests.io.media.timecode import AWKWARD, BEEPS, beep_onsets_s, pixels, shown_ms

RATE = 44_100
# Their gaps all differ, so that no shifted clip can pass for the right one.
BEEPS_S = np.cumsum(0.23 + 0.004 * np.arange(30))


@pytest.fixture
def speech(tmp_path):
    def write(name="talk.wav", seconds=8.5):
        times = np.arange(round(seconds * RATE)) / RATE
        since = times - np.append(-1, BEEPS_S)[np.searchsorted(BEEPS_S, times)]
        sound = 0.5 * np.sin(2000 * np.pi * since) * (since < 0.05)
        if name.endswith(".m4a"):
            write_m4a(tmp_path / name, sound)
        else:
            soundfile.write(tmp_path / name, sound, RATE)
        return tmp_path / name

    return write


def write_m4a(path, sound):
    """In another process, since PyAV must not meet OpenCV."""
    code = (
        "import sys, av, numpy\n"
        "with av.open(sys.argv[1], 'w') as file:\n"
        "    samples = numpy.frombuffer(sys.stdin.buffer.read(), 'f4')[None]\n"
        "    frame = av.AudioFrame.from_ndarray(samples, 'fltp', 'mono')\n"
        f"    frame.rate, frame.pts = {RATE}, 0\n"
        f"    track = file.add_stream('aac', {RATE}, layout='mono')\n"
        "    file.mux(track.encode(frame) + track.encode())"
    )
    subprocess.run(
        [sys.executable, "-c", code, path], input=sound.astype("f4").tobytes(), check=True
    )


@pytest.fixture
def watch(open_window, qtbot, clock, monkeypatch):
    """Lets questions play. Gives each item with the frames that were shown and the sound heard."""
    monkeypatch.setattr("tercet.gui.questions.items_view.PAUSE_MS", 0)
    clock.has_card = True

    def play(path, count=2):
        window = open_window(path)
        page, found = window.workspace.show_page("Annotate"), []
        page._start("one")
        view, frames = page.panel.view, [[], [], []]
        for clip, own in zip(view.pictures, frames, strict=True):
            clip.player.moved.connect(lambda _, clip=clip, own=own: own.append(pixels(clip.image)))
        for _ in range(count):
            qtbot.waitUntil(lambda: view.ready, timeout=30_000)
            heard = [np.frombuffer(card.data, np.int16)[:: card.channels] for card in clock.cards]
            for place, item in enumerate(page.panel.session.question.items):
                found.append((item, list(frames[place]), heard[place] if heard else None))
            for each in (clock.cards, *frames):
                each.clear()
            qtbot.keyClick(page.panel, Qt.Key.Key_Left)
        window.close()
        return found

    return play


def assert_heard(sound, start_s, end_s):
    assert len(sound) / 48_000 == pytest.approx(end_s - start_s, abs=0.02)
    onsets = start_s + np.array(beep_onsets_s(sound))
    clear = BEEPS_S[(start_s + 0.02 < BEEPS_S) & (end_s - 0.02 > BEEPS_S)]
    assert len(clear)
    assert np.abs(clear[:, None] - onsets).min(axis=1).max() < 0.01


def paragraph(path):
    return methods_paragraph(study := read_study(path), examine(study, 0))


def test_two_crops_of_one_video_are_two_people(command, watch, tmp_path):
    """The time code runs on the left, and on the right from three seconds later."""
    capture = cv2.VideoCapture(str(AWKWARD / "video_starts_late.mp4"))
    frames = [cv2.resize(capture.read()[1], (192, 128)) for _ in range(150)]
    writer = cv2.VideoWriter(
        str(tmp_path / "two.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (400, 160)
    )
    for left, right in zip(frames[:75], frames[75:], strict=True):
        writer.write(np.pad(np.hstack([left, right]), ((32, 0), (16, 0), (0, 0))))
    writer.release()
    boxes, path = ("--crop", "16,32,192,128", "--crop", "208,32,192,128"), tmp_path / "s.h5"
    assert (
        command("new", path, tmp_path / "two.avi", *boxes, "--clips", 0.4, "--start", 0.4)[0] == 0
    )

    study, first_ms = tercet.open(path), shown_ms(frames[0])
    assert (study.videos, study.n_items) == (["two", "two (2)"], 6)
    due_ms = first_ms + 1000 * study.times + np.repeat([0, 3000], 3)
    assert [shown_ms(study.frame(item)) for item in range(6)] == pytest.approx(due_ms)
    for item, shown, _ in watch(path):
        start_ms = due_ms[item] - 200 * (item % 3 > 0)
        assert shown[0].shape == (128, 192, 3)
        assert [shown_ms(shown[0]), shown_ms(shown[-1])] == pytest.approx(
            [start_ms, due_ms[item] + 200], abs=40
        )
    assert "cropped to 2 fixed boxes in 1 video" in paragraph(path)

    command("export", path, tmp_path / "answers.csv", "--format", "answers")
    command(
        "new", tmp_path / "swapped.h5", tmp_path / "two.avi", *boxes[2:], *boxes[:2], "--start", 0.4
    )
    command("import", tmp_path / "swapped.h5", tmp_path / "answers.csv")
    assert (
        (tercet.open(tmp_path / "swapped.h5").triplets() + 3) % 6 == tercet.open(path).triplets()
    ).all()


@pytest.mark.parametrize("name", ["rotate_90.mp4", "anamorphic.mp4", "interlaced_h264.MTS"])
def test_a_box_is_in_the_picture_as_players_show_it(name, command, tmp_path):
    width, height = read_streams(AWKWARD / name).display_size
    box = f"{width // 2},{height // 4},{width // 2},{height // 2}"
    command("new", tmp_path / "whole.h5", AWKWARD / name)
    assert command("new", tmp_path / "box.h5", AWKWARD / name, "--crop", box)[0] == 0
    whole, part = (tercet.open(tmp_path / each).frame(2) for each in ("whole.h5", "box.h5"))
    expected = whole[len(whole) // 4 :, whole.shape[1] // 2 :][: len(whole) // 2]
    assert np.abs(cv2.resize(part, expected.shape[1::-1]).astype(int) - expected).mean() < 8


@pytest.mark.parametrize("name", ["talk.wav", "talk.flac", "talk.mp3", "talk.m4a"])
def test_a_sound_file_plays_the_right_ranges(name, command, speech, watch, tmp_path):
    assert command("new", tmp_path / "s.h5", speech(name), "--clips", 0.8, "--start", 1)[0] == 0
    assert tercet.open(tmp_path / "s.h5").times.tolist() == [*range(1, 9)]
    for item, _, sound in watch(tmp_path / "s.h5", 1):
        assert_heard(sound, max(item + 0.6, 1), item + 1.4)
    assert "1 sound recording at 1 Hz, which gave 8 clips of 0.8 s" in paragraph(tmp_path / "s.h5")


def write_tier(path, ranges):
    file = Eaf()
    for number, (start, end) in enumerate(ranges):
        file.add_annotation("default", round(1000 * start), round(1000 * end), f"words {number}")
    file.to_file(str(path))
    return path


@pytest.mark.parametrize("of_video", [True, False], ids=["video", "sound"])
def test_an_elan_tiers_utterances_play_whole_and_go_back_as_a_tier(
    of_video, command, speech, watch, answer_as, tmp_path
):
    ranges = [(0.52, 1.0), (0.8, 2.2), (2.413, 3.07), (4.5, 5.1)]
    source = shutil.copy(AWKWARD / "video_starts_late.mp4", tmp_path) if of_video else speech()
    tier, path = write_tier(tmp_path / "talk.eaf", ranges), tmp_path / "s.h5"
    assert command("new", path, source, "--segments", tier)[0] == 0
    for item, shown, sound in watch(path):
        if of_video:
            seen = [shown_ms(shown[0]) / 1000 - 0.04, shown_ms(shown[-1]) / 1000 + 0.04]
            assert seen == pytest.approx(ranges[item], abs=0.04)
        else:
            assert_heard(sound, *ranges[item])

    command("questions", path, "pairs")
    command("pack", path, "away", "--out", tmp_path / "away")
    with StudyStore(tmp_path / "away" / "away.h5") as pack:
        assert not videos_to_prepare(pack.path, pack.study)
        answer_as(pack, "away", 1)
    assert "1 new answer" in command("merge", path, tmp_path / "away")[1]
    for name in ("label.csv", "label.csv", "label.eaf"):
        assert command("export", path, tmp_path / name)[0] == 0
    with (tmp_path / "label.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(float(row["start_s"]), float(row["end_s"])) for row in rows] == ranges
    assert rows[1]["item"] == "words 1"
    written = Eaf(str(tmp_path / "label.eaf"))
    tiers = [written.get_annotation_data_for_tier(name) for name in written.get_tier_names()]
    assert list(map(len, tiers)) == [3, 1, 3, 1]  # a tier cannot hold the overlap
    assert tiers[3] == [(800, 2200, "words 1")]
    expected = [
        [1000 * float(row["start_s"]), 1000 * float(row["end_s"]), float(row["label"])]
        for row in rows
    ]
    assert np.array(sorted(tiers[0] + tiers[1]), float) == pytest.approx(np.array(expected), 1e-3)
    assert "4 segments of 0.5 to 1.4 s" in paragraph(path)
    assert "are segments" in command("export", path, tmp_path / "label.arff")[2]


def test_each_file_of_a_folder_is_one_item(command, speech, watch, tmp_path):
    (tmp_path / "clips").mkdir()
    lengths = {"1.wav": 0.6, "2.flac": 0.9, "10.wav": 0.45}
    for name, seconds in lengths.items():
        speech(f"clips/{name}", seconds)
    assert command("new", tmp_path / "s.h5", tmp_path / "clips", "--whole")[0] == 0
    assert read_study(tmp_path / "s.h5").item_names == tuple(lengths)
    for item, _, sound in watch(tmp_path / "s.h5", 1):
        assert_heard(sound, 0, [*lengths.values()][item])


@pytest.mark.parametrize("channels", ["picture", "sound"])
def test_a_study_can_mute_its_clips_or_hide_their_picture(channels, command, watch, tmp_path):
    path = tmp_path / "s.h5"
    command("new", path, BEEPS / "plain.mp4", "--clips", 0.6, "--start", 1)
    assert command("set", path, f"channels={channels}")[0] == 0
    played = {item: (shown, sound) for item, shown, sound in watch(path, 1)}
    shown, sound = played[1]  # the flash and the beep
    assert (
        (max(frame.mean() for frame in shown) > 200) == (channels == "picture") == (sound is None)
    )
    assert {"picture": "without sound", "sound": "of sound alone"}[channels] in paragraph(path)
    command("pack", path, "away", "--out", tmp_path / "away")
    kinds = {file.suffix for file in (tmp_path / "away").rglob("*") if file.is_file()}
    assert (
        kinds - {".h5", ".json", ".txt"}
        == {"picture": {".jpg", ".mp4"}, "sound": {".ogg"}}[channels]
    )
    pack = tmp_path / "away" / "away.h5"
    assert not videos_to_prepare(pack, read_study(pack))


@pytest.mark.parametrize("has_card", [True, False])
def test_the_sound_is_checked_first_and_what_is_not_heard_is_not_answered(
    has_card, command, speech, open_window, clock, press, qtbot, tmp_path
):
    clock.has_card = has_card
    command("new", tmp_path / "s.h5", speech(), "--clips", 0.4)
    window = open_window(tmp_path / "s.h5")
    window.start_annotator_mode()
    mode = window.findChild(AnnotatorMode)
    press("one", Qt.Key.Key_Return, Qt.Key.Key_Return)
    assert mode.interlude.title.text() == "Sound check"
    mode.interlude.findChild(QSlider).setValue(50)
    qtbot.waitSignal(mode.interlude.sample.player.ended).wait()
    assert mode.interlude.no_sound.isVisible() != has_card
    assert [card.volume for card in clock.cards] == [0.25] * has_card
    mode.interlude.findChild(QSlider).setValue(100)
    press(Qt.Key.Key_Return)
    qtbot.waitSignal(mode.panel.view.pictures[0].player.ended).wait()
    assert mode.panel.view.pictures[0].seen == has_card


def test_bad_sources_are_refused_with_the_cause(command, speech, make_video, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(5 * RATE), RATE)
    soundfile.write(tmp_path / "header.wav", np.zeros(0), RATE)
    (tmp_path / "empty.mp3").touch()
    video, talk = AWKWARD / "video_starts_late.mp4", speech()
    late = write_tier(tmp_path / "late.eaf", [(0, 1), (8, 12), (12, 13)])
    for cause, *arguments in (
        ("reaches outside its picture of", video, "--crop", "100,0,5000,50"),
        ("reaches outside", video, "--crop", "-4,0,50,50"),
        ("less than 16 pixels", video, "--crop", "0,0,0,50"),
        ("four whole numbers", video, "--crop", "0,0,50"),
        ("sound but no video", talk, "--crop", "0,0,50,50"),
        ("from 8 to 12 s is past its end", talk, "--segments", late),
        ("once for each video", talk, video, "--segments", late),
        ("it is silent", tmp_path / "silent.wav"),
        ("no sound in it", tmp_path / "header.wav"),
        ("the file is empty", tmp_path / "empty.mp3"),
        ("nothing to play after 20 s", talk, "--start", 20),
    ):
        assert cause in command("new", tmp_path / "s.h5", *arguments)[2]
        assert not list(tmp_path.glob("s.*"))
    command("new", tmp_path / "s.h5", talk)
    assert "needs clips with sound" in command("set", tmp_path / "s.h5", "clip_s=0")[2]
    command("new", tmp_path / "mute.h5", make_video("mute.mp4", [0, 1, 0]), "--clips", 1)
    assert "has no sound" in command("set", tmp_path / "mute.h5", "channels=sound")[2]
