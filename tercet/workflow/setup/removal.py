"""Mending a study: taking something out, with a warning of what goes, or restoring a backup."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.atomic import copy_file
from tercet.io.study.backups import keep_damaged, keep_restore_point, newest_sound_backup
from tercet.io.study.file import DamagedStudyError, backups_folder, read_study, write_study
from tercet.io.study.store import StudyStore, lock_study
from tercet.study import Import, Removed, Study, name_key
from tercet.study.codes import number_for
from tercet.study.removing import BARE, was_erased, without
from tercet.words import counted, listed

BACKED_UP = "The study as it is now is kept in its .backups folder, as before-removal."


@dataclass(frozen=True)
class Removal:
    study: Study  # as it is afterwards
    question: str  # says what will go
    needs_consent: bool  # answers are lost for good, so even a command must ask first


def video_removal(study: Study, index: int, erase: bool = False) -> Removal:
    """Take a video out. One that has answers is refused, unless `erase` deletes those too."""
    video = study.videos[index]
    if len(study.videos) == 1:
        raise InputError(
            f'"{video.name}" is all that the study has. To be rid of it, delete the study\'s '
            "file and its .media and .backups folders."
        )
    rest = without(study, Removed.VIDEO, [number_for(video.key)], erase)
    n_cut = _n_sorts_cut(study, rest)
    if not erase:
        n_before, n_after = (len(each.answers) + len(each.gold_answers) for each in (study, rest))
        if n_cut or n_after < n_before:
            raise InputError(
                f'There are answers about "{video.name}", so it stays in the study unless you '
                "erase it with them."
            )
        question = f'Take "{video.name}" out of the study? Its file is not touched.'
        return Removal(rest, question, needs_consent=False)
    packs = [person.name for person in study.annotators if person.shard >= 0]
    lines = [
        f'Erase "{video.name}" for good? This deletes:',
        f"• its {counted(len(study.items_of(index)), 'frame')} and its playback copy",
        f"• {_lost(study, rest)} that showed one of them",
        *([f"• its frames from {counted(n_cut, 'other sort')}"] if n_cut else []),
        "• every backup of the study; a new one is made without the video",
        "",
        "Delete these yourself: the video's own file, other copies of the study, and any frames, "
        "exports and browser packs that you wrote.",
    ]
    parts = [each.name for each in rest.videos if each.fingerprint == video.fingerprint]
    if parts and video.fingerprint:
        lines.append(f"The same file stays in the study as {listed(parts, 6)}.")
    if packs:
        lines.append(
            f"The packs for {listed(packs, 6)} may hold it too. Merge them, then delete them."
        )
    return Removal(rest, "\n".join(lines), True)


def construct_removal(study: Study, index: int) -> Removal:
    construct = study.constructs[index]
    if len(study.constructs) == 1:
        raise InputError(f'"{construct.name}" is the only construct. Add another first.')
    rest = without(study, Removed.CONSTRUCT, [number_for(construct.key)])
    return _of_answers(study, rest, f'Delete the construct "{construct.name}"')


def annotator_removal(study: Study, index: int) -> Removal:
    person = study.annotators[index]
    rest = without(study, Removed.ANNOTATOR, [number_for(person.code)])
    return _of_answers(study, rest, f'Delete the annotator "{person.name}"')


def import_removal(study: Study, imported: Import) -> Removal:
    ids = study.answers["id"][study.answers["batch"] == imported.batch]
    rest = without(study, Removed.ANSWER, ids)
    if imported.took_order and not rest.item_names:
        for index, video in enumerate(rest.videos):
            rest = rest.with_video_changed(index, ordered=True) if video.source == BARE else rest
    question = f"Take back the import of {imported.name}, with {_lost(study, rest)}?"
    return Removal(rest, question, False)  # the file can be imported again


def import_name(file: Path) -> str:
    """The file's name with its folder, since labs reuse a name in a folder a day or person."""
    return Path(*file.resolve().parts[1:][-2:]).as_posix()


def latest_import(study: Study, file: Path) -> Import:
    exact = [each for each in study.imports if name_key(each.name) == name_key(import_name(file))]
    alike = [
        each for each in study.imports if name_key(Path(each.name).name) == name_key(file.name)
    ]
    if exact or len({each.name for each in alike}) == 1:
        return (exact or alike)[-1]
    known = listed([each.name for each in study.imports], 12) if study.imports else "none"
    raise InputError(f"The study has no import of {file}. It has: {known}.")


def _of_answers(study: Study, rest: Study, action: str) -> Removal:
    question = f"{action}, with {_lost(study, rest)}? Any that packs still bring are left out too."
    return Removal(rest, f"{question} {BACKED_UP}", len(rest.answers) < len(study.answers))


def _lost(study: Study, rest: Study) -> str:
    return counted(len(study.real_answers) - len(rest.real_answers), "answer")


def _n_sorts_cut(study: Study, rest: Study) -> int:
    """How many sorts remain, but with fewer items."""
    ids, sizes = np.unique(study.members["answer"], return_counts=True)
    kept, new_sizes = np.unique(rest.members["answer"], return_counts=True)
    return int(np.sum(sizes[np.searchsorted(ids, kept)] > new_sizes))


def describe_backup(backup: Path) -> str:
    made = datetime.fromtimestamp(backup.stat().st_mtime)
    answers = counted(len(read_study(backup).real_answers), "answer")
    return f"from {made:%Y-%m-%d %H:%M}, with {answers}"


def restore_newest(path: Path) -> tuple[Path, Path | None]:
    """Bring back a damaged or lost study. Returns the backup, and where a damaged file is kept."""
    path = path.resolve()
    lock = lock_study(path)
    try:
        read_study(path)
    except DamagedStudyError as error:
        if not (backup := newest_sound_backup(path)):
            state = "not there" if error.lost else "damaged"
            raise InputError(f"{path} is {state}, and has no backup that opens.") from None
        kept = None if error.lost else keep_damaged(path)
        copy_file(backup, path)
        return backup, kept
    finally:
        lock.release()
    raise InputError(
        f"{path} is not damaged. To go back to a copy, or to a backup in {backups_folder(path)}, "
        "name that too."
    )


def go_back(path: Path, copy: Path) -> Path:
    """Make the study what an earlier copy of it was. Returns where its last state is kept."""
    earlier = read_study(copy)
    with StudyStore(path) as store:
        if (earlier.id, earlier.packed_for) != (store.study.id, store.study.packed_for):
            raise InputError(f"{copy} is no earlier copy of {path.name}. Nothing was changed.")
        earlier = _without_the_erased(earlier, store.study)
        if not earlier.videos:
            raise InputError(f"All that {copy} holds has been erased since. Nothing was changed.")
        kept = keep_restore_point(store.path, store.study, "before-restore")
    lock = lock_study(store.path)
    try:
        write_study(store.path, earlier, restore_point=True)
    finally:
        lock.release()
    StudyStore(path).close()  # which sets the later backups aside
    return kept


def _without_the_erased(earlier: Study, study: Study) -> Study:
    """Going back never undoes a withdrawal of consent."""
    keys = [number_for(video.key) for video in earlier.videos if was_erased(study, video.key)]
    return without(earlier, Removed.VIDEO, keys, erased=True) if keys else earlier
