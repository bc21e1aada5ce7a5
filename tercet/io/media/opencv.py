"""OpenCV, set up so that it and its FFmpeg write nothing to the terminal."""

import ctypes
import os
import sys

_FFMPEG_SETTINGS = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # A screen recording can hold minutes of sound between two frames, which would count as damage.
    "OPENCV_FFMPEG_READ_ATTEMPTS": "10000000",
}

# They are read once, so they come before the import.
for _name, _value in _FFMPEG_SETTINGS.items():
    _value = os.environ.setdefault(_name, _value)
    if sys.platform == "win32":
        # OpenCV's FFmpeg uses the old C runtime, which has its own copy of the environment.
        ctypes.cdll.msvcrt._putenv(f"{_name}={_value}".encode())

import cv2  # noqa: E402

if "OPENCV_LOG_LEVEL" not in os.environ:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

__all__ = ["cv2"]
