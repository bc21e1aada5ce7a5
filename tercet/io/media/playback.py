"""A clean copy of a video to play from: upright, evenly spaced, and on the samples' clock.

Seeking in the original is slow or wrong for many files, and its sound may start at another time.
"""

import json
import math
import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import Popen
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tercet.io.atomic import explaining_write_errors, remove_partials, replacing
from tercet.io.media.streams import (
    MAX_DURATION_S,
    Box,
    Sound,
    child_result,
    read_media,
    refusal,
    start_child,
)
from tercet.progress import Progress, no_progress, part_of

if TYPE_CHECKING:
    from tercet.io.media.decoder import Decoder

PICTURE, SOUND, WAVEFORM, INDEX = "playback.mp4", "playback.ogg", "waveform.bin", "playback.json"
PLAYBACK_FILES = PICTURE, SOUND, WAVEFORM, INDEX
WAVEFORM_RATE = 50  # as av_child.py writes it
_SOUND_FPS = 200.0  # sound alone has no frames, so it is cut and timed this finely
_SILENT = 4  # the highest 16-bit amplitude that counts as silence
FILM_RATES = (24000 / 1001, 24.0, 25.0, 30000 / 1001, 30.0)
ROUNDING = 1e-3  # the tolerance for rounding errors, in frames


@dataclass(frozen=True)
class PlaybackCopy:
    folder: Path
    start_s: float  # the time of its first frame, on the samples' clock
    fps: float
    n_frames: int
    has_sound: bool
    has_picture: bool = True

    @property
    def end_s(self) -> float:
        return self.time_of(self.n_frames)

    @property
    def files(self) -> list[Path]:
        """The copy's files. The index is written last, so a copy that has it is whole."""
        present = ((PICTURE, self.has_picture), (SOUND, self.has_sound), (INDEX, True))
        return [self.folder / name for name, is_there in present if is_there]

    def waveform(self, first: int, count: int) -> NDArray[np.uint8]:
        """For a copy of sound alone, the square root of each step's peak, from 0 to 255."""
        with suppress(OSError, ValueError):
            return np.fromfile(self.folder / WAVEFORM, np.uint8, max(count, 0), offset=first)
        return np.empty(0, np.uint8)

    def time_of(self, frame: int) -> float:
        return self.start_s + frame / self.fps

    def frame_at(self, time_s: float) -> int:
        frame = math.floor((time_s - self.start_s) * self.fps + ROUNDING)
        return min(max(frame, 0), self.n_frames - 1)

    def frames_of(self, start_s: float, end_s: float) -> tuple[int, int]:
        """The first and the last frame that are played for a range."""
        first = self.frame_at(start_s)
        return first, max(first, self.frame_at(min(end_s, self.end_s) - 2 * ROUNDING / self.fps))


def find_copy(folder: Path, channels: str = "both") -> PlaybackCopy | None:
    """The copy in this folder, unless it is missing, cut short or still being made."""
    try:
        facts = json.loads((folder / INDEX).read_bytes())
        sizes = facts.pop("bytes")
        copy = PlaybackCopy(folder, **facts)
        sizes = dict(zip(copy.files, sizes, strict=False))
        copy = replace(
            copy,
            has_sound=copy.has_sound and channels != "picture",
            has_picture=copy.has_picture and channels != "sound",
        )
        whole = all(file.stat().st_size == sizes[file] for file in copy.files[:-1])
        return copy if whole and (copy.has_sound or copy.has_picture) else None
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return None


def make_copy(
    video: Path,
    folder: Path,
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress = no_progress,
    given_fps: float = 0.0,
    crop: Box | None = None,
    channel: int = 0,
) -> PlaybackCopy:
    """Copy the part of a video or sound file from `start_s` to `end_s` into `folder`.

    `channel` counts from 1, and 0 mixes them all.
    """
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / INDEX).unlink(missing_ok=True)
        for name in (PICTURE, SOUND):
            remove_partials(folder / name)
    if isinstance(sound := read_media(video), Sound):
        copy = _copy_of_sound(video, sound, folder, start_s, end_s, channel, progress)
    else:
        from tercet.io.media.decoder import Decoder

        with Decoder(video, given_fps, crop) as decoder:
            fps, filming = _steady_rate(decoder.streams.fps), part_of(progress, 0, 0.95)
            start_s = math.floor(max(0.0, start_s) * fps + ROUNDING) / fps
            n_frames = _write_picture(decoder, folder, start_s, end_s, fps, filming)
        copy = PlaybackCopy(folder, start_s, fps, n_frames, decoder.streams.has_sound)
        if copy.has_sound:
            first_s = decoder.offsets_s[0] + decoder.streams.origin_s + start_s
            shifts_s = [offset_s - first_s for offset_s in decoder.offsets_s]
            timing = {"seconds": n_frames / fps, "shifts_s": shifts_s, "join_s": decoder.join_s}
            _write_sound(video, folder, lambda: progress(0.95), channel=channel, **timing)
    with explaining_write_errors(folder), replacing(folder / INDEX) as file:
        facts = {name: value for name, value in vars(copy).items() if name != "folder"}
        sizes = [each.stat().st_size for each in copy.files[:-1]]
        file.write(json.dumps(facts | {"bytes": sizes}).encode())
    progress(1.0)
    return copy


def _copy_of_sound(
    file: Path,
    sound: Sound,
    folder: Path,
    start_s: float,
    end_s: float,
    channel: int,
    progress: Progress,
) -> PlaybackCopy:
    waveform = folder / WAVEFORM
    expected_s = max(min(end_s, sound.duration_s) - start_s, 1)
    if MAX_DURATION_S < expected_s < math.inf:
        raise refusal(file, f"it runs for more than {MAX_DURATION_S // 3600} hours")
    with explaining_write_errors(waveform):
        waveform.write_bytes(b"")
    found = _write_sound(
        file,
        folder,
        lambda: progress(min(waveform.stat().st_size / WAVEFORM_RATE / expected_s, 1)),
        seconds=min(end_s - start_s, MAX_DURATION_S),
        shifts_s=[-sound.origin_s - start_s],
        join_s=(-1, 1),
        channel=channel,
        waveform=str(waveform),
    )
    if not (n_frames := int(found["seconds"] * _SOUND_FPS + ROUNDING)):
        raise refusal(file, f"it has nothing to play after {start_s:g} s")
    if found["loudest"] <= _SILENT:
        whole = start_s == 0 and end_s == math.inf
        silent = f"its channel {channel} is silent" if channel else "it is silent"
        raise refusal(file, silent if whole else f"{silent} in that part")
    return PlaybackCopy(folder, start_s, _SOUND_FPS, n_frames, has_sound=True, has_picture=False)


def _steady_rate(fps: float) -> float:
    """The video's own rate, or half or a quarter of it, where that is a usual one; else 30."""
    multiples = [(abs(fps / (rate * n) - 1), rate) for rate in FILM_RATES for n in (1, 2, 4)]
    error, rate = min(multiples)
    return rate if error < 0.001 else 30.0


def _write_picture(
    decoder: Decoder, folder: Path, start_s: float, end_s: float, fps: float, progress: Progress
) -> int:
    from tercet.io.media.decoder import sample
    from tercet.io.media.opencv import cv2

    width, height = (side + side % 2 for side in decoder.size)
    # Sampling in the middle of each frame's interval is safe against rounded time stamps.
    samples = sample(decoder, start_s + 0.5 / fps, end_s, fps, (width, height), progress)
    n_frames = 0
    form = {"width": width, "height": height, "fps": fps}
    with (
        replacing(folder / PICTURE) as file,
        start_child("write_picture", target=file.name, **form) as child,
        closing(samples),
    ):
        assert child.stdin is not None
        with suppress(OSError):  # if the child has stopped, it says why
            for _, picture in samples:
                child.stdin.write(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).data)
                n_frames += 1
        checked_result(child, decoder.path, lambda: progress(1.0))
        if not n_frames:
            raise refusal(decoder.path, f"it has nothing to play after {start_s:g} s")
    return n_frames


def _write_sound(
    source: Path, folder: Path, while_waiting: Callable[[], None], **arguments: object
) -> dict[str, Any]:
    path = str(source.absolute())
    with (
        replacing(folder / SOUND) as file,
        start_child("write_sound", path=path, target=file.name, **arguments) as child,
    ):
        return checked_result(child, source, while_waiting)


def checked_result(
    child: Popen[bytes], source: Path, while_waiting: Callable[[], None]
) -> dict[str, Any]:
    result = child_result(child, while_waiting)
    if result.get("errno"):
        raise OSError(result["errno"], os.strerror(result["errno"]))
    if "problem" in result:
        raise refusal(source, "no copy for playback could be made of it")
    return result


def extension_for(copy: PlaybackCopy) -> str:
    return "mp4" if copy.has_picture else "m4a"


def write_clips(
    copy: PlaybackCopy, ranges: Mapping[Path, tuple[float, float]], progress: Progress
) -> None:
    """Write each range as a file for a browser, with the same frames as the app plays."""
    jobs, waiting = [], list(ranges)[::-1]
    for file, seconds in ranges.items():
        first, last = copy.frames_of(*seconds)
        jobs.append((str(file.absolute()), first, last - first + 1))

    def report() -> None:
        while waiting and waiting[-1].exists():
            waiting.pop()
        progress(1 - len(waiting) / len(ranges))

    picture = str((copy.folder / PICTURE).absolute()) if copy.has_picture else ""
    sound = str((copy.folder / SOUND).absolute()) if copy.has_sound else ""
    with start_child("write_clips", fps=copy.fps, picture=picture, sound=sound) as child:
        assert child.stdin is not None
        with suppress(OSError):  # if the child has stopped, it says why
            child.stdin.write(json.dumps(jobs).encode())
        checked_result(child, copy.folder, report)
