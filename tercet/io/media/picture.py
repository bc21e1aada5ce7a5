"""From a decoded frame to the picture that a player would show, its file and its measures."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.media.opencv import cv2
from tercet.io.media.streams import Box, Streams, check_readable, refusal
from tercet.progress import Progress

type Image = NDArray[Any]  # height x width x (blue, green, red), 8 bits each

LONG_SIDE = 960
JPEG_QUALITY = 92
MAX_IMAGE_BYTES = 1 << 30

_DEEP_COLOUR = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH

LUMA_ROUNDING = 2
LUMA_601 = np.array([0.114, 0.587, 0.299])
LUMA_709 = np.array([0.0722, 0.7152, 0.2126])


def _to_yuv(luma: NDArray[np.float64]) -> NDArray[np.float64]:
    blue, _, red = np.eye(3)
    return np.array([luma, (blue - luma) / (1 - luma[0]), (red - luma) / (1 - luma[2])])


REREAD_AS_709 = np.linalg.inv(_to_yuv(LUMA_709)) @ _to_yuv(LUMA_601)


def fitted(width: int, height: int) -> tuple[int, int]:
    """The size at which a picture is kept: never enlarged."""
    scale = min(1.0, LONG_SIDE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def is_untagged_hd(streams: Streams) -> bool:
    """Whether players take the video to be BT.709, while OpenCV takes it to be BT.601."""
    return streams.untagged_yuv and (streams.width >= 1280 or streams.height > 576)


def as_shown(
    image: Image,
    luma: Image | None,
    streams: Streams,
    size: tuple[int, int],
    crop: Box | None = None,
) -> Image:
    """An upright frame from OpenCV at `size`, without combing and in its true colours."""

    def shaped(plane: Image) -> Image:
        if streams.interlaced:
            plane = plane[:, ::2] if streams.on_its_side else plane[::2]
        if crop:
            across, down = np.divide(plane.shape[1::-1], streams.display_size)
            left, top = round(crop.x * across), round(crop.y * down)
            right, bottom = left + round(crop.width * across), top + round(crop.height * down)
            plane = plane[top:bottom, left:right]
        return _resized(plane, size)

    image = shaped(image)
    if not is_untagged_hd(streams):
        return image
    if luma is not None:
        image = _unclipped(image, shaped(luma))
    corrected = cv2.transform(image, REREAD_AS_709)
    return corrected if corrected.dtype == np.uint8 else corrected.clip(0, 255).astype(np.uint8)


def _unclipped(image: Image, luma: Image) -> Image:
    """Restore vivid colours that overflow a channel when read as BT.601, by the stored luma."""
    stored = cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)
    kept = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    whole = image
    for limit, lost, restore in (
        (255, cv2.subtract(stored, kept), cv2.add),
        (0, cv2.subtract(kept, stored), cv2.subtract),
    ):
        lost = cv2.threshold(lost, LUMA_ROUNDING, 0, cv2.THRESH_TOZERO)[1]
        if cv2.hasNonZero(lost):
            clipped = (image == limit).view(np.uint8) * np.uint8(255)
            overflow = cv2.divide(lost, cv2.cvtColor(clipped, cv2.COLOR_BGR2GRAY), scale=255)
            overflow = cv2.cvtColor(overflow, cv2.COLOR_GRAY2BGR) & clipped
            whole = restore(whole, overflow, dtype=cv2.CV_16S)
    return whole


def _resized(image: Image, size: tuple[int, int]) -> Image:
    # Averaging over areas is slow except at whole ratios, so halve, then interpolate the rest.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = image.shape[1] // 2, image.shape[0] // 2
        image = cv2.resize(image, half, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def brightest(path: Path) -> int:
    """The highest colour value of a 16-bit image. 0 for any other file."""
    with suppress(cv2.error, OSError):
        image = cv2.imdecode(np.fromfile(path, np.uint8), _DEEP_COLOUR)
        if image is not None and image.dtype == np.uint16:
            return int(image.max())
    return 0


def read_image(path: Path, white: Callable[[], int] = lambda: 65_535) -> Image:
    """An image file, upright and at the size of a frame. Transparent parts become mid grey.

    `white` is asked for a 16-bit image only.
    """
    check_readable(path)
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise refusal(path, "an image may be 1 GB at most")
    data = np.fromfile(path, np.uint8)
    try:
        # Only the first applies the EXIF rotation, and only the second keeps transparency.
        image = cv2.imdecode(data, _DEEP_COLOUR)
        is_jpeg = data[:2].tobytes() == b"\xff\xd8"
        layers = None if is_jpeg else cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    except cv2.error:
        image = None
    if image is None or image.dtype not in (np.uint8, np.uint16):
        raise refusal(path, "it is damaged, too large, or not a JPEG, PNG, TIFF, WebP or BMP image")
    if image.dtype == np.uint16:
        image = cv2.convertScaleAbs(image, alpha=255 / white())
    if layers is not None and layers.shape == (*image.shape[:2], 4) and layers.dtype.kind == "u":
        opacity = layers[..., 3].astype(np.float32) / (256**layers.itemsize - 1)
        image = cv2.blendLinear(image, np.full_like(image, 128), opacity, 1 - opacity)
    return _resized(image, fitted(image.shape[1], image.shape[0]))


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
        small = cv2.resize(grey, (64, 36), interpolation=cv2.INTER_AREA) / 255
        brightness[index] = small.mean()
        motion[index] = 0 if previous is None else np.abs(small - previous).mean()
        previous = small
    return brightness, motion[1:]
