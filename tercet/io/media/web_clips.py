"""Ranges of a playback copy as files of their own, for a browser."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tercet.io.media.playback import PICTURE, SOUND, PlaybackCopy, checked_result
from tercet.io.media.streams import start_child
from tercet.progress import Progress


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
