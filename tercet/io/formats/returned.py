"""What a browser pack sends back: a line of JSON for each event, in a file or in JATOS's export.

Lines stand alone, so they may come in any order, several times, and among anything else.
"""

import json
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tercet.errors import InputError
from tercet.io.formats.cells import encoding_of

ARCHIVES = (".jrzip", ".zip")
MAX_BYTES = 500_000_000
_START = '{"tercet":'
_LAYOUTS = (1, 2)
_PAGES_OWN = ("tercet", "began", "page", "practice")  # which only the page goes by
_FILE_NAME = re.compile(r"answers-[0-9a-f]{4}-.*\.txt")


@dataclass(frozen=True)
class Event:
    round: str
    run: str  # one person in one browser
    who: str
    share: int  # the number that the person answered under
    n: int  # rises with each of a run's events
    time: float
    token: str = ""  # of the question, for an answer
    items: list[str] = field(default_factory=list)
    response: Any = None
    marked: int | None = None  # the place of an item that is not ratable
    seconds: float = math.nan
    undo: int | None = None  # the `n` of an answer
    finished: bool = False
    unlinked: bool = False  # they came to JATOS with no Prolific id


_TYPES: dict[str, Any] = dict.fromkeys(("round", "run", "who", "token"), str)
_TYPES |= dict.fromkeys(("share", "n", "marked", "undo"), int)
_TYPES |= {
    "time": int | float,
    "seconds": int | float,
    "items": list,
    "finished": bool,
    "unlinked": bool,
    "response": int | list,
}


@dataclass(frozen=True)
class ReturnedFile:
    path: Path
    events: list[Event]
    n_damaged: int


def is_returned(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1 << 16).replace(b"\0", b"")
    return path.suffix.lower() in ARCHIVES or _START.encode() in head or _is_empty(path)


def _is_empty(path: Path) -> bool:
    """Someone who stopped before their first answer may have sent an empty file."""
    return bool(_FILE_NAME.fullmatch(path.name)) and not path.stat().st_size


def read_returned(path: Path) -> ReturnedFile:
    found = [
        _event(line)
        for text in _texts(path)
        for line in re.findall(f"{_START}.*?(?={_START}|$)", text, re.M)
    ]
    if not any(found) and not _is_empty(path):
        raise InputError(f"{path.name} holds no answers from a browser pack.")
    return ReturnedFile(path, list(filter(None, found)), found.count(None))


def _texts(path: Path) -> Iterator[str]:
    too_large = InputError(f"{path.name} holds more than {MAX_BYTES // 10**6} MB of answers.")
    if path.suffix.lower() not in ARCHIVES:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        yield path.read_text(encoding_of(path), "replace")
        return
    try:
        with zipfile.ZipFile(path) as archive:
            parts = [part for part in archive.infolist() if part.filename.lower().endswith(".txt")]
            if sum(part.file_size for part in parts) > MAX_BYTES:
                raise too_large
            yield from (archive.read(part).decode(errors="replace") for part in parts)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{path.name} is damaged, or is not a ZIP archive: {error}.") from error


def _event(line: str) -> Event | None:
    try:
        fields = json.JSONDecoder().raw_decode(line)[0]
        if (layout := fields["tercet"]) not in _LAYOUTS:
            raise InputError(f"These answers are from a newer Tercet (layout {layout}). Update it.")
        fields = {name: value for name, value in fields.items() if name not in _PAGES_OWN}
        event = Event(**fields)
        typed = all(isinstance(value, _TYPES[name]) for name, value in fields.items())
        named = typed and all(isinstance(each, str) for each in event.items)
        timed = named and 0 <= event.time < 1e11 and not abs(event.seconds) > 1e9
        return event if timed and 0 <= event.share < 2**31 else None
    except InputError:
        raise
    except ValueError, TypeError, RecursionError:
        return None
