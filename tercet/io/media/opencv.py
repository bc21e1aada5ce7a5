"""OpenCV, set up so that it and its FFmpeg write nothing to the terminal."""

import os

# FFmpeg's settings are read once, so they come before the import.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# A screen recording can hold minutes of sound between two frames, which would count as damage.
os.environ.setdefault("OPENCV_FFMPEG_READ_ATTEMPTS", "10000000")

import cv2

if "OPENCV_LOG_LEVEL" not in os.environ:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

__all__ = ["cv2"]
