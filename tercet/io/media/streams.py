"""What a video file says about itself, and whether Tercet can use it."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tercet.errors import InputError, TercetError

VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .h264 .h265 .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv".split()  # noqa: E501, SIM905
)

SOUND_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}
)
MEDIA_SUFFIXES = VIDEO_SUFFIXES | SOUND_SUFFIXES
MAX_DURATION_S = 100 * 3600

PROBLEMS = {
    "no sound": "it is a sound file with no sound in it",
    "playlist": "it is a playlist; choose the video file itself",
    "sound only": "it holds sound but no video",
    "still": "it is a single still image, not a video",
    "unreadable": "it is not a video or sound file, or it is damaged or was not written to the end",
}


@dataclass(frozen=True)
class Streams:
    origin_s: float  # the time of the first frame on the file's own clock
    duration_s: float  # as the header promises; NaN if it does not say
    fps: float
    width: int  # as stored
    height: int
    pixel_aspect: float
    on_its_side: bool
    interlaced: bool
    untagged_yuv: bool
    eight_bit_420: bool
    stamped: bool  # whether its frames have time stamps; those of AVI are timed by counting
    states_rate: bool  # a bare stream may not, and then `fps` is FFmpeg's guess
    clock_may_jump: bool  # camcorder and broadcast streams are joined end to end
    tracks: list[int]  # of sound, as each one's number of channels

    @property
    def has_sound(self) -> bool:
        return bool(self.tracks)

    @property
    def display_size(self) -> tuple[int, int]:
        """Width and height, upright and in square pixels."""
        width = max(1, round(self.width * self.pixel_aspect))
        return (self.height, width) if self.on_its_side else (width, self.height)


@dataclass(frozen=True)
class Sound:
    """A file that has no picture."""

    origin_s: float
    duration_s: float  # as the header promises, or as measured if it does not say
    tracks: list[int]


def refusal(path: Path, cause: str) -> InputError:
    return InputError(f"Cannot use {path.name or path}: {cause}.")


def check_readable(path: Path) -> None:
    """Refuse anything but a local file with something in it."""
    try:
        if path.is_dir():
            raise refusal(path, "it is a folder")
        if not path.is_file():
            raise InputError(f"Cannot find the file {path}.")
        with path.open("rb") as file:
            if not file.read(1):
                raise refusal(path, "the file is empty")
    except OSError as error:
        raise refusal(path, (error.strerror or str(error)).lower()) from error


def read_streams(path: Path) -> Streams:
    if isinstance(found := read_media(path), Sound):
        raise refusal(path, PROBLEMS["sound only"])
    return found


def read_media(path: Path) -> Streams | Sound:
    check_readable(path)
    status = path.stat()
    return _describe(path.absolute(), (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=8192)
def _describe(path: Path, version: tuple[int, int]) -> Streams | Sound:
    with start_child("describe", path=str(path)) as child:
        facts = child_result(child)
    if "sound" in facts:
        return Sound(**facts["sound"])
    if "problem" in facts:
        raise refusal(path, PROBLEMS[facts["problem"]])
    return Streams(**facts)


@contextmanager
def start_child(job: str, **arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    """Start a job of `av_child.py`. Leaving the block ends it."""
    script = Path(__file__).with_name("av_child.py")
    child = subprocess.Popen(
        [sys.executable, "-P", str(script), job, json.dumps(arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        yield child
    finally:
        child.kill()
        with suppress(OSError, ValueError):  # its pipes may be broken, or closed already
            child.communicate()


def child_result(
    child: subprocess.Popen[bytes], while_waiting: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """Wait for the job. The last line that it prints is its result, or why it failed."""
    with ThreadPoolExecutor(1) as listener:
        output = listener.submit(child.communicate)
        try:
            while not wait([output], timeout=0.1).done:
                while_waiting()
        finally:
            child.kill()
    lines = output.result()[0].decode(errors="replace").splitlines()
    if child.returncode or not lines:
        cause = lines[-1] if lines else f"exit status {child.returncode}"
        raise TercetError(f"The video reader stopped: {cause}")
    return json.loads(lines[-1])


SMALLEST = 16  # the least width and height of a box


class Box(NamedTuple):
    """A box in the picture, in pixels as a player shows it: upright, from the top left."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @classmethod
    def parsed(cls, text: str) -> Box | None:
        if not text:
            return None
        if not re.fullmatch(r"(\s*-?\d{1,9}\s*,){3}\s*-?\d{1,9}\s*", text):
            raise InputError(f'A box is four whole numbers, X,Y,WIDTH,HEIGHT, and "{text}" is not.')
        return cls(*map(int, text.split(",")))

    def check(self, video: Path, width: int, height: int) -> None:
        if min(self.width, self.height) < SMALLEST:
            raise refusal(video, f"the box {self} is less than {SMALLEST} pixels wide or high")
        if min(self.x, self.y, width - self.x - self.width, height - self.y - self.height) < 0:
            size = f"{width} x {height}"
            raise refusal(video, f"the box {self} reaches outside its picture of {size}")
