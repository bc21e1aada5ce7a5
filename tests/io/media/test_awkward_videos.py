import numpy as np
import pytest

from tercet.errors import InputError
from tercet.io.media.frames import extract_frames, frame_path, frame_times
from tercet.io.media.streams import read_streams
from tests.io.media.timecode import AWKWARD, EXPECTED, USABLE, awkward, colour_error, load, shown_ms

REFUSALS = {
    "truncated_no_index.mp4": "damaged",
    "audio_only.m4a": "sound but no video",
    "audio_with_cover.m4a": "sound but no video",
    "empty.mp4": "is empty",
}
WARNINGS = {"truncated.mp4": "ends at 4.4 s", "damaged_middle.mp4": "Damaged from 2."}


def test_all_34_files_are_covered():
    assert len(EXPECTED) == 34
    assert set(EXPECTED) == {*USABLE, *REFUSALS}


@pytest.mark.parametrize("name", USABLE)
def test_right_frames_aspect_and_colour(name, tmp_path, capfd):
    expected, video, folder = EXPECTED[name], awkward(name, tmp_path), tmp_path / "кадры"
    result = extract_frames(video, folder)
    images = [load(frame_path(folder, k)) for k in range(expected["n_samples"])]

    assert [shown_ms(image) for image in images] == expected["ms"]
    assert len(list(folder.iterdir())) == expected["n_samples"]
    assert result.source_times * 1000 == pytest.approx(expected["ms"], abs=1)
    assert np.ceil(result.duration_s) == expected["n_samples"]
    for width, height in [read_streams(video).display_size, *(i.shape[1::-1] for i in images)]:
        assert width / height == pytest.approx(expected["display_aspect"], rel=0.005)
    if expected["check_colour"] or name == "colour_untagged_hd.mp4":
        assert max(map(colour_error, images)) <= 5
    if name in WARNINGS:
        assert len(result.warnings) == 1
        assert WARNINGS[name] in result.warnings[0]
    else:
        assert result.warnings == ()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("name", "cause"), REFUSALS.items())
def test_clear_refusal(name, cause, tmp_path, capfd):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_streams(AWKWARD / name)
    with pytest.raises(InputError, match=cause):
        extract_frames(AWKWARD / name, tmp_path / "frames")
    assert not (tmp_path / "frames").exists()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["vfr_screen.mkv", "h264_bframes.avi", "vfr_trimmed.mp4"])
@pytest.mark.parametrize(("rate", "start_s", "end_s"), [(0.4, 0.5, 6.0), (7.0, 2.25, 6.3)])
def test_any_rate_start_and_end(name, rate, start_s, end_s, tmp_path):
    times = frame_times(AWKWARD / name)
    assert len(times) == EXPECTED[name]["n_frames"]
    due = np.arange(start_s, end_s, 1 / rate)
    on_screen = [times[times <= t + 1e-6][-1] for t in due]

    result = extract_frames(AWKWARD / name, tmp_path, rate, start_s, end_s)

    assert result.source_times == pytest.approx(on_screen)
    shown = [shown_ms(load(frame_path(tmp_path, k))) / 1000 for k in range(len(due))]
    assert shown == pytest.approx(on_screen, abs=0.001)


def test_interlaced_frames_show_no_comb(tmp_path):
    extract_frames(AWKWARD / "interlaced_h264.MTS", tmp_path)
    moving_bar = load(frame_path(tmp_path, 1))[100:140, 160:, 1].astype(int)
    assert moving_bar.max() > 200
    assert np.abs(np.diff(moving_bar, axis=0)).max() < 60


def test_recordings_joined_end_to_end_play_one_after_the_other(tmp_path):
    joined = tmp_path / "joined.MTS"
    joined.write_bytes(2 * (AWKWARD / "interlaced_h264.MTS").read_bytes())
    extract_frames(joined, tmp_path, start_s=5.4)
    shown = [shown_ms(load(path)) for path in sorted(tmp_path.glob("*.jpg"))]
    assert shown == [5400, 0, 1000, 2000, 3000, 4000, 5000, 6000]


def test_frames_after_a_long_hole_keep_their_times(tmp_path):
    name = "h264_2997_bframes.mp4"
    data = bytearray((AWKWARD / name).read_bytes())
    data[100_000:300_000] = bytes(200_000)
    (tmp_path / name).write_bytes(data)

    result = extract_frames(tmp_path / name, tmp_path)

    assert len(result.source_times) == EXPECTED[name]["n_samples"]
    shown = [shown_ms(load(frame_path(tmp_path, k))) for k in range(22, 41)]
    assert shown == EXPECTED[name]["ms"][22:]
    assert result.warnings == ("Damaged from 7.1 to 21.6 s; frames there are frozen or garbled.",)


@pytest.mark.parametrize(
    ("name", "note"), [("mjpeg.avi", "come too early"), ("start_offset.MTS", "Damaged from")]
)
def test_a_hole_that_the_decoder_skips_in_silence_is_reported(name, note, tmp_path):
    data = bytearray((AWKWARD / name).read_bytes())
    data[40_000:70_000] = bytes(30_000)
    (tmp_path / name).write_bytes(data)
    (warning,) = extract_frames(tmp_path / name, tmp_path).warnings
    assert note in warning


def test_badly_encoded_tags_are_tolerated(tmp_path):
    original = (AWKWARD / "anamorphic.mp4").read_bytes()
    assert b"VideoHandler" in original
    video = tmp_path / "latin1.mp4"
    video.write_bytes(original.replace(b"VideoHandler", "VidéoHandlér".encode("latin-1")))
    assert extract_frames(video, tmp_path / "frames").source_times.tolist() == [0, 1, 2]
