"""A study that is open for writing: one writer at a time, and each change on disk at once."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from tercet.errors import InputError, TercetError
from tercet.io.atomic import WriteError, explaining_write_errors, patiently, remove_partials
from tercet.io.study import backups, recovery
from tercet.io.study.file import (
    DamagedStudyError,
    SavedStudy,
    backups_folder,
    cached_for,
    media_folder,
    read_saved,
    write_study,
)
from tercet.io.study.upgrades import FORMAT_VERSION
from tercet.study import Study
from tercet.study.removing import was_erased
from tercet.study.union import union

BACKUP_EVERY_S = 300
# Answers are appended to the last backup, until a new one costs at most this for each of them.
_BACKUP_BYTES_AN_ANSWER = 16_000


class StudyInUseError(TercetError):
    """Another window or command has the study open."""


class StudyStore:
    """The file holds all of `study`. Any thread may read that, or call `update`.

    Where a sync service brings in another computer's copy, the file holds the union of both at
    once. `study` keeps its numbering, which its users rely on, until they call `take_in`.
    """

    def __init__(self, path: Path, new: Study | None = None) -> None:
        """Open the study at `path`, or create it from `new`. The user should be told `notes`."""
        self.notes: tuple[str, ...] = ()
        self.path = path.resolve()
        self._updating = threading.RLock()
        self._backed_up_at = time.monotonic()
        self._backup: SavedStudy | None = None
        self._backup_is_current = True
        self._theirs: Study | None = None
        self._file_lacks_ours = self.has_saved = False
        if new is None and not path.exists():
            raise DamagedStudyError(path)
        self._lock = lock_study(self.path)
        try:
            self._keep(read_saved(self.path) if new is None else _write_new(self.path, new))
            self.study = self._saved.study
            self._n_backed_up = len(self.study.answers)
            backups.set_aside_others(self.path, self.study.public_id)
            if new is None:
                self._recover()
        except BaseException:
            self._lock.release()
            raise

    @property
    def has_news(self) -> bool:
        """Whether another computer's copy has brought changes that `take_in` would add."""
        return self._theirs is not None

    def update(self, change: Callable[[Study], Study]) -> Study:
        """Apply `change` and save. If either fails, nothing has changed."""
        with self._updating:
            changed = change(self.study)
            if changed is not self.study:
                self._check_file()
                self._save(changed)
            return changed

    def keep_up(self) -> None:
        """Make sure that the file still holds the study, whatever has happened to it."""
        with self._updating:
            self._check_file()
            if self._file_lacks_ours:
                self._save(self.study)

    def take_in(self) -> None:
        """Add to `study` what another computer's copy brought. Any number in it may change."""
        with self._updating:
            self._check_file()
            if self._theirs is not None:
                self._save(union(self.study, self._theirs), with_theirs=True)

    def move_to(self, path: Path, change: Callable[[Study], Study]) -> None:
        """Go on in a new file, when the old one can no longer be written."""
        with self._updating:
            study = change(self.study)
            theirs = self._theirs and change(self._theirs)
            self._switch_file(path.resolve(), lambda new: _write_new(new, study))
            self.study, self._theirs = study, theirs
            self._file_lacks_ours = theirs is not None

    def close(self) -> None:
        with self._updating:
            if self._lock.is_locked:
                with suppress(TercetError):  # then the backup has what the file lacks
                    self.take_in()
                    if self._file_lacks_ours or self._saved.block.holds_changes:
                        self._save(self.study, whole=True)
                if not self._backup_is_current:
                    self._back_up(whole=True)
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

    def _recover(self) -> None:
        """Take in what only the backups hold, before a new backup can push them out."""
        found, older = recovery.recovered(self._saved), self.study
        self.notes, folder = found.notes, backups_folder(self.path).name
        if found.went_back:
            backups.set_aside(backups.backups_of(self.path), recovery.LATER)
            self._file_lacks_ours = True  # saving it again makes it an ordinary study
            self._save(older)
        if found.unmerged:
            backups.set_aside(found.unmerged, recovery.UNMERGED)
            self.notes += (f"What could not be merged is kept in {folder}/{recovery.UNMERGED}.",)
        if found.study is not older:
            try:
                kept = backups.keep_restore_point(self.path, older, "older-copy")
                self._save(found.study)
            except WriteError:  # the study still opens, and its next change is saved whole
                self.study, self._file_lacks_ours = found.study, True
            else:
                if kept.exists():  # an erasure deletes it
                    way_back = f"close the study and put {folder}/{kept.name} in its place"
                    self.notes += (f"If you meant to go back, {way_back}.",)
        recovery.warn_of(self.notes)

    def _keep(self, saved: SavedStudy) -> None:
        self._saved = saved
        with explaining_write_errors(saved.path):
            self._inode = saved.path.stat().st_ino

    def _save(self, study: Study, whole: bool = False, with_theirs: bool = False) -> None:
        if self._saved.version < FORMAT_VERSION:
            backups.keep_old_format(self.path, self._saved.version)
        erasing = self._before_losing(study)
        alone = with_theirs or self._theirs is None
        if self._theirs is not None and not alone:
            self._keep(write_study(self.path, union(study, self._theirs)))
        elif whole or self._file_lacks_ours or self.has_news or not self._saved.catch_up(study):
            self._keep(write_study(self.path, study))
        self.study, self._file_lacks_ours, self.has_saved = study, False, True
        self._theirs = None if alone else self._theirs
        if not whole:
            has_work = len(study.answers) or len(study.removals) or study.rounds
            self._backup_is_current = not has_work
            due = erasing or time.monotonic() - self._backed_up_at > BACKUP_EVERY_S
            if due and not self._backup_is_current:
                self._back_up()

    def _check_file(self) -> None:
        """Find out what other programs have done to the file."""
        if not self._lock.is_locked:
            raise WriteError(f"Cannot write {self.path}: the study has been closed.")
        with explaining_write_errors(self.path):
            if self.path.parent.is_dir() and not self.path.exists():
                self._follow_renaming()
            if self._saved.is_at(self.path):
                return
        try:
            found = read_saved(self.path)
        except DamagedStudyError:
            if not self._file_lacks_ours:
                backups.keep_damaged(self.path)
            self._file_lacks_ours = True
            return
        except InputError as error:
            raise WriteError(f"Another program has replaced the study's file: {error}") from error
        if found.study.public_id != self.study.public_id:
            raise WriteError(f'{self.path} has been replaced by the study "{found.study.name}".')
        self._theirs = union(self._theirs, found.study) if self._theirs else found.study
        self._keep(found)
        self._file_lacks_ours = True

    def _follow_renaming(self) -> None:
        old = self.path
        for new in old.parent.iterdir():
            if new.is_file() and new.stat().st_ino == self._inode and self._saved.is_at(new):
                self._switch_file(new, lambda path: replace(self._saved, path=path))
                for folder in (media_folder, backups_folder):
                    with suppress(OSError):  # the user may have renamed it too
                        folder(old).rename(folder(new))
                return
        raise WriteError(f"{old} has been moved or deleted. Put it back, or save elsewhere.")

    def _switch_file(self, path: Path, saving: Callable[[Path], SavedStudy]) -> None:
        lock = self._lock if path == self.path else lock_study(path)
        try:
            self._keep(saving(path))
            lock, self._lock = self._lock, lock  # the one that is not in use is released below
            self.path, self._backup = path, None
        finally:
            if lock is not self._lock:
                with suppress(OSError):
                    lock.release()
        backups.set_aside_others(path, self.study.public_id)

    def _before_losing(self, study: Study) -> bool:
        """Back up before a removal, or delete all backups before an erasure (returning True)."""
        old, kept = self.study, {video.key for video in study.videos}
        if study.removals is old.removals and study.joins == old.joins:
            return False
        gone = [video.key for video in old.videos if video.key not in kept]
        erasing = any(was_erased(study, key) for key in gone)
        with explaining_write_errors(self.path):
            if erasing:
                self._backup = None
                for file in backups.spare_copies(self.path, study.public_id):
                    patiently(file.unlink)
            elif (
                study.joins != old.joins
                or not np.isin(old.answers["id"], study.answers["id"]).all()
            ):
                backups.keep_restore_point(self.path, old, backups.BEFORE_REMOVAL)
            unplayed = {v.copy_key for v in old.videos} - {v.copy_key for v in study.videos}
            for folder in (f for key in {*gone, *unplayed} for f in cached_for(self.path, key)):
                patiently(shutil.rmtree, folder)
        return erasing

    def _back_up(self, whole: bool = False) -> None:
        self._backed_up_at, study, last = time.monotonic(), self.study, self._backup
        worth_a_copy = (len(study.answers) - self._n_backed_up) * _BACKUP_BYTES_AN_ANSWER
        in_place = last and not whole and worth_a_copy < study.answers.nbytes + study.items.nbytes
        # The study itself is saved. No room for a spare copy must not stop the annotator.
        with suppress(WriteError):
            if not (in_place and last and last.path.exists() and last.catch_up(study)):
                self._backup = backups.back_up(self.path, study)
                self._n_backed_up = len(study.answers)
            self._backup_is_current = True


def lock_study(path: Path) -> BaseFileLock:
    """Take an operating-system lock, which ends with its process even in a crash."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    lock = FileLock(path.with_name(f".{path.name}.lock"), thread_local=False, mode=0o666)
    with explaining_write_errors(path):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            problem = f"{path.name} is open in another Tercet window or command."
            raise StudyInUseError(f"{problem} Close that first.") from None
    remove_partials(path)
    return lock


def _write_new(path: Path, study: Study) -> SavedStudy:
    if path.exists():
        raise InputError(f"{path} already exists, and Tercet never overwrites it.")
    return write_study(path, study)
