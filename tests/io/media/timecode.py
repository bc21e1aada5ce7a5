"""Reading the time code and the colour patches of the clips in awkward/."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np

from tercet.io.media.opencv import cv2

AWKWARD = Path(__file__).with_name("awkward")
BEEPS = Path(__file__).with_name("beeps")
EXPECTED = json.loads((AWKWARD / "expected.json").read_text())
USABLE = [name for name, facts in EXPECTED.items() if facts["n_samples"]]
PATCHES_RGB = [[220, 30, 30], [30, 200, 30], [30, 30, 220], [224, 172, 140], [32] * 3, [224] * 3]


def awkward(name, tmp_path):
    if name.isascii():
        return AWKWARD / name
    return Path(shutil.copy(AWKWARD / "non_ascii_name.mp4", tmp_path / name))


def load(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)


def shown_ms(image):
    """The top half is 4 rows of 8 bits: 20 of milliseconds, 12 of their CRC. None if unreadable."""
    grid = cv2.resize(image[..., 1], (8 * 3, 8 * 3), interpolation=cv2.INTER_AREA)[1:12:3, 1::3]
    ms, check = divmod(int.from_bytes(np.packbits(grid > 127).tobytes()), 4096)
    return ms if zlib.crc32(ms.to_bytes(3)) % 4096 == check else None


def colour_error(image):
    """The largest error, of 255, in the six patches along the bottom."""
    patches = cv2.resize(image, (6 * 3, 4 * 3), interpolation=cv2.INTER_AREA)[10, 1::3, ::-1]
    return np.abs(patches - np.array(PATCHES_RGB)).max()


def beep_onsets_s(samples, rate=48_000):
    """When each beep starts in one channel of 16-bit sound."""
    loud = np.flatnonzero(np.abs(samples.astype(int)) > 2500)
    return (loud[np.diff(loud, prepend=-rate) > rate // 10] / rate).tolist()


def pixels(image):
    """A QImage as OpenCV would hold it."""
    image = image.convertToFormat(image.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].copy()
