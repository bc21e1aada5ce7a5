"""A study's playback copies, which clips and the Review page play from."""

import math
import threading
from pathlib import Path

from tercet.io.playback import PlaybackCopy, find_copy, make_copy
from tercet.progress import Progress, no_progress
from tercet.study import Study
from tercet.workflow.media import video_file, video_folder

# The Review page may ask for a copy while the study is being prepared.
_making = threading.Lock()


def copy_of(study_path: Path, study: Study, video: int) -> PlaybackCopy | None:
    return find_copy(video_folder(study_path, study, video))


def lacks_clips(study_path: Path, study: Study, video: int) -> bool:
    """Whether questions about this video need a copy that is not there."""
    shows_clips = study.settings.clip_s > 0 and study.videos[video].source == "video"
    return shows_clips and copy_of(study_path, study, video) is None


def ensure_copy(
    study_path: Path, study: Study, video: int, progress: Progress = no_progress
) -> PlaybackCopy:
    """The video's copy, made now if need be. It holds only the part that the study samples."""
    source, folder = study.videos[video], video_folder(study_path, study, video)
    while not _making.acquire(timeout=0.1):
        progress(math.nan)
    try:
        return find_copy(folder) or make_copy(
            video_file(study_path, source), folder, source.start_s, source.end_s, progress
        )
    finally:
        _making.release()


def clip_range(study: Study, item: int) -> tuple[float, float]:
    """Centred on the item's sample. The player cuts it short at the ends of the copy."""
    time_s, half_s = float(study.items["time_s"][item]), study.settings.clip_s / 2
    return time_s - half_s, time_s + half_s
