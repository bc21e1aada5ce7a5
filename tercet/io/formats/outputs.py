"""How every export, plot and report is written: atomically, and only over an earlier one."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_state_path

from tercet.errors import InputError
from tercet.io.atomic import replacing
from tercet.io.media.streams import MEDIA_SUFFIXES
from tercet.io.study.file import hdf5_format, is_study

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Output:
    """A kind of file that Tercet writes."""

    what: str  # its name in messages, after "an earlier"
    # A pattern for its first bytes, or for the format that an HDF5 file states. It is None for
    # other tools' formats, where this computer remembers the hashes of the files that it wrote.
    signature: str | None

    def check(self, path: Path, replace: bool = False) -> None:
        """Call before a long job, so that it does not fail at its end."""
        if is_study(path):
            raise InputError(
                f"{path} is a study, and Tercet never overwrites one. Use another name."
            )
        if {path.suffix.lower(), path.resolve().suffix.lower()} & MEDIA_SUFFIXES:
            raise InputError(
                f"{path} is the name of a video or sound file, and Tercet never overwrites one."
            )
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not (path.is_file() and (replace or self._is_earlier_output(path))):
            raise InputError(
                f"{path} already exists, and is not an earlier {self.what} as Tercet wrote it. "
                "Use another name, or --replace."
            )

    @contextmanager
    def writing(self, path: Path, replace: bool = False) -> Iterator[BinaryIO]:
        self.check(path, replace)
        with replacing(path) as file:
            yield file
        if self.signature is None:
            with suppress(OSError):  # without the memo, replacing the file needs --replace
                memo = self._memo(path)
                memo.parent.mkdir(parents=True, exist_ok=True)
                memo.touch()

    def _is_earlier_output(self, path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).decode("latin-1")
        if not head:
            return True  # there is nothing to lose
        if self.signature is None:
            return self._memo(path).exists()
        return bool(re.match(self.signature, hdf5_format(path) or head, re.DOTALL))

    def _memo(self, path: Path) -> Path:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, lambda: hashlib.sha256(self.what.encode()))
        return user_state_path("tercet", appauthor=False) / "outputs" / content.hexdigest()[:32]


def table(what: str, header: str) -> Output:
    """A CSV output. It is recognised by its whole header, so one that a user extended is safe."""
    return Output(what, header + "\r\n")
