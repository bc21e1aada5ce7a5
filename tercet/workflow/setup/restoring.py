"""Going back to a backup when a study is damaged or lost."""

from datetime import datetime
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import copy_file
from tercet.io.study.backups import keep_damaged, newest_sound_backup
from tercet.io.study.file import DamagedStudyError, read_study
from tercet.io.study.folders import backups_folder
from tercet.io.study.store import lock_study
from tercet.words import counted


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
    raise InputError(f"{path} is not damaged. Any backups are in {backups_folder(path)}.")
