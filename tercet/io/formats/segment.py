"""Ranges of time, such as utterances, as any file of them is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.io.formats.columns import quoted
from tercet.words import counted, listed

# No study, ELAN file or terminal can hold these.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# WhisperX writes "[SPEAKER_00]: words" in subtitles, and "[[SPEAKER_00]]words" for Audacity.
_SPEAKER_FIRST = re.compile(r"\[\[([^\]]+)\]\]|\[([^\]]+)\]: ")


class Segment(NamedTuple):
    start_s: float  # either time is NaN where the file leaves it open
    end_s: float
    name: str = ""  # its text

    def __str__(self) -> str:
        text = quoted(self.name) if self.name else ""
        times = f"from {self.start_s:g} to {self.end_s:g} s".replace("nan", "?")
        return f"{text} {times}".strip()


class Track(NamedTuple):
    """Whose segments these are. Each name is empty where the file does not say."""

    recording: str = ""
    tier: str = ""  # tiers may hold different things, so the user chooses among them
    speaker: str = ""


@dataclass
class SegmentFile:
    """All that a file holds, with the segments that make no sense still among the others."""

    name: str
    tracks: dict[Track, list[Segment]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tier_notes: dict[str, list[str]] = field(default_factory=dict)  # for whoever takes that tier
    # For each recording that all the tracks are about, what to add to their times.
    offsets_s: dict[str, float] = field(default_factory=dict)
    states_unit: bool = True  # if not, its times were taken as seconds
    like_whisper: bool = False  # it has the columns and whole numbers of Whisper's milliseconds

    @property
    def recordings(self) -> list[str]:
        named = (track.recording for track in self.tracks if track.recording)
        return list(self.offsets_s or dict.fromkeys(named))

    def add(self, track: Track, segment: Segment) -> None:
        if not track.speaker and (match := _SPEAKER_FIRST.match(segment.name)):
            track = track._replace(speaker=match[1] or match[2])
            segment = segment._replace(name=segment.name[match.end() :])
        self.tracks.setdefault(track, []).append(segment)

    def note(self, words: str, tier: str = "") -> None:
        notes = self.tier_notes.setdefault(tier, []) if tier else self.notes
        notes.append(f"{self.name}: {words}")


def one_line(text: str) -> str:
    return " ".join(_NOT_TEXT.sub(" ", text).split())


def left_out_in_words(segments: Sequence[Segment], reason: str) -> str:
    first = "" if len(segments) == 1 else "the first is "
    return f"left out {counted(len(segments), 'segment')} {reason} ({first}{segments[0]})."


def lines_in_words(numbers: Sequence[int]) -> str:
    """A note on what could not be read, by the numbers of its lines."""
    where = listed([str(number) for number in numbers[:5]], 4)
    lines = "line" if len(numbers) == 1 else "lines"
    return f"left out {len(numbers):,} that cannot be read as a segment ({lines} {where})."
