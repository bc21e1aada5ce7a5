"""Praat's TextGrids, in the long and the short text format.

Praat defines both as a row of numbers and quoted texts, among which all else is a comment. The
libraries for them go by lines instead, and misread signs, exponents or the last interval.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.cells import read_text
from tercet.io.formats.columns import quoted, to_number
from tercet.io.formats.exports import Content
from tercet.io.formats.segment import Segment, SegmentFile, Track, left_out_in_words
from tercet.io.formats.tiers import tiers_of

_TOKEN = re.compile(r'("(?:[^"]|"")*+")|!.*|\[[^\]\n]*\]|(?<![^\s=])([-+]?\.?\d[^\s"]*)')
_CLASSES = ("IntervalTier", "TextTier")
# What Praat's own "To TextGrid (silences)" and forced aligners call a pause.
_PAUSES = {"silent", "sil", "sp", "<sil>", "<p:>"}
_ADVICE = 'In Praat, choose "Save as text file"'


@dataclass
class _Tier:
    has_intervals: bool
    name: str | None = None
    entries: list[tuple[list[float], str]] = field(default_factory=list)  # numbers, then a text


def read(path: Path) -> SegmentFile:
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise InputError(f"{path.name} is a binary TextGrid. {_ADVICE}.")
    entries = _entries(read_text(path))
    kind = [text for _, (_, text) in zip(range(2), entries, strict=False)]
    if kind[1:] != ["TextGrid"]:
        raise InputError(f"{path.name} cannot be read as a Praat TextGrid. {_ADVICE}.")
    found, names = SegmentFile(path.name), set[str]()
    for tier in _tiers(entries):
        name = tier.name or "unnamed"
        while name in names:
            name += " again"
        names.add(name)
        if tier.has_intervals and tier.entries:
            _add_intervals(found, name, tier.entries)
    return found


def _entries(text: str) -> Iterator[tuple[list[float], str]]:
    """Each quoted text, with the numbers that come before it."""
    numbers: list[float] = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            yield numbers, token[1][1:-1].replace('""', '"')
            numbers = []
        elif token[2]:
            number = to_number(token[2])
            numbers.append(math.nan if number is None else number)


def _tiers(entries: Iterator[tuple[list[float], str]]) -> list[_Tier]:
    """A tier starts where a class is followed at once by a name. Counts may be wrong."""
    tiers: list[_Tier] = []
    for (numbers, text), (following, _) in pairwise(chain(entries, [([0.0], "")])):
        if text in _CLASSES and not following:
            tiers.append(_Tier(text == _CLASSES[0]))
        elif tiers and tiers[-1].name is None:
            tiers[-1].name = text.strip()
        elif tiers:
            tiers[-1].entries.append((numbers, text))
    return tiers


def _add_intervals(found: SegmentFile, tier: str, entries: list[tuple[list[float], str]]) -> None:
    head, first_text = entries[0]
    start_s, _, size = (*head, math.nan, math.nan, math.nan)[:3]
    if size > len(entries):
        found.note(
            f"tier {quoted(tier)} has {len(entries):,} of the {size:,.0f} intervals that it "
            "declares. The file may have been cut short."
        )
    if abs(start_s) > 0.001:
        note = f"it starts at {start_s:g} s. Check that its times count from the recording's start."
        found.note(note, tier)
    pauses = []
    for numbers, text in [(head[3:], first_text), *entries[1:]]:
        times = numbers if len(numbers) == 2 else [math.nan, math.nan]
        segment = Segment(times[0], times[1], text.strip())
        if segment.name in _PAUSES:
            pauses.append(segment)
        elif segment.name:
            found.add(Track(tier=tier), segment)
    if pauses:
        found.note(left_out_in_words(pauses, f"of silence in tier {quoted(tier)}"), tier)


def write(file: BinaryIO, content: Content) -> None:
    tiers = tiers_of(content.series)
    ends = [series.columns["end_s"].round(3).max() for series in content.series]
    end_s = float(np.nanmax([*ends, round(content.series[0].video.duration_s, 6)]))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0"]
    lines += [f"xmax = {end_s}", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        intervals = list(_without_gaps(tier.segments, end_s))
        head = ['class = "IntervalTier"', f"name = {_quoted(tier.name)}", "xmin = 0"]
        head += [f"xmax = {end_s}", f"intervals: size = {len(intervals)}"]
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in head)]
        for place, (start, end, text) in enumerate(intervals, 1):
            fields = f"xmin = {start}", f"xmax = {end}", f"text = {_quoted(text)}"
            lines += [f"        intervals [{place}]:", *(" " * 12 + line for line in fields)]
    file.write("".join(f"{line}\n" for line in lines).encode())


def _without_gaps(segments: list[Segment], end_s: float) -> Iterator[Segment]:
    """Praat wants a tier's intervals to cover all of its time."""
    reached_s = 0.0
    for segment in segments:
        if reached_s < segment.start_s:
            yield Segment(reached_s, segment.start_s)
        yield segment
        reached_s = segment.end_s
    if reached_s < end_s:
        yield Segment(reached_s, end_s)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
