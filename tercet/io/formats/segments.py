"""Ranges of time from a table, an ELAN file, a Praat TextGrid or subtitles."""

import math
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.cells import encoding_of
from tercet.io.formats.columns import Column, column_key, quoted
from tercet.io.formats.table import open_table
from tercet.io.media.streams import check_readable
from tercet.study import MAX_ITEMS, MAX_NAME_LENGTH, name_key

MAX_BYTES = 200_000_000
_STARTS = ("start_s", "start", "onset", "begin", "start_time", "begin_time", "tmin")
_ENDS = ("end_s", "end", "offset", "stop", "end_time", "tmax")
_NAMES = ("name", "text", "utterance", "annotation", "item")


class Segment(NamedTuple):
    start_s: float
    end_s: float
    name: str = ""

    def __str__(self) -> str:
        name = f"{quoted(self.name)} " if self.name else ""
        return f"the segment {name}from {self.start_s:g} to {self.end_s:g} s"


type Tiers = dict[str, list[Segment]]


def read_segments(path: Path, tier: str | None = None) -> tuple[Segment, ...]:
    """In order, and each range once. They may overlap."""
    check_readable(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB.")
    what, read = _READERS.get(path.suffix.lower(), ("a table", _from_table))
    try:
        with redirect_stdout(StringIO()):  # two of the libraries print their remarks
            tiers = {name: found for name, found in read(path).items() if found}
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own, and lets others by
        raise InputError(f"{path.name} cannot be read as {what}: {error!r:.150}.") from error
    ranges: dict[tuple[float, float], Segment] = {}
    for start_s, end_s, name in _chosen(path, tiers, tier):
        segment = Segment(
            round(start_s, 6), round(end_s, 6), " ".join(name.split())[:MAX_NAME_LENGTH]
        )
        if segment.start_s < 0 or not segment.start_s < segment.end_s < math.inf:
            fault = "starts before 0" if start_s < 0 else "does not end after it starts"
            raise InputError(f"{path.name}: {segment} {fault}.")
        ranges.setdefault(segment[:2], segment)
    if len(ranges) > MAX_ITEMS:
        raise InputError(f"{path.name} has more than the {MAX_ITEMS:,} items that a study holds.")
    return tuple(sorted(ranges.values()))


def _chosen(path: Path, tiers: Tiers, wanted: str | None) -> list[Segment]:
    if not tiers:
        raise InputError(f"{path.name} holds no segments.")
    named = [
        name for name in tiers if wanted is None or not name or name_key(name) == name_key(wanted)
    ]
    if len(named) != 1:
        lack = f'has no segments in a tier "{wanted}"' if not named else "has several tiers"
        raise UnsettledError(f"{path.name} {lack}. Which holds the items?", "--tier", list(tiers))
    return tiers[named[0]]


def _from_table(path: Path) -> Tiers:
    def is_header(keys: Iterable[str]) -> bool:
        return all(set(keys) & set(map(column_key, names)) for names in (_STARTS, _ENDS))

    with open_table(path, is_header, 'the columns "start_s" and "end_s"') as table:
        rows = table.read([*_STARTS, *_ENDS, *_NAMES, "tier"])
    if table.notes:  # a segment that was left out would never be asked about
        raise InputError(table.notes[0].replace("left out", "cannot read"))
    starts, ends = (_seconds(column) for names in (_STARTS, _ENDS) if (column := rows.get(*names)))
    names, tier = rows.get(*_NAMES), rows.get("tier")
    tiers: Tiers = {}
    for row, times in enumerate(zip(starts, ends, strict=True)):
        found = tiers.setdefault(tier[row] if tier else "", [])
        found.append(Segment(*times, names[row] if names else ""))
    return tiers


def _seconds(column: Column) -> list[float]:
    """Plain, or as on a clock: 1:05.2 or 0:01:05.2."""
    column.refuse(column.where(lambda text: text.count(":") > 2), "is not a time")
    seconds = np.zeros(len(column.codes))
    for place in range(3):
        part = column.mapped(lambda text, at=place: f"0:0:{text}".split(":")[at - 3])  # type: ignore[misc]
        seconds = 60 * seconds + part.numbers(optional=bool(column.blank.any()))
    column.refuse(np.isnan(seconds), "is not a time in seconds")
    return seconds.tolist()


def _from_elan(path: Path) -> Tiers:
    from pympi import Eaf

    file = Eaf(str(path), suppress_version_warning=True)
    tiers: Tiers = {}
    # A tier that refers to another has its ranges, and one with unaligned parts has none.
    for name, (aligned, *_) in file.tiers.items():
        rows = file.get_annotation_data_for_tier(name) if aligned else ()
        if all(None not in row[:2] for row in rows):
            tiers[name] = [Segment(row[0] / 1000, row[1] / 1000, row[2] or "") for row in rows]
    return tiers


def _from_praat(path: Path) -> Tiers:
    from praatio import textgrid

    grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    tiers = (tier for tier in grid.tiers if isinstance(tier, textgrid.IntervalTier))
    return {tier.name: [Segment(*entry) for entry in tier.entries] for tier in tiers}


def _from_subtitles(path: Path) -> Tiers:
    import pysubs2

    lines = pysubs2.load(str(path), encoding_of(path))
    spoken = (line for line in lines if not line.is_comment)
    return {"": [Segment(line.start / 1000, line.end / 1000, line.plaintext) for line in spoken]}


_READERS: dict[str, tuple[str, Callable[[Path], Tiers]]] = {
    ".eaf": ("an ELAN file", _from_elan),
    ".textgrid": ("a Praat TextGrid", _from_praat),
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), ("subtitles", _from_subtitles)),
}
SEGMENT_SUFFIXES = (*_READERS, ".TextGrid", ".csv", ".tsv", ".txt", ".xlsx")
