"""Writing a file so that a crash or a full disk leaves the old one, or the whole new one."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tercet.errors import TercetError

# Windows refuses to replace a file while a reader, an indexer or a virus scanner has it open.
PATIENCE_S = 3.0 if sys.platform == "win32" else 0.0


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


def patiently[Result](action: Callable[..., Result], *arguments: object) -> Result:
    """Call `action`, and retry briefly while another program holds the file."""
    give_up_at = time.monotonic() + PATIENCE_S
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if time.monotonic() >= give_up_at:
                raise
            time.sleep(0.001)  # a busy reader leaves only short gaps


def open_patiently(path: Path) -> BinaryIO:
    return patiently(lambda: path.open("rb"))


def flush_to_disk(file: BinaryIO, cached: bool = False) -> None:
    file.flush()
    if sys.platform == "darwin" and not cached:
        import fcntl

        # There, fsync leaves the data in the drive's own cache. Network drives refuse this call.
        with suppress(OSError):
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())


@contextmanager
def replacing(path: Path, cached: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which becomes `path` once all of it is safely on disk.

    A `cached` file is one of thousands that can be made again, so it skips the slowest safeguards.
    """
    target = path.resolve()  # so that a symbolic link is written through, and not replaced
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with explaining_write_errors(path):
            with partial.open("wb") as file:
                yield file
                flush_to_disk(file, cached)
            # A lab's shared file stays shared. Some file systems have no modes to copy.
            with suppress(OSError):
                shutil.copymode(target, partial)
            patiently(partial.replace, target)
        if not cached:
            _sync_folder(target.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `folder` once it is whole."""
    draft = folder.with_name(f".{os.getpid()}.partial")
    try:
        with explaining_write_errors(folder):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            yield draft
            if folder.is_dir():
                patiently(folder.rmdir)
            patiently(draft.rename, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def copy_file(source: Path, target: Path, cached: bool = False) -> None:
    with replacing(target, cached) as output, open_patiently(source) as original:
        shutil.copyfileobj(original, output)


def remove_partials(path: Path) -> None:
    """Delete the temporary files of killed writers. Call this only with the lock of `path`."""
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
