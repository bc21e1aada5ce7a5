"""A clean copy of a video to play from: upright, evenly spaced, and on the samples' clock.

Seeking in the original is slow or wrong for many files, and its sound may start at another time.
"""

import json
import math
import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import TYPE_CHECKING

from tercet.io.atomic import explaining_write_errors, remove_partials, replacing
from tercet.io.media.streams import child_result, refusal, start_child
from tercet.progress import Progress, no_progress, part_of

if TYPE_CHECKING:
    from tercet.io.media.decoder import Decoder

PLAYBACK_FILES = PICTURE, SOUND, INDEX = "playback.mp4", "playback.ogg", "playback.json"
FILM_RATES = (24000 / 1001, 24.0, 25.0, 30000 / 1001, 30.0)
ROUNDING = 1e-3  # of a frame


@dataclass(frozen=True)
class PlaybackCopy:
    folder: Path
    start_s: float  # the time of its first frame, on the samples' clock
    fps: float
    n_frames: int
    has_sound: bool

    @property
    def end_s(self) -> float:
        return self.time_of(self.n_frames)

    @property
    def files(self) -> list[Path]:
        """The index comes last: a copy that has it is whole."""
        return [
            self.folder / name for name in (PICTURE, *([SOUND] if self.has_sound else []), INDEX)
        ]

    def time_of(self, frame: int) -> float:
        return self.start_s + frame / self.fps

    def frame_at(self, time_s: float) -> int:
        frame = math.floor((time_s - self.start_s) * self.fps + ROUNDING)
        return min(max(frame, 0), self.n_frames - 1)

    def frame_before(self, time_s: float) -> int:
        """The last frame of a range that ends at this time."""
        return self.frame_at(time_s - 2 * ROUNDING / self.fps)


def find_copy(folder: Path) -> PlaybackCopy | None:
    """The copy in this folder, unless it is missing, cut short or still being made."""
    try:
        facts = json.loads((folder / INDEX).read_bytes())
        sizes = facts.pop("bytes")
        copy = PlaybackCopy(folder, **facts)
        return copy if [file.stat().st_size for file in copy.files[:-1]] == sizes else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def make_copy(
    video: Path,
    folder: Path,
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress = no_progress,
    given_fps: float = 0.0,
) -> PlaybackCopy:
    """Copy the part of a video from `start_s` to `end_s` into `folder`."""
    from tercet.io.media.decoder import Decoder

    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / INDEX).unlink(missing_ok=True)
        for name in (PICTURE, SOUND):
            remove_partials(folder / name)
    with Decoder(video, given_fps) as decoder:
        fps = _steady_rate(decoder.streams.fps)
        start_s = math.floor(max(0.0, start_s) * fps + ROUNDING) / fps
        n_frames = _write_picture(decoder, folder, start_s, end_s, fps, part_of(progress, 0, 0.95))
    copy = PlaybackCopy(folder, start_s, fps, n_frames, decoder.streams.has_sound)
    if copy.has_sound:
        _write_sound(decoder, copy, lambda: progress(0.95))
    with explaining_write_errors(folder), replacing(folder / INDEX) as file:
        facts = {name: value for name, value in vars(copy).items() if name != "folder"}
        sizes = [part.stat().st_size for part in copy.files[:-1]]
        file.write(json.dumps(facts | {"bytes": sizes}).encode())
    progress(1.0)
    return copy


def _steady_rate(fps: float) -> float:
    """The video's own rate, or half or a quarter of it, where that is a usual one; else 30."""
    multiples = [(abs(fps / (rate * n) - 1), rate) for rate in FILM_RATES for n in (1, 2, 4)]
    error, rate = min(multiples)
    return rate if error < 0.001 else 30.0


def _write_picture(
    decoder: "Decoder", folder: Path, start_s: float, end_s: float, fps: float, progress: Progress
) -> int:
    from tercet.io.media.decoder import sample
    from tercet.io.media.opencv import cv2
    from tercet.io.media.picture import fitted

    width, height = (side + side % 2 for side in fitted(*decoder.streams.display_size))
    # Sampling in the middle of each frame's turn is safe against rounded time stamps.
    samples = sample(decoder, start_s + 0.5 / fps, end_s, fps, (width, height), progress)
    n_frames = 0
    with (
        replacing(folder / PICTURE) as file,
        start_child(
            "write_picture", target=file.name, width=width, height=height, fps=fps
        ) as child,
        closing(samples),
    ):
        assert child.stdin is not None
        with suppress(OSError):  # if the child has stopped, it says why
            for _, picture in samples:
                child.stdin.write(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).data)
                n_frames += 1
        _finish(child, decoder.path, lambda: progress(1.0))
        if not n_frames:
            raise refusal(decoder.path, f"it has nothing to play after {start_s:g} s")
    return n_frames


def _write_sound(decoder: "Decoder", copy: PlaybackCopy, while_waiting: Callable[[], None]) -> None:
    first_s = decoder.offsets_s[0] + decoder.streams.origin_s + copy.start_s
    with (
        replacing(copy.folder / SOUND) as file,
        start_child(
            "write_sound",
            path=str(decoder.path.absolute()),
            target=file.name,
            seconds=copy.n_frames / copy.fps,
            shifts_s=[offset_s - first_s for offset_s in decoder.offsets_s],
            join_s=decoder.join_s,
        ) as child,
    ):
        _finish(child, decoder.path, while_waiting)


def _finish(child: Popen[bytes], video: Path, while_waiting: Callable[[], None]) -> None:
    result = child_result(child, while_waiting)
    if result.get("errno"):
        raise OSError(result["errno"], os.strerror(result["errno"]))
    if result:
        raise refusal(video, "no copy for playback could be made of it")
