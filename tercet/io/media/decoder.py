"""Decoding a video in order, and picking the frame that is on screen at given times.

Seeking and frame counts are wrong in many real files. The time stamps of frames read in order
are not.
"""

import math
import os
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from tercet.io.media.opencv import cv2
from tercet.io.media.picture import Image, as_shown, fitted, is_untagged_hd
from tercet.io.media.streams import MAX_DURATION_S, PROBLEMS, Box, read_streams, refusal
from tercet.progress import Progress

SAME_TIME_S = 1e-4
# Larger steps of the clock, back and forward, are joins between recordings.
JOIN_BACK_S, JOIN_FORWARD_S = 0.5, 10.0
GAP_S = 0.5  # a longer step between two frames may be damage
# The end of the file looks like damage that never stops. Each further try takes microseconds.
MIN_TRIES, MAX_TRIES = 500, 50_000


def open_capture(path: Path) -> cv2.VideoCapture:
    # An absolute path cannot be taken for a URL. Bytes carry names that are not valid Unicode.
    capture = cv2.VideoCapture(os.fsencode(path.absolute()), cv2.CAP_FFMPEG)  # type: ignore[call-overload]
    if not capture.isOpened():
        raise refusal(path, PROBLEMS["unreadable"])
    return capture


class Decoder:
    """Steps through the frames of a video. Times count from its first frame."""

    def __init__(self, path: Path, fps: float = 0.0, crop: Box | None = None) -> None:
        """`fps` is the frame rate to assume for a stream that does not state its own."""
        self.path, self.given_fps, self.crop = path, fps, crop
        self.streams = replace(read_streams(path), fps=fps) if fps else read_streams(path)
        self.size = fitted(*(crop[2:] if crop else self.streams.display_size))
        self.index = -1
        self.time_s = 0.0
        self.step_s = 1 / self.streams.fps  # from the previous frame to this one
        self.finished = False
        self.join_s = -JOIN_BACK_S, JOIN_FORWARD_S if self.streams.clock_may_jump else math.inf
        self._capture = open_capture(path)
        # What turns a time stamp into a time: one entry, and one more after each join.
        self.offsets_s: list[float] = []
        self._last_gap = -math.inf, -math.inf
        self._damage: list[tuple[float, float]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._capture.release()

    def advance(self) -> bool:
        """Move to the next frame that can be decoded. False at the end."""
        previous_s, damaged = self.time_s, False
        while True:
            if not self._capture.grab():
                damaged = True
                if not any(self._capture.grab() for _ in range(self._tries())):
                    self._finish()
                    return False
            if self._read_clock():
                break
        self.index += 1
        # The decoder holds a few frames back, so the gap can come just after the failure.
        continued = bool(self._damage) and previous_s - self._damage[-1][1] < GAP_S
        damaged |= self.streams.clock_may_jump and self.step_s > max(GAP_S, 3 / self.streams.fps)
        if damaged or (continued and self.step_s > 1.5 / self.streams.fps):
            self._damage.append((self._damage.pop()[0] if continued else previous_s, self.time_s))
        return True

    def seek_roughly(self, time_s: float) -> bool:
        """Seek to about that time. `time_s` and `index` are no longer right afterwards."""
        return self._capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * time_s) and self._capture.grab()

    def _tries(self) -> int:
        promised = (self.streams.duration_s - self.time_s) * self.streams.fps
        return int(min(max(MIN_TRIES, promised), MAX_TRIES))  # max ignores a second NaN

    def _finish(self) -> None:
        if self.index < 0:
            raise refusal(self.path, PROBLEMS["unreadable"])
        if not self.path.exists():  # a drive that was pulled out must not pass for the end
            raise refusal(self.path, "it vanished while being read (is the drive connected?)")
        self.finished = True

    def _read_clock(self) -> bool:
        """Take the time of the frame just grabbed. False if it comes too late to be shown."""
        stamp_s = 0.0 if self.given_fps else self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if self.index < 0:
            self.offsets_s.append(-stamp_s)
            return True
        time_s = stamp_s + self.offsets_s[-1]
        # Around damage, frames from before a gap come out among those after it.
        gap_start_s, gap_end_s = self._last_gap
        stray = self.time_s - gap_end_s < 1 and gap_start_s - GAP_S < time_s < self.time_s
        if stamp_s == 0:  # a frame with no time stamp
            time_s = self.time_s + 1 / self.streams.fps
        elif not stray and not self.join_s[0] <= time_s - self.time_s <= self.join_s[1]:
            time_s = self.time_s + 1 / self.streams.fps
            self.offsets_s.append(time_s - stamp_s)
        if time_s <= self.time_s:
            return False
        if time_s > MAX_DURATION_S:
            raise refusal(self.path, f"it runs for more than {MAX_DURATION_S // 3600} hours")
        if time_s - self.time_s > GAP_S:
            self._last_gap = self.time_s, time_s
        self.time_s, self.step_s = time_s, time_s - self.time_s
        return True

    def retrieve(self) -> tuple[Image, Image | None]:
        """The current frame, and its luma where `as_shown` needs that."""
        found, image = self._capture.retrieve()
        if not found:
            raise refusal(self.path, f"its picture at {self.time_s:.1f} s cannot be read")
        if not (is_untagged_hd(self.streams) and self.streams.eight_bit_420):
            return image, None
        self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        luma = self._capture.retrieve()[1]
        self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 1)
        return image, luma

    @property
    def end_s(self) -> float:
        """When the current frame leaves the screen, if it is the last."""
        return self.time_s + min(self.step_s, 1 / self.streams.fps)

    def share_done(self, end_s: float = math.inf) -> float:
        """How far decoding is on its way to `end_s`; NaN if that cannot be known."""
        total_s = min(end_s, self.streams.duration_s)  # min ignores a second NaN
        return min(1.0, self.time_s / total_s) if 0 < total_s < math.inf else math.nan

    def warnings(self, start_s: float = 0.0) -> tuple[str, ...]:
        """What the user should know about the part from `start_s` that was read."""
        notes = []
        promised_s = self.streams.duration_s
        slack_s = 1.0 if self.streams.stamped else 2.5 / self.streams.fps
        cut_short = self.finished and promised_s - self.end_s > slack_s
        # The frames still in the decoder come out after the break at the end of a cut file.
        last_s = self.time_s - 0.5 if cut_short else math.inf
        damage = [(a, b) for a, b in self._damage if b > start_s and a < last_s]
        if damage:
            places = ", ".join(f"{a:.1f} to {b:.1f} s" for a, b in damage[:3])
            more = f" and in {len(damage) - 3} more places" if len(damage) > 3 else ""
            notes.append(f"Damaged from {places}{more}; frames there are frozen or garbled.")
        if cut_short:
            shifted = " If the loss is in the middle, all frames after it come too early."
            notes.append(
                f"The video ends at {self.end_s:.1f} s, though it should run for "
                f"{promised_s:.1f} s; it may not have been copied completely."
                + ("" if self.streams.stamped else shifted)
            )
        return tuple(notes)


def glimpse(path: Path, time_s: float) -> Image:
    """Quickly get a frame from about that time, for a preview."""
    with Decoder(path) as decoder:
        decoder.advance()
        frame = decoder.retrieve()
        if decoder.seek_roughly(time_s):
            frame = decoder.retrieve()
        return as_shown(*frame, decoder.streams, decoder.size)


def sample(
    decoder: Decoder,
    start_s: float,
    end_s: float,
    rate: float,
    size: tuple[int, int],
    progress: Progress,
) -> Generator[tuple[float, Image]]:
    """The time and picture of the frame on screen at each `start_s + k / rate` before `end_s`.

    A frame that is on screen for several samples is the same array each time.
    """
    k = 0
    longest_step_s = decoder.step_s
    with ExitStack() as cleanup:
        rereader: Decoder | None = None
        more = decoder.advance()
        while more and start_s + k / rate < end_s - SAME_TIME_S:
            progress(decoder.share_done(end_s))
            index, time_s = decoder.index, decoder.time_s
            # Converting a frame is costly, yet only the next frame tells if it was needed.
            likely = time_s + 1.5 * longest_step_s > start_s + k / rate
            frame = decoder.retrieve() if likely else None
            more = decoder.advance()
            longest_step_s = max(longest_step_s, decoder.step_s)
            leaves_s = min(decoder.time_s if more else decoder.end_s, end_s)
            picture = None
            while start_s + k / rate < leaves_s - SAME_TIME_S:
                if frame is None:  # it stayed for longer than any before: decode up to it again
                    rereader = rereader or cleanup.enter_context(
                        Decoder(decoder.path, decoder.given_fps)
                    )
                    while rereader.index < index and rereader.advance():
                        progress(decoder.share_done(end_s))
                    frame = rereader.retrieve()
                if picture is None:
                    picture = as_shown(*frame, decoder.streams, size, decoder.crop)
                yield time_s, picture
                k += 1
                progress(decoder.share_done(end_s))
