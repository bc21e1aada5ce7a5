"""The two folders beside a study's file."""

from pathlib import Path


def media_folder(study_path: Path) -> Path:
    return study_path.with_suffix(".media")


def backups_folder(study_path: Path) -> Path:
    return study_path.with_suffix(".backups")


def cached_for(study_path: Path, video_key: str) -> list[Path]:
    """A video's folders of frames and playback copies, at whatever rate it was sampled."""
    return list(media_folder(study_path).glob(f"{video_key}-*"))
