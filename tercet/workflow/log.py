"""The log of unexpected errors, for a user to send with a bug report."""

import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path

from tercet.version import __version__


def log_path() -> Path:
    return user_log_path("tercet", appauthor=False) / "tercet.log"


def log_unexpected(error: BaseException) -> Path:
    """Append the traceback to the log, and say where that is."""
    path = log_path()
    with suppress(OSError):  # the error may be a full disk
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"\n{datetime.now():%Y-%m-%d %H:%M:%S} Tercet {__version__}\n")
            traceback.print_exception(error, file=log)
    return path
