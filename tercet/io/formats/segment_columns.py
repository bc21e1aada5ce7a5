"""Which columns of a table hold a segment's times, text, speaker and recording."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.cells import Row
from tercet.io.formats.trace_table import to_seconds
from tercet.io.media.streams import MEDIA_SUFFIXES

SEGMENT_ROLES = {
    "start": "Start",
    "end": "End",
    "duration": "Duration",
    "text": "Text",
    "speaker": "Speaker",
    "tier": "Tier, to choose among",
    "file": "Recording's file",
}
# These two name no column. They give the times' unit, and what the file calls the recording.
UNIT, RECORDING = "unit", "recording"
KNOWN_ROLES = (*SEGMENT_ROLES, UNIT, RECORDING)
UNITS = {"s": 1.0, "ms": 0.001, "min": 60.0}

# Each role's names, with the likeliest first.
_TIMES = {
    "start": "start onset begin tmin xmin beg tstart timestart from",
    "end": "end offset stop tmax xmax finish tend timeend to",
    "duration": "duration dur delta length",
}
_OTHERS = {
    "text": "name text utterance annotation item transcript transcription sentence behavior "
    "behaviour label word content commonname species",
    "speaker": "speaker speakerid speakername speakerlabel spk talker participant subject",
    "tier": "tier tiername",
    "file": "mediafilename mediafilepath mediafile beginpath beginfile filepath file filename "
    "fileid path recording recordingid audiofilepath audiofile audiopath audio soundfile wav "
    "videofile video media uri",
}
_TIME_WORDS = "|".join(word for names in _TIMES.values() for word in names.split())
_TIME = re.compile(
    rf"(?:segment|utterance|turn|timestamps)?(?P<word>{_TIME_WORDS})"
    r"(?:time)?(?:in)?(?:(?P<s>s|secs?|seconds?|ssmsec|(?:hh)?mmss(?:ms)?)"
    r"|(?P<ms>ms|msecs?|millis|milliseconds?)|(?P<min>mins?|minutes?))?"
)
_ELAN_TIME = re.compile(r"(begintime|endtime|duration)(ssmsec|msec|hhmmssms|pal\w*|ntsc)")


def roles_by_name(keys: Sequence[str]) -> dict[str, str]:
    """The roles that a header shows. Of two columns for a time, one that states its unit wins."""
    roles = {}
    matches = [match for key in keys if (match := _TIME.fullmatch(key))]
    for role, names in _TIMES.items():
        words = names.split()
        if own := [match for match in matches if match["word"] in words]:
            best = min(own, key=lambda m: (m.lastgroup == "word", words.index(m["word"])))
            roles[role] = best.string
    for role, names in _OTHERS.items():
        if name := next((name for name in names.split() if name in keys), ""):
            roles[role] = name
    return roles


def has_times(roles: Iterable[str]) -> bool:
    return "start" in (roles := set(roles)) and not roles.isdisjoint(("end", "duration"))


def check_times(roles: Iterable[str]) -> None:
    if not has_times(roles):
        raise InputError("Segments need a start, and an end or a duration.")


def unit_of(key: str) -> str | None:
    """The unit that a column's name states, if it states one."""
    match = _TIME.fullmatch(key)
    return match.lastgroup if match and match.lastgroup in UNITS else None


def seconds_in(unit: str) -> float:
    """The length of a unit, which may also be one frame or sample: "25fps" or "16000Hz"."""
    unit = unit.lower()
    if rate := re.fullmatch(r"([1-9]\d{0,8}(?:\.\d+)?) ?(?:fps|hz)", unit):
        return 1 / float(rate[1])
    if unit not in UNITS:
        raise InputError(f'A unit is s, ms, min, or a rate such as 25fps or 16000Hz; not "{unit}".')
    return UNITS[unit]


def elan_tiers(keys: Sequence[str]) -> list[str]:
    """In ELAN's export with a column for each tier, those columns. Otherwise none."""
    if "tier" in keys or not any(_ELAN_TIME.fullmatch(key) and "begin" in key for key in keys):
        return []
    return [k for k in keys if k not in ("", "file", "filepath") and not _ELAN_TIME.fullmatch(k)]


def roles_by_place(row: Row) -> dict[str, str]:
    """The numbers of the columns, if this is a row of Audacity's labels or of ELAN's export.

    Audacity writes a start, an end and a text. ELAN puts the tier and the participant first, may
    add a duration, and may write each time in up to three notations, one after the other.
    """
    times = np.array([to_seconds(cell) for cell in row[:16]] + [None], float)
    first = int(np.isfinite(times).argmax())
    run = times[first:][: np.isnan(times[first:]).argmax()]
    if (
        first == 1
        and len(run) > 2
        and row[1].isdecimal()
        and (run[0] or ":" in row[2])
        and run[1] <= run[2]
    ):
        first, run = 2, run[1:]  # a participant's number
    if first > 2 or len(run) < 2:
        return {}
    is_start = np.minimum(abs(run - run[0]), abs(run / 1000 - run[0])) < 0.002
    step = 1  # the number of notations
    while step < min(len(run), 3) and is_start[step] and row[first + step] != row[first]:
        step += 1
    step = step if len(run) >= 2 * step else 1
    has_third = len(run) > 2 * step
    has_duration = has_third and abs(run[0] + run[2 * step] - run[step]) < 0.002
    if has_third and not has_duration and row[first].isdecimal() and run[2 * step] >= run[step]:
        return {}  # the first number may only count the rows
    text = first + step * (3 if has_duration and len(row) > first + 3 * step else 2)
    places = {"start": first, "end": first + step, "text": text}
    unused = [place for place in range(len(row)) if place < first or place > text]
    suffixes = {place: PureWindowsPath(row[place]).suffix.lower() for place in unused}
    if files := [place for place in unused if suffixes[place] in {".eaf", *MEDIA_SUFFIXES}]:
        places["file"] = files[0]
    before = [place for place in range(first) if place not in files]
    places |= dict(zip(("tier", "speaker"), before, strict=False))
    return {role: str(place + 1) for role, place in places.items()}
