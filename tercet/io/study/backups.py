"""Rolling copies of a study, in NAME.backups beside it."""

from datetime import UTC, datetime
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import copy_file, explaining_write_errors
from tercet.io.study.file import SUFFIX, read_study

KEEP = 5


def backups_of(path: Path) -> list[Path]:
    """Newest first."""
    return sorted(path.with_suffix(".backups").glob(f"[0-9]*{SUFFIX}"), reverse=True)


def back_up(path: Path) -> None:
    folder = path.with_suffix(".backups")
    with explaining_write_errors(folder):
        folder.mkdir(exist_ok=True)
        copy_file(path, folder / f"{_stamp()}{SUFFIX}")
        for old in backups_of(path)[KEEP:]:
            old.unlink()


def keep_old_format(path: Path, version: int) -> None:
    """A copy that the release which wrote it still opens. It never rolls away."""
    folder = path.with_suffix(".backups")
    with explaining_write_errors(folder):
        folder.mkdir(exist_ok=True)
        copy_file(path, folder / f"format-{version}_{_stamp()}{SUFFIX}")


def newest_sound_backup(path: Path) -> Path | None:
    old_formats = sorted(path.with_suffix(".backups").glob(f"format-*{SUFFIX}"), reverse=True)
    for backup in backups_of(path) + old_formats:
        try:
            read_study(backup)
        except InputError:
            continue
        return backup
    return None


def restore(path: Path, backup: Path) -> Path:
    """Put `backup` in the study's place. Returns where the damaged file is kept."""
    kept = path.with_name(f"{path.name}.damaged-{_stamp()}")
    copy_file(path, kept)
    copy_file(backup, path)
    return kept


def _stamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d_%H-%M-%S_%fZ")
