import numpy as np
import pytest

from tercet.gui.widgets.player import Player
from tercet.io.media.frames import frame_times
from tercet.io.media.playback import PICTURE, make_copy
from tests.io.media.timecode import (
    AWKWARD,
    BEEPS,
    EXPECTED,
    USABLE,
    awkward,
    beep_onsets_s,
    colour_error,
    pixels,
    shown_ms,
)


@pytest.fixture
def player(qtbot, clock):
    player = Player()
    player.shown = []
    player.frame_shown.connect(lambda image: player.shown.append((clock.now, pixels(image))))
    yield player
    player.unload()


def play_to_the_end(qtbot, player):
    with qtbot.waitSignal(player.ended, timeout=20_000):
        player.play()


@pytest.mark.parametrize("name", USABLE)
def test_played_frames_are_within_a_frame_of_the_right_time(name, qtbot, player, tmp_path):
    video, expected = awkward(name, tmp_path), EXPECTED[name]
    times = frame_times(video)
    start_s = min(0.7 * times[-1], 9.0)
    end_s = min(start_s + 1.0, times[-1])
    copy = make_copy(video, tmp_path, end_s=end_s + 1)

    player.cue(copy, start_s, end_s)
    play_to_the_end(qtbot, player)

    frame_s = 1 / copy.fps
    began, first = player.shown[0]
    for now, image in player.shown:
        due_s = start_s + now - began
        earliest = times[times <= due_s - frame_s - 0.01][-1]  # the clock moves in steps of 0.01
        assert earliest - 0.001 <= shown_ms(image) / 1000 <= due_s + frame_s
    assert len(player.shown) == pytest.approx((end_s - start_s) * copy.fps, abs=1.5)
    assert first.shape[1] / first.shape[0] == pytest.approx(expected["display_aspect"], rel=0.01)
    if expected["check_colour"]:
        assert colour_error(first) <= 8


@pytest.mark.parametrize("name", ["video_starts_late.mp4", "sound_starts_late.mkv"])
def test_the_flash_is_shown_when_the_beep_is_heard(name, qtbot, player, clock, tmp_path):
    clock.has_card = True
    player.cue(make_copy(BEEPS / name, tmp_path), 0.52, 2.6)
    play_to_the_end(qtbot, player)

    (card,) = clock.cards
    sound = np.frombuffer(card.data, np.int16)[:: card.channels]
    assert len(sound) == round(2.08 * 48_000)
    (onset_s,) = beep_onsets_s(sound)
    flash_at = next(now for now, image in player.shown if image.mean() > 128)
    assert flash_at == pytest.approx(card.starts_at + onset_s / card.speed, abs=0.03)
    assert not player.sound_missed


def test_it_plays_without_an_audio_device_and_when_one_is_unplugged(qtbot, player, clock, tmp_path):
    player.cue(make_copy(BEEPS / "plain.mp4", tmp_path), 1.0, 2.0)
    play_to_the_end(qtbot, player)
    assert player.sound_missed
    assert len(player.shown) == 25

    clock.has_card = True
    player.moved.connect(lambda time_s: setattr(clock.cards[0], "unplugged", time_s > 1.4))
    play_to_the_end(qtbot, player)
    assert len(player.shown) == 50


def test_it_plays_by_the_real_clock_and_audio_system(qtbot, tmp_path):
    player = Player()
    player.cue(make_copy(BEEPS / "plain.mp4", tmp_path), 0.0, 0.2)
    play_to_the_end(qtbot, player)
    assert player.share_played == 1
    player.unload()


def test_seeking_anywhere_in_any_order(qtbot, player, tmp_path):
    player.cue(make_copy(AWKWARD / "h264_2997_bframes.mp4", tmp_path))
    for frame in [1213, 0, *np.random.default_rng(0).integers(1214, size=30).tolist()]:
        player.seek(20.0)  # overtaken at once, as in a drag
        player.seek((frame + 0.4) * 1.001 / 30)
        ms = round(frame * 1001 / 30)
        qtbot.waitUntil(lambda ms=ms: bool(player.shown) and shown_ms(player.shown[-1][1]) == ms)


def test_a_copy_that_vanished_is_reported(qtbot, player, tmp_path):
    copy = make_copy(BEEPS / "plain.mp4", tmp_path)
    (tmp_path / PICTURE).unlink()
    with qtbot.waitSignal(player.failed) as failure:
        player.cue(copy)
        player.play()
    assert "missing or damaged" in failure.args[0]
    assert not player.playing
