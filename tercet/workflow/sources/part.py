"""A file that is to join a study, and which part of it."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.io.formats.segments import Segment
from tercet.io.media.streams import Box, Sound, Streams, read_media
from tercet.progress import Progress, no_progress

WHOLE = (Segment(0.0, math.inf),)  # the segments of a file that is one item


@dataclass(frozen=True)
class Part:
    file: Path
    start_s: float = 0.0
    end_s: float = math.inf
    crop: Box | None = None
    segments: tuple[Segment, ...] = ()  # with none, it is sampled at the study's rate
    name: str = ""  # by default, the file's
    fps: float = 0.0  # for a stream that states none
    ordered: bool = False  # for a folder of images

    def lengths(self, duration_s: float) -> list[float]:
        """The lengths of the segments that lie wholly between the start and the end."""
        if self.segments == WHOLE:
            return [min(self.end_s, duration_s) - self.start_s]
        return [
            end - start
            for start, end, _ in self.segments
            if self.start_s <= start < end <= self.end_s
        ]

    def n_items(self, duration_s: float, rate: float) -> float:
        """How many items it gives. NaN if that depends on a length that the file does not state."""
        if self.segments:
            return len(self.lengths(duration_s))
        length_s = np.minimum(duration_s, self.end_s) - self.start_s
        return float(np.ceil(rate * np.maximum(length_s, 0)))


def media_of(
    files: Sequence[Path], progress: Progress = no_progress
) -> dict[Path, Streams | Sound]:
    """Read what each file holds, several at a time, since each one starts a process."""
    pool = ThreadPoolExecutor(os.process_cpu_count())
    found: dict[Path, Streams | Sound] = {}
    files = [file for file in dict.fromkeys(files) if not file.is_dir()]
    try:
        for file, media in zip(files, pool.map(read_media, files), strict=True):
            progress(len(found) / len(files))
            found[file] = media
    finally:
        pool.shutdown(cancel_futures=True)
    return found
