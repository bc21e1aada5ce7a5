import errno
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tercet.errors import InputError, TercetError
from tercet.io.media import frames, picture
from tercet.io.media.demo_video import write_demo_video
from tercet.io.media.frames import extract_frames, fingerprint, frame_path, write_frame
from tercet.io.media.opencv import cv2
from tercet.io.media.picture import read_image
from tercet.io.media.streams import read_streams
from tercet.progress import Cancelled
from tests.io.media.timecode import AWKWARD, load, shown_ms

ROOT = Path(__file__).parents[3]
LONG = AWKWARD / "h264_2997_bframes.mp4"


def encoded(extension, image):
    return cv2.imencode(extension, image)[1].tobytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("photo.jpg", encoded(".jpg", np.zeros((48, 64, 3), np.uint8)), "still image"),
        ("photo.mp4", encoded(".png", np.zeros((48, 64, 3), np.uint8)), "still image"),
        ("photo.gif", encoded(".gif", np.zeros((48, 64, 3), np.uint8)), "still image"),
        ("notes.txt", b"some notes\n" * 500, "not a video"),
        ("list.mp4", b"ffconcat version 1.0\nfile real.mp4\n", "playlist"),
        (
            "list.m3u8",
            b"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nreal.ts\n#EXT-X-ENDLIST\n",
            "playlist",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_kinds_of_file_are_refused(name, content, cause, tmp_path):
    shutil.copy(LONG, tmp_path / "real.mp4")
    shutil.copy(AWKWARD / "size_change.ts", tmp_path / "real.ts")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_streams(tmp_path / name)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="Cannot find"):
        read_streams(tmp_path / "gone.mp4")
    with pytest.raises(InputError, match="folder"):
        fingerprint(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
@pytest.mark.parametrize("name", ["concat:take 1.mp4", "100%d.mp4", "caf\udce9.mp4"])
def test_a_name_is_only_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(AWKWARD / "anamorphic.mp4", name)
    assert extract_frames(Path(name), Path("frames")).source_times.tolist() == [0, 1, 2]


def test_unknown_duration():
    assert np.isnan(read_streams(AWKWARD / "no_duration.webm").duration_s)


def test_fingerprint_follows_the_content(tmp_path):
    copy = Path(shutil.copy(LONG, tmp_path / "renamed.mov"))
    assert fingerprint(copy) == fingerprint(LONG)
    data = bytearray(copy.read_bytes())
    data[len(data) // 2] ^= 1
    copy.write_bytes(data)
    assert fingerprint(copy) != fingerprint(LONG)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"start_s": 99}, "before the start"), ({"rate": 0}, "rate"), ({"rate": 1e6}, "more than")],
)
def test_settings_that_give_nothing_or_too_much(settings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        extract_frames(LONG, tmp_path, **settings)


def test_announced_frames_are_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "ANNOUNCE_EVERY_S", 0)
    counts = []

    def on_frames(times):
        counts.append(len(times))
        assert shown_ms(load(frame_path(tmp_path, len(times) - 1))) == round(1000 * times[-1])

    extract_frames(LONG, tmp_path, on_frames=on_frames)
    assert counts == sorted(counts)
    assert 0 < counts[0] < 20 < counts[-1]


def test_cancel(tmp_path):
    def progress(done):
        if done > 0.25:
            raise Cancelled

    with pytest.raises(Cancelled):
        extract_frames(LONG, tmp_path, progress=progress)
    assert 9 <= len(list(tmp_path.iterdir())) <= 12


def test_a_kill_leaves_only_whole_frames(tmp_path):
    script = (
        "import sys, pathlib; from tercet.io.media import frames;"
        "frames.ANNOUNCE_EVERY_S = 0.05;"
        "video, folder = map(pathlib.Path, sys.argv[1:]);"
        "frames.extract_frames(video, folder, 500, on_frames=lambda _: print(flush=True))"
    )
    command = [sys.executable, "-c", script, LONG, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        process.stdout.readline()
        process.stdout.readline()
        process.kill()
    files = sorted(tmp_path.glob("*.jpg"))
    assert 0 < len(files) < 20_000
    assert files == [frame_path(tmp_path, k) for k in range(len(files))]
    assert all(file.read_bytes().endswith(b"\xff\xd9") for file in files)


def test_full_disk(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TercetError, match="disk is full"):
        extract_frames(LONG, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_frame_paths_need_no_opencv():
    script = (
        "import sys, tercet.io.media.frames, tercet.io.media.frames;"
        + "sys.exit('cv2' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


@pytest.mark.parametrize("bgr", [(0, 255, 0), (0, 235, 0), (0, 0, 255), (255, 0, 255)])
def test_vivid_colours_of_untagged_hd_survive(bgr):
    luma = picture.LUMA_709 @ bgr
    read_as_601 = np.linalg.solve(picture.REREAD_AS_709, bgr).round().clip(0, 255)
    shown = picture.as_shown(
        np.full((4, 4, 3), read_as_601, np.uint8),
        np.full((4, 4), round(16 + luma * 219 / 255), np.uint8),
        read_streams(AWKWARD / "colour_untagged_hd.mp4"),
        (4, 4),
    )
    assert shown[0, 0] == pytest.approx(np.array(bgr, float), abs=3)


def test_image_is_turned_upright_and_made_smaller(tmp_path):
    stored = np.zeros((1000, 2000, 3), np.uint8)
    stored[:, :1000] = 255
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    data = encoded(".jpg", stored)
    source = tmp_path / "顔.JPG"
    source.write_bytes(data[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:])
    write_frame(read_image(source), frame_path(tmp_path / "кадры", 0))
    image = load(frame_path(tmp_path / "кадры", 0))
    assert image.shape == (960, 480, 3)
    assert image[:470].min() > 250
    assert image[490:].max() < 5


def test_transparent_image_and_bad_image(tmp_path):
    (tmp_path / "a.png").write_bytes(encoded(".png", np.zeros((8, 8, 4), np.uint16)))
    write_frame(read_image(tmp_path / "a.png"), tmp_path / "a.jpg")
    assert (load(tmp_path / "a.jpg") == 128).all()
    (tmp_path / "b.png").write_text("not an image")
    with pytest.raises(InputError, match=r"b\.png.*not a JPEG"):
        read_image(tmp_path / "b.png")


def test_demo_video_shows_its_signals(tmp_path):
    brightness, size = np.random.default_rng(0).random((2, 20))
    write_demo_video(tmp_path / "démo.mp4", brightness, size)
    result = extract_frames(tmp_path / "démo.mp4", tmp_path)
    assert result.source_times.tolist() == list(range(20))
    rows = np.array([load(frame_path(tmp_path, k))[180, :, 2] for k in range(20)], float)
    centre = rows[:, 310:330].mean(axis=1)
    assert centre == pytest.approx(58 + 197 * brightness, abs=5)  # the rounding of video colour
    assert np.corrcoef(centre, brightness)[0, 1] > 0.9995
    edge = np.argmax(rows > (16 + 0.7 * (centre - 16))[:, None], axis=1)
    assert 320 - edge == pytest.approx(45 + 100 * size, abs=4)
