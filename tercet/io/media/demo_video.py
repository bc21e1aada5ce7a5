"""The demo's video: a glowing disc whose brightness, and maybe size, follow known signals."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tercet.errors import InputError, TercetError
from tercet.io.atomic import explaining_write_errors, replacing
from tercet.io.media.opencv import cv2
from tercet.progress import Progress, no_progress

WIDTH, HEIGHT, FPS = 640, 360, 10
NIGHT = np.array([34.0, 22.0, 16.0])  # blue, green, red
# Evenly spaced code values look about evenly spaced, so the colour runs straight between these.
DIMMEST, BRIGHTEST = np.array([34.0, 44.0, 58.0]), np.array([170.0, 232.0, 255.0])
SMALLEST, LARGEST = 45.0, 145.0  # radius in pixels
STEPS_A_PIXEL = 0.7  # so that the distance to a corner fits a byte


def write_demo_video(
    path: Path,
    brightness: ArrayLike,
    size: ArrayLike | None = None,
    progress: Progress = no_progress,
) -> None:
    """Write an MP4 file that shows value k of each signal, in [0, 1], at second k."""
    glow = np.asarray(brightness, dtype=float)
    extent = np.full_like(glow, 0.6) if size is None else np.asarray(size, dtype=float)
    if glow.ndim != 1 or not glow.size or glow.shape != extent.shape:
        raise InputError("The demo needs one brightness, and at most one size, for each second.")
    if not all(((signal >= 0) & (signal <= 1)).all() for signal in (glow, extent)):
        raise InputError("The demo's values must lie between 0 and 1.")

    y, x = np.ogrid[:HEIGHT, :WIDTH]
    distance = np.hypot(x - (WIDTH - 1) / 2, y - (HEIGHT - 1) / 2)
    rings = cv2.merge([(distance * STEPS_A_PIXEL).round().clip(0, 255).astype(np.uint8)] * 3)
    seconds, times = np.arange(glow.size), np.arange(glow.size * FPS) / FPS
    looks = zip(np.interp(times, seconds, glow), np.interp(times, seconds, extent), strict=True)
    with explaining_write_errors(path), TemporaryDirectory() as folder:
        draft = Path(folder) / "demo.mp4"
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        # A key frame at each whole second keeps earlier frames from tinting the samples.
        options = [cv2.VIDEOWRITER_PROP_GOP_SIZE, FPS]
        writer = cv2.VideoWriter(str(draft), cv2.CAP_FFMPEG, codec, FPS, (WIDTH, HEIGHT), options)
        if not writer.isOpened():
            raise TercetError("This build of OpenCV cannot write the demo's video.")
        try:
            for index, look in enumerate(looks):
                progress(index / times.size)
                writer.write(cv2.LUT(rings, _ring_colours(*look)))
        finally:
            writer.release()
        with replacing(path) as file:
            file.write(draft.read_bytes())


def _ring_colours(glow: float, extent: float) -> NDArray[np.uint8]:
    """The colour at each distance from the centre: a disc with a soft edge, and its halo."""
    radius = SMALLEST + extent * (LARGEST - SMALLEST)
    outside = np.arange(256) / STEPS_A_PIXEL - radius
    disc = 1 / (1 + np.exp(outside / 1.8))
    halo = 0.4 * np.exp(-np.maximum(outside, 0) / 38)
    colour = DIMMEST + glow * (BRIGHTEST - DIMMEST)
    mixed = NIGHT + (disc + (1 - disc) * halo)[:, None] * (colour - NIGHT)
    return mixed.round().astype(np.uint8)[None]
