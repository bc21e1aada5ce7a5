"""A study that is open for writing: one writer at a time, and each change on disk at once."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from tercet.errors import InputError, TercetError
from tercet.io.atomic import WriteError, explaining_write_errors, remove_partials
from tercet.io.study.backups import back_up, keep_old_format
from tercet.io.study.file import read_study, saved_version, write_study
from tercet.io.study.upgrades import FORMAT_VERSION
from tercet.study import Study

BACKUP_EVERY_S = 300


class StudyInUseError(TercetError):
    """Another window or command has the study open."""


class StudyStore:
    """`study` is always what the file holds. Any thread may read it or call `update`."""

    def __init__(self, path: Path, new: Study | None = None) -> None:
        """Open the study at `path`, or create it from `new`."""
        self.path = path.resolve()
        self._updating = threading.Lock()
        self._backed_up_at = time.monotonic()
        self._backup_is_current = True
        if new is None and not path.is_file():
            raise InputError(f"There is no study at {path}.")
        self._lock = lock_study(self.path)
        try:
            if new is not None:
                _write_new(self.path, new)
            self.study = read_study(self.path) if new is None else new
            self._version = saved_version(self.path)
            self._as_written = self._on_disk()
        except BaseException:
            self._lock.release()
            raise

    def update(self, change: Callable[[Study], Study]) -> Study:
        """Apply `change` and save. If either fails, nothing has changed."""
        with self._updating:
            changed = change(self.study)
            if changed is self.study:
                return changed
            if not self._lock.is_locked:
                raise WriteError(f"Cannot write {self.path}: the study has been closed.")
            if self._on_disk() not in (self._as_written, None):
                # A sync service brought in another computer's copy, whose answers must survive.
                raise WriteError(
                    f"Cannot write {self.path}: another program has changed it. "
                    "Save to another place, then merge the two."
                )
            if self._version < FORMAT_VERSION and self.path.exists():
                keep_old_format(self.path, self._version)
            self._version = FORMAT_VERSION
            write_study(self.path, changed)
            self.study, self._as_written = changed, self._on_disk()
            self._backup_is_current = not len(changed.answers)
            if (
                not self._backup_is_current
                and time.monotonic() - self._backed_up_at > BACKUP_EVERY_S
            ):
                self._back_up()
            return changed

    def move_to(self, path: Path, change: Callable[[Study], Study]) -> None:
        """Go on in a new file, when the old one can no longer be written."""
        with self._updating:
            moved = StudyStore(path, change(self.study))
            with suppress(OSError):
                self._lock.release()
            self.path, self.study, self._version = moved.path, moved.study, moved._version
            self._lock, self._as_written = moved._lock, moved._as_written

    def close(self) -> None:
        with self._updating:
            if not self._backup_is_current:
                self._back_up()
            with suppress(OSError):  # its drive may be gone
                self._lock.release()

    def delete(self) -> None:
        """Close the study and remove its file."""
        self.path.unlink(missing_ok=True)
        self._backup_is_current = True
        self.close()
        Path(self._lock.lock_file).unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _on_disk(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns

    def _back_up(self) -> None:
        self._backed_up_at = time.monotonic()
        # The study itself is saved. No room for a spare copy must not stop the annotator.
        with suppress(WriteError):
            back_up(self.path)
            self._backup_is_current = True


def lock_study(path: Path) -> BaseFileLock:
    """The system's own lock, which ends with the process that holds it, even in a crash."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    lock = FileLock(path.with_name(f".{path.name}.lock"), thread_local=False, mode=0o666)
    with explaining_write_errors(path):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise StudyInUseError(
                f"{path.name} is open in another Tercet window or command. Close that first."
            ) from None
    remove_partials(path)
    return lock


def _write_new(path: Path, study: Study) -> None:
    if path.exists():
        raise InputError(f"{path} already exists, and Tercet never overwrites it.")
    write_study(path, study)
