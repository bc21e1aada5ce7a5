"""A file that is to join a study, and which part of it."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.segment import Segment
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
    channel: int = 0  # from 1; 0 mixes them all
    speaker: str = ""  # of its segments
    tier: str = ""  # the name by which the user chose those segments, if any

    @property
    def inside(self) -> list[Segment]:
        """The segments that lie wholly between the start and the end."""
        return [s for s in self.segments if self.start_s <= s.start_s and s.end_s <= self.end_s]

    def lengths(self, duration_s: float) -> list[float]:
        if self.segments == WHOLE:
            return [min(self.end_s, duration_s) - self.start_s]
        return [end - start for start, end, _ in self.inside]

    def n_items(self, duration_s: float, rate: float) -> float:
        """How many items it gives. NaN if that depends on a length that the file does not state."""
        if self.segments:
            return len(self.lengths(duration_s))
        length_s = np.minimum(duration_s, self.end_s) - self.start_s
        return float(np.ceil(rate * np.maximum(length_s, 0)))


def cut_to_segments(parts: Sequence[Part]) -> list[Part]:
    """Shrink each part to its segments. A speaker who has none there is left out.

    The speakers of a recording get the same start and end, so that they share one playback copy.
    """

    def recording(place: int) -> object:
        part = parts[place]
        return (part.file, part.crop, part.channel) if part.speaker else place

    inside = {at: p.inside for at, p in enumerate(parts) if p.segments and p.segments != WHOLE}
    spans: dict[object, tuple[float, float]] = {}
    for place, segments in inside.items():
        if segments:
            start_s, end_s = spans.get(recording(place), (math.inf, 0.0))
            end_s = max(end_s, *(each.end_s for each in segments))
            spans[recording(place)] = min(start_s, segments[0].start_s), end_s
    heard = {parts[place].file for place, segments in inside.items() if segments}
    cut = []
    for place, part in enumerate(parts):
        if place not in inside:
            cut.append(part)
        elif inside[place]:
            start_s, end_s = spans[recording(place)]
            cut.append(replace(part, start_s=start_s, end_s=end_s, segments=tuple(inside[place])))
        elif not (part.speaker and part.file in heard):
            raise InputError(f"No segment of {part.file.name} lies between its start and its end.")
    return cut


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
