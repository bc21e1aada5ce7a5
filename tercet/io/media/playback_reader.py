"""Reading the frames and the sound of a playback copy, from any point."""

from typing import TYPE_CHECKING

from tercet.errors import TercetError
from tercet.io.media.playback import PICTURE, SOUND, PlaybackCopy

if TYPE_CHECKING:
    from tercet.io.media.opencv import cv2
    from tercet.io.media.picture import Image

CHEAPER_THAN_A_SEEK = 30  # frames to decode on the way


def _unreadable(copy: PlaybackCopy) -> TercetError:
    return TercetError(
        f"The copy for playback in {copy.folder} is missing or damaged. "
        "Delete that folder and open the study again to rebuild it."
    )


class FrameReader:
    """Keeps the copy that it last read open. For one thread at a time."""

    def __init__(self) -> None:
        self._copy: PlaybackCopy | None = None
        self._capture: cv2.VideoCapture | None = None
        self._next = 0

    def read(self, copy: PlaybackCopy, frame: int) -> Image:
        from tercet.io.media.decoder import open_capture
        from tercet.io.media.opencv import cv2

        if self._capture is None or copy != self._copy:
            self.close()
            try:
                self._capture = open_capture(copy.folder / PICTURE)
            except TercetError as error:
                raise _unreadable(copy) from error
            self._copy, self._next = copy, 0
        if 0 <= frame - self._next <= CHEAPER_THAN_A_SEEK:
            for _ in range(frame - self._next):
                self._capture.grab()
        else:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, frame)
        found, image = self._capture.read()
        if not found:
            self.close()
            raise _unreadable(copy)
        self._next = frame + 1
        return image

    def close(self) -> None:
        if self._capture is not None:
            self._capture.release()
        self._capture = None


class SoundReader:
    """The sound from `start_s` to `end_s` as interleaved 16-bit samples, a piece at a time."""

    def __init__(self, copy: PlaybackCopy, start_s: float, end_s: float) -> None:
        import soundfile

        self._copy = copy
        try:
            self._file = soundfile.SoundFile(copy.folder / SOUND)
            self.rate: int = self._file.samplerate
            self.channels: int = self._file.channels
            first = round((start_s - copy.start_s) * self.rate)
            self._file.seek(min(max(first, 0), self._file.frames))
        except RuntimeError as error:
            raise _unreadable(copy) from error
        self._left = round((end_s - start_s) * self.rate)

    def read(self, max_bytes: int) -> bytes:
        count = max(0, min(max_bytes // (2 * self.channels), self._left))
        self._left -= count
        try:
            return self._file.read(count, "int16").tobytes()
        except RuntimeError as error:
            raise _unreadable(self._copy) from error

    def close(self) -> None:
        self._file.close()
