"""A sound file: clips around evenly spaced moments, with nothing to show."""

import math
from pathlib import Path

import numpy as np

from tercet.io.media.streams import Sound, read_media
from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.study import MAX_ITEMS
from tercet.workflow.sources.items import with_samples
from tercet.workflow.sources.video import VideoFile, ensure_copy

USUAL_CLIP_S = 3.0


class SoundFile(VideoFile):
    name, shows = "audio", False

    def takes(self, file: Path, segmented: bool) -> bool:
        return not (file.is_dir() or segmented) and isinstance(read_media(file), Sound)

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        video, rate = store.study.videos[index], store.study.settings.rate
        end_s = ensure_copy(store.path, store.study, index, progress).end_s
        # An encoder pads the end with a little silence, which is no moment of its own.
        end_s = video.duration_s if 0 < end_s - video.duration_s < 0.1 else end_s
        count = math.ceil((end_s - video.start_s - 0.05) * rate)
        times = video.start_s + np.arange(min(count, MAX_ITEMS + 1)) / rate
        note = ""
        if end_s + 1 < video.end_s and end_s + 1 < video.duration_s:
            note = f"It ends at {end_s:.1f} s, though it should run for {video.duration_s:.1f} s."
        if not video.complete:
            store.update(lambda old: with_samples(old, index, times, complete=True, notes=note))
        return (note,) if note else ()
