"""Facts about a video file. Only `frame_times` loads OpenCV."""

import hashlib
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tercet.io.media.streams import check_readable, read_streams
from tercet.progress import Progress, no_progress

FINGERPRINT_BLOCKS, BLOCK_BYTES = 32, 1 << 16


@dataclass(frozen=True)
class VideoInfo:
    duration_s: float  # as the header promises; NaN if it does not say
    fps: float  # nominal: the frames of many videos are not evenly spaced
    width: int  # as shown: upright, in square pixels
    height: int
    has_sound: bool = False


def probe(path: Path) -> VideoInfo:
    """Read the header and the first frame. Raises InputError if the file is no usable video."""
    streams = read_streams(path)
    return VideoInfo(streams.duration_s, streams.fps, *streams.display_size, streams.has_sound)


def fingerprint(path: Path) -> str:
    """Recognises a file after a move or a new name: a hash of its size and 2 MB spread over it."""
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
