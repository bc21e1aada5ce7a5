"""Simple measures of cached frames, for finding how late people's ratings are."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.media.opencv import cv2
from tercet.progress import Progress

_SIZE = (64, 36)


def brightness_and_motion(frames: Sequence[Path], progress: Progress) -> tuple[Floats, Floats]:
    """Each frame's mean grey level, and the mean change from each frame to the next, 0 to 1."""
    brightness, motion = np.empty(len(frames)), np.empty(len(frames))
    previous = None
    for index, path in enumerate(frames):
        progress(index / len(frames))
        data = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
        grey = cv2.imdecode(data, cv2.IMREAD_REDUCED_GRAYSCALE_8) if len(data) else None
        if grey is None:
            raise InputError(f"The frame {path} is missing or damaged. Open the study to mend it.")
        small = cv2.resize(grey, _SIZE, interpolation=cv2.INTER_AREA) / 255
        brightness[index] = small.mean()
        motion[index] = 0 if previous is None else np.abs(small - previous).mean()
        previous = small
    return brightness, motion[1:]
