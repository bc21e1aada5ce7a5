"""What the app remembers on this computer. Nothing here is part of a study."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

N_RECENT = 8


def _file() -> QSettings:
    path = user_config_path("tercet", appauthor=False) / "preferences.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def preference(name: str, default: str = "") -> str:
    return str(_file().value(name, default))


def set_preference(name: str, value: str) -> None:
    _file().setValue(name, value)


def recent_studies() -> list[Path]:
    return [Path(line) for line in preference("recent").splitlines()]


def remember_study(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_studies()]))[:N_RECENT]
    set_preference("recent", "\n".join(map(str, paths)))
