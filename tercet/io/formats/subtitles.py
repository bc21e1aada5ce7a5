"""Subtitles as segments: WebVTT, SubRip, YouTube's SBV, and SubStation."""

import re
import warnings
from pathlib import Path
from typing import NamedTuple

from tercet.errors import InputError
from tercet.io.formats.cells import read_text
from tercet.io.formats.segment import Segment, SegmentFile, Track, lines_in_words
from tercet.words import counted

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,](\d+))?"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*[-–—]+ ?>[ \t]*{_TIME}(?=\s|$)", re.MULTILINE)
_DIALOGUE = re.compile(r"Dialogue:[^,]*(,\s*\d+:\d\d?:\d\d?([.,]\d+)?\s*){2},")
_REPEAT_MS = 20  # YouTube holds each finished line for 10 ms


class _Cue(NamedTuple):
    start_ms: int
    end_ms: int
    lines: list[str]
    speaker: str
    underlined: bool


def read(path: Path) -> SegmentFile:
    import webvtt

    whole = read_text(path)
    text = whole.lstrip()
    by_name = "sbv" if path.suffix.lower() == ".sbv" else "srt"
    form = "vtt" if text.startswith("WEBVTT") else by_name
    try:
        captions = webvtt.from_string(_with_standard_times(text, form), format=form)
    except webvtt.WebVTTError as error:
        problem = "it starts neither with WEBVTT nor with a cue's number and times"
        raise InputError(f"{path.name} cannot be read as subtitles: {problem}.") from error
    found, n_blank = SegmentFile(path.name), whole.count("\n") - text.count("\n")
    if captions.parse_issues:
        found.note(lines_in_words([issue.line + n_blank for issue in captions.parse_issues]))
    cues = [
        _Cue(
            each.start_in_milliseconds,
            each.end_in_milliseconds,
            [line.strip() for line in each.text.split("\n") if line.strip()],
            " + ".join(dict.fromkeys(each.voices)),
            "<u>" in each.raw_text,
        )
        for each in captions.captions
    ]
    for cue in _whole_sentences(_unrolled(cues, found), found):
        segment = Segment(cue.start_ms / 1000, cue.end_ms / 1000, " ".join(cue.lines))
        found.add(Track(speaker=cue.speaker), segment)
    return found


def _with_standard_times(text: str, form: str) -> str:
    """Write out the times that people have shortened, such as 1:05.5 or 00:01:05."""
    mark = "." if form == "vtt" else ","

    def standard(hours: str, minutes: str, seconds: str, fraction: str) -> str:
        return f"{hours:0>2}:{minutes:0>2}:{seconds:0>2}{mark}{fraction:0<3.3}"

    def timing(match: re.Match[str]) -> str:
        parts = match.groups("0")
        return f"{standard(*parts[:4])} --> {standard(*parts[4:])}"

    return _TIMING.sub(timing, text)


def _unrolled(cues: list[_Cue], found: SegmentFile) -> list[_Cue]:
    """Keep only the new words of YouTube's captions, which roll up a line at a time."""
    pairs = list(zip([_Cue(0, 0, [], "", False), *cues], cues, strict=False))

    def is_brief(cue: _Cue) -> bool:
        return 0 < cue.end_ms - cue.start_ms <= _REPEAT_MS

    if not any(is_brief(cue) and cue.lines == before.lines[-1:] for before, cue in pairs):
        return cues
    kept = []
    for before, cue in pairs:
        new = cue.lines[1:] if cue.lines[:1] == before.lines[-1:] else cue.lines
        if new and not is_brief(cue):
            kept.append(cue._replace(lines=new))
    found.note(f"left out {counted(len(cues) - len(kept), 'cue')} with no new words.")
    return kept


def _whole_sentences(cues: list[_Cue], found: SegmentFile) -> list[_Cue]:
    """Join the cues in which Whisper repeats a sentence, to underline one word after another."""
    joined: list[_Cue] = []
    for cue in cues:
        last = joined[-1] if joined else None
        is_same = last and (last.lines, last.end_ms) == (cue.lines, cue.start_ms)
        if last and is_same and (last.underlined or cue.underlined):
            joined[-1] = last._replace(end_ms=cue.end_ms, underlined=True)
        else:
            joined.append(cue)
    if len(joined) < len(cues):
        found.note(f"its {len(cues):,} cues underline words, and were joined into sentences.")
    return joined


def read_substation(path: Path) -> SegmentFile:
    import pysubs2

    # The library would refuse the whole file for one bad time.
    found, lines = SegmentFile(path.name), read_text(path).split("\n")
    dialogue = (n for n, line in enumerate(lines, 1) if line.startswith("Dialogue:"))
    if bad := [number for number in dialogue if not _DIALOGUE.match(lines[number - 1])]:
        found.note(lines_in_words(bad))
    for number in bad:
        lines[number - 1] = ""
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            events = pysubs2.SSAFile.from_string("\n".join(lines))
    except (pysubs2.Pysubs2Error, ValueError, NotImplementedError) as error:
        raise InputError(f"{path.name} cannot be read as SubStation subtitles.") from error
    for event in events:
        if event.is_text:
            segment = Segment(event.start / 1000, event.end / 1000, event.plaintext)
            found.add(Track(speaker=event.name), segment)
    return found
