"""Rolling copies of a study, in NAME.backups beside it.

They are numbered, since a clock may be wrong, and end as the study's own name does, since x.h5 and
x.hdf5 share the folder.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import WriteError, copy_file, explaining_write_errors, patiently
from tercet.io.study.file import (
    SUFFIX,
    SUFFIXES,
    SavedStudy,
    backups_folder,
    public_id_of,
    read_study,
    write_study,
)
from tercet.study import Study

KEEP = 5
BEFORE_REMOVAL = "before-removal"
_NUMBERED = re.compile(r"(\d+)_")
_DAMAGED = ".damaged-"


def backups_of(path: Path) -> list[Path]:
    """The study's rolling backups, newest first."""
    return _own(path, "[0-9]*")


def back_up(path: Path, study: Study) -> SavedStudy:
    earlier = backups_of(path)
    number = max(map(_number, earlier), default=0) + 1
    backup = write_study(_new_backup(path, f"{number:06d}"), study)
    with explaining_write_errors(backups_folder(path)):
        for old in earlier[KEEP - 1 :]:
            patiently(old.unlink)
    return backup


def keep_restore_point(path: Path, study: Study, name: str) -> Path:
    """Keep a backup that is never rotated out. Put in the study's place, it is taken as it is."""
    return write_study(_new_backup(path, name), study, restore_point=True).path


def is_restore_point(saved: SavedStudy) -> bool:
    # Earlier releases did not mark theirs.
    earlier = _own(saved.path, f"{BEFORE_REMOVAL}_*")
    with suppress(OSError):
        return saved.restore_point or any(map(saved.is_at, earlier))
    return False


def keep_old_format(path: Path, version: int) -> None:
    """Keep a backup that the release which wrote it still opens. It is never rotated out."""
    copy_file(path, _new_backup(path, f"format-{version}"))


def _new_backup(path: Path, prefix: str) -> Path:
    folder = backups_folder(path)
    with explaining_write_errors(folder):
        folder.mkdir(exist_ok=True)
    return folder / f"{prefix}_{_stamp()}{path.suffix}"


def set_aside_others(path: Path, public_id: str) -> None:
    """Move away the backups of an earlier study of this name, so that they stay untouched."""
    for backup in _own(path, "[!.]*"):
        if (other := public_id_of(backup)) not in ("", public_id):
            with suppress(WriteError):
                set_aside([backup], f"earlier-study-{other[-8:]}")


def set_aside(backups: Iterable[Path], name: str) -> None:
    """Move backups into a folder beside them, where they are neither used nor rotated out."""
    for backup in backups:
        folder = backup.parent / name
        with explaining_write_errors(folder):
            folder.mkdir(exist_ok=True)
            patiently(backup.rename, folder / backup.name)


def spare_copies(path: Path, public_id: str) -> list[Path]:
    """Every backup and damaged file that may hold something of this study."""
    files = [file for file in backups_folder(path).rglob("*") if file.is_file()]
    files += [file for file in path.parent.iterdir() if file.name.startswith(path.name + _DAMAGED)]
    return [file for file in files if public_id_of(file) in ("", public_id)]


def newest_sound_backup(path: Path) -> Path | None:
    backups = backups_of(path) + _own(path, "format-*")
    public_id = next(filter(None, map(public_id_of, backups)), "")
    for backup in backups:
        with suppress(InputError):
            if read_study(backup).public_id == public_id:
                return backup
    return None


def keep_damaged(path: Path) -> Path:
    kept = path.with_name(f"{path.name}{_DAMAGED}{_stamp()}")
    copy_file(path, kept)
    return kept


def _own(path: Path, pattern: str) -> list[Path]:
    files = [file for file in backups_folder(path).glob(pattern) if file.is_file()]
    own = [file for file in files if _number(file) and file.suffix == path.suffix]
    # Format 1's backups have no number and all end in .h5, so only the id shows whose they are.
    if unnumbered := [f for f in files if not _number(f) and f.suffix in (SUFFIX, path.suffix)]:
        beside = {path.with_suffix(suffix) for suffix in SUFFIXES} - {path}
        others = set(map(public_id_of, beside)) - {"", public_id_of(path)}
        own += [file for file in unnumbered if public_id_of(file) not in others]
    return sorted(own, key=lambda file: (_number(file), file.name), reverse=True)


def _number(backup: Path) -> int:
    return int(match[1]) if (match := _NUMBERED.match(backup.name)) else 0


def _stamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d_%H-%M-%S_%fZ")
