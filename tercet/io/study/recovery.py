"""Reading a study together with what only its backups hold.

A sync service or a USB stick may put an older copy over a closed study. The backups then have
answers that the file lacks, and they are merged like any other copy.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.errors import InputError, StudyWarning
from tercet.io.study.backups import backups_of, is_restore_point
from tercet.io.study.file import SavedStudy, answer_ids_of, read_saved, read_study
from tercet.study import Removed, Study
from tercet.study.union import gained_from, union
from tercet.words import counted

LATER = "before-going-back"  # the folder for the backups that a user went back from
UNMERGED = "not-merged"  # the folder for those that conflict with the study


@dataclass(frozen=True)
class Recovery:
    study: Study
    notes: tuple[str, ...] = ()
    unmerged: tuple[Path, ...] = ()
    went_back: bool = False  # on purpose, so the backups are of a state that was given up


def read_whole(path: Path) -> Study:
    """The study as it would be once opened for writing. No file is changed."""
    found = recovered(read_saved(path.resolve() if path.is_symlink() else path))
    warn_of(found.notes)
    return found.study


def warn_of(notes: tuple[str, ...]) -> None:
    for note in notes:
        warnings.warn(note, StudyWarning, skip_file_prefixes=(str(Path(__file__).parents[2]),))


def recovered(saved: SavedStudy) -> Recovery:
    if is_restore_point(saved):
        return Recovery(saved.study, went_back=True)
    study, notes, unmerged, newest_read = saved.study, [], [], False
    for backup in backups_of(saved.path):
        # The newest backup holds all that the others do, unless two computers wrote them.
        if newest_read and _has_all(study, answer_ids_of(backup)):
            continue
        try:
            other = read_study(backup)
        except InputError:
            continue
        if other.public_id != study.public_id:
            continue
        newest_read = True
        try:
            over_the_study = study.packed_for and not other.packed_for
            study = union(other, study) if over_the_study else gained_from(study, other)
        except InputError as error:
            unmerged.append(backup)
            notes.append(f"{saved.path.name} cannot take in its backup {backup.name}. {error}")
    if study is not saved.study:
        notes.append(_in_words(saved, study))
    return Recovery(study, tuple(notes), tuple(unmerged))


def _has_all(study: Study, ids: np.ndarray) -> bool:
    own = study.answers["id"]
    if np.array_equal(own[: len(ids)], ids):
        return True
    return bool(np.isin(ids, np.append(own, study.removed(Removed.ANSWER)), kind="sort").all())


def _in_words(saved: SavedStudy, study: Study) -> str:
    found, now = saved.study.real_answers["id"], study.real_answers["id"]
    n_gained, n_gone = len(np.setdiff1d(now, found)), len(np.setdiff1d(found, now))
    what = f"{counted(n_gained, 'answer')} and any other" if n_gained else "the"
    words = (
        f"{saved.path.name} is behind its backups, as when an older copy is put over a study. "
        f"Tercet took {what} later changes from them."
    )
    return words + (f" Deleted or undone since: {counted(n_gone, 'answer')}." if n_gone else "")
