"""A video's fingerprint, its frames' times, and the cache of sampled frames. OpenCV loads late."""

import hashlib
import math
import time
from array import array
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors, replacing
from tercet.io.media.streams import Box, check_readable, refusal
from tercet.progress import Progress, no_progress

MAX_SAMPLES = 1_000_000
WRITES_IN_FLIGHT = 8
ANNOUNCE_EVERY_S = 1.0


@dataclass(frozen=True)
class Extraction:
    source_times: NDArray[np.float64]  # of the frame that each sample shows
    duration_s: float  # of the whole video
    warnings: tuple[str, ...]


def frame_path(folder: Path, index: int) -> Path:
    return folder / f"{index:06d}.jpg"


def extract_frames(
    video: Path,
    folder: Path,
    rate: float = 1.0,
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress = no_progress,
    on_frames: Callable[[NDArray[np.float64]], None] | None = None,
    fps: float = 0.0,
    crop: Box | None = None,
) -> Extraction:
    """Write the frame on screen at each `start_s + k / rate` before `end_s`, as file k.

    `on_frames` is told now and then the source times of the frames that are on disk so far.
    """
    from tercet.io.media.decoder import Decoder, sample

    if not (0 < rate < math.inf and 0 <= start_s < end_s):
        raise InputError("The rate must be above 0, and the start from 0 and before the end.")
    too_many = refusal(video, f"at this rate it gives more than {MAX_SAMPLES:,} frames")
    times = array("d")
    writes: deque[Future[None]] = deque()
    announced = time.monotonic()
    with Decoder(video, fps, crop) as decoder, ThreadPoolExecutor(1) as writer:
        promised_s = decoder.streams.duration_s
        if MAX_SAMPLES < (min(end_s, promised_s) - start_s) * rate < math.inf:
            raise too_many
        with closing(sample(decoder, start_s, end_s, rate, decoder.size, progress)) as samples:
            for time_s, picture in samples:
                if len(times) == MAX_SAMPLES:
                    raise too_many
                writes.append(writer.submit(write_frame, picture, frame_path(folder, len(times))))
                times.append(round(time_s, 6))
                while writes and (writes[0].done() or len(writes) > WRITES_IN_FLIGHT):
                    writes.popleft().result()
                on_disk = len(times) - len(writes)
                if on_frames and on_disk and time.monotonic() - announced >= ANNOUNCE_EVERY_S:
                    on_frames(np.array(times[:on_disk]))
                    announced = time.monotonic()
        for write in writes:
            write.result()
    if not times:
        raise refusal(video, f"it ends at {decoder.end_s:.1f} s, before the start at {start_s:g} s")
    duration_s = decoder.end_s if decoder.finished else max(decoder.end_s, promised_s)
    progress(1.0)
    return Extraction(np.array(times), round(duration_s, 6), decoder.warnings(start_s))


def write_frame(picture: NDArray[Any], path: Path) -> None:
    from tercet.io.media.picture import jpeg

    with explaining_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, cached=True) as file:
        file.write(jpeg(picture))


FINGERPRINT_BLOCKS, BLOCK_BYTES = 32, 1 << 16


def fingerprint(path: Path) -> str:
    """A hash of the size and of 2 MB spread over the file, which survives a move or renaming."""
    check_readable(path)
    size = path.stat().st_size
    digest = hashlib.sha256(size.to_bytes(8, "big"))
    with path.open("rb") as file:
        for block in range(FINGERPRINT_BLOCKS):
            file.seek(max(0, size - BLOCK_BYTES) * block // (FINGERPRINT_BLOCKS - 1))
            digest.update(file.read(BLOCK_BYTES))
    return digest.hexdigest()[:32]


def frame_times(
    path: Path, progress: Progress = no_progress, fps: float = 0.0
) -> NDArray[np.float64]:
    """The time of every frame that can be decoded, in seconds after the first."""
    from tercet.io.media.decoder import Decoder

    times = array("d")
    with Decoder(path, fps) as decoder:
        while decoder.advance():
            times.append(decoder.time_s)
            progress(decoder.share_done())
    return np.array(times).round(6)
