"""Going back to a backup when a study is damaged."""

from datetime import datetime
from pathlib import Path

from tercet.errors import InputError
from tercet.io.study.backups import newest_sound_backup, restore
from tercet.io.study.file import DamagedStudyError, read_study
from tercet.io.study.store import lock_study
from tercet.words import counted


def describe_backup(backup: Path) -> str:
    made = datetime.fromtimestamp(backup.stat().st_mtime)
    answers = counted(len(read_study(backup).real_answers), "answer")
    return f"from {made:%Y-%m-%d %H:%M}, with {answers}"


def restore_newest(path: Path) -> tuple[Path, Path]:
    """Replace a damaged study. Returns the backup, and where the damaged file is kept."""
    path = path.resolve()
    lock = lock_study(path)
    try:
        read_study(path)
    except DamagedStudyError:
        if backup := newest_sound_backup(path):
            return backup, restore(path, backup)
        raise InputError(f"{path} is damaged, and has no backup that opens.") from None
    finally:
        lock.release()
    raise InputError(f"{path} is not damaged, and a backup could only hold fewer answers.")
