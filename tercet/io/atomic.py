"""Writing a file so that a crash or a full disk leaves the old one, or the whole new one."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tercet.errors import TercetError


class WriteError(TercetError):
    """The disk did not take a file."""


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message in plain words."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full"
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            cause = "the folder is read-only, or another program holds the file"
        elif error.errno == errno.ENOENT:
            cause = "its folder is not there (is the drive connected?)"
        else:
            cause = (error.strerror or str(error)).lower()
        raise WriteError(f"Cannot write {path}: {cause}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which becomes `path` once all of it is safely on disk."""
    target = path.resolve()  # through a link, so that the link stays one
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with explaining_write_errors(path):
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            # A lab's shared file stays shared. Some file systems have no modes to copy.
            with suppress(OSError):
                shutil.copymode(target, partial)
            partial.replace(target)
        _sync_folder(target.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def copy_file(source: Path, target: Path) -> None:
    with replacing(target) as output, source.open("rb") as original:
        shutil.copyfileobj(original, output)


def remove_partials(path: Path) -> None:
    """Delete what killed writers of `path` left. Only for the holder of its lock."""
    for leftover in path.parent.glob(".*.partial"):
        if leftover.name.rsplit(".", 2)[0] == f".{path.name}":
            with suppress(OSError):
                leftover.unlink()


def _sync_folder(folder: Path) -> None:
    # Windows and some network drives cannot sync a folder. The file is in place by now.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
