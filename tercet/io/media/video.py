"""A video file's fingerprint, and its frames' times. Only `frame_times` loads OpenCV."""

import hashlib
from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tercet.io.media.streams import check_readable
from tercet.progress import Progress, no_progress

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
