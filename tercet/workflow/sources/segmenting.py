"""Giving recordings their segments from files: whose they are, and which of them can be used."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.columns import quoted, too_many
from tercet.io.formats.segment import Segment, SegmentFile, Track, left_out_in_words, one_line
from tercet.io.formats.segment_columns import UNIT, UNITS
from tercet.io.media.streams import Sound, Streams
from tercet.study import MAX_ITEMS, MAX_NAME_LENGTH, MAX_TEXT_LENGTH, name_key
from tercet.words import counted, listed
from tercet.workflow.sources.part import Part
from tercet.workflow.sources.recording_names import names_in
from tercet.workflow.sources.segments import PAST_THE_END, is_past, past_the_end

type Tracks = dict[Track, list[Segment]]

_SHORTEST_SENTENCE_MS = 300  # whole numbers that lie closer together may be frames
_NO_TIER = "no tier"


@dataclass(frozen=True)
class Segmented:
    speakers: list[list[Part]]  # for each part that was given, a part for each of its speakers
    notes: list[str]


def with_segments(
    parts: Sequence[Part],
    files: Sequence[SegmentFile],
    media: Mapping[Path, Streams | Sound],
    tiers: Sequence[str] = (),
    recording: str = "",
) -> Segmented:
    """Split the parts by speaker. `files` has one for each part, or one that serves them all.

    `tiers` names tiers or speakers, and `recording` is what the file calls the parts' recording.
    """
    for part in parts:
        if part.file not in media:
            raise InputError(f"{part.file} is a folder of images, which can have no segments.")
    _check_names(files, tiers)
    groups = [parts] if len(files) == 1 else [[part] for part in parts]
    result = Segmented([], [])
    for found, group in zip(files, groups, strict=True):
        reading = _Reading(found, tiers, list(found.notes))
        result.speakers.extend(reading.split(group, media, recording))
        result.notes.extend(reading.notes)
    if sum(len(part.inside) for each in result.speakers for part in each) > MAX_ITEMS:
        raise InputError(f"That is more than the {MAX_ITEMS:,} segments that a study holds.")
    return replace(result, notes=list(dict.fromkeys(result.notes)))


def _names(tracks: Tracks) -> list[str]:
    """What the user can choose by: the tiers, or the speakers if there is at most one tier."""
    tiers = list(dict.fromkeys(track.tier or _NO_TIER for track in tracks))
    speakers = [track.speaker for track in tracks if track.speaker]
    own = [] if tiers == [_NO_TIER] else tiers
    return tiers if len(tiers) > 1 else list(dict.fromkeys(own + speakers))


def _is_called(track: Track, name: str) -> bool:
    return name_key(name) in (name_key(track.tier or _NO_TIER), name_key(track.speaker))


def _check_names(files: Sequence[SegmentFile], wanted: Sequence[str]) -> None:
    tracks: Tracks = {track: [] for found in files for track in found.tracks}
    for name in wanted if _names(tracks) else ():
        if not any(_is_called(track, name) for track in tracks):
            has = f"{files[0].name} has no" if len(files) == 1 else "No file has"
            question = f'{has} segments in a tier "{name}". Which hold the items?'
            raise UnsettledError(question, "--tier", _names(tracks))


@dataclass
class _Reading:
    """One file as it is shared among its recordings, with a count of what is left out."""

    found: SegmentFile
    wanted: Sequence[str]
    notes: list[str]
    left_out: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))

    def split(
        self, parts: Sequence[Part], media: Mapping[Path, Streams | Sound], recording: str
    ) -> list[list[Part]]:
        found = self.found
        names = names_in(found, [part.file for part in parts], recording, self.notes)
        by_recording: dict[str, Tracks] = defaultdict(dict)
        for track, segments in found.tracks.items():
            by_recording[track.recording][track] = segments
        own: list[Tracks] = [
            {t: s for name in ("", *names[part.file]) for t, s in by_recording[name].items()}
            if part.file in names
            else {}
            for part in parts
        ]
        used = {track: segments for tracks in own for track, segments in tracks.items()}
        self._check_choice(used)
        for track, segments in found.tracks.items():
            self.left_out["of other recordings"] += [] if track in used else segments
        speakers = []
        for part, tracks in zip(parts, own, strict=True):
            offset_s = found.offsets_s[names[part.file][0]] if found.offsets_s and tracks else 0.0
            speakers.append(self._by_speaker(part, tracks, offset_s, media[part.file].duration_s))
        for reason, segments in self.left_out.items():
            if segments:
                self._note(left_out_in_words(segments, reason))
        if not any(speakers):
            raise InputError(" ".join([f"{found.name} has no segment to use.", *self.notes]))
        if bare := [part.file.name for part, own in zip(parts, speakers, strict=True) if not own]:
            self._note(
                f"left out {counted(len(bare), 'recording')} with no segments: {listed(bare, 6)}."
            )
        return speakers

    def _note(self, words: str) -> None:
        self.notes.append(f"{self.found.name}: {words}")

    def _check_choice(self, tracks: Tracks) -> None:
        if not self.wanted and len({track.tier for track in tracks}) > 1:
            problem = "has several tiers"
        elif tracks and not self._chosen(tracks):
            problem = f"has no segments in {listed(list(map(quoted, self.wanted)), 4)}"
        else:
            return
        question = f"{self.found.name} {problem}. Which hold the items?"
        raise UnsettledError(question, "--tier", _names(tracks))

    def _chosen(self, tracks: Tracks) -> dict[Track, str]:
        """The tracks to use, each with the name that chose it. A tier's name goes before others."""
        if not (self.wanted and _names(tracks)):
            return dict.fromkeys(tracks, "")
        chosen: dict[Track, str] = {}
        for name in self.wanted:
            as_tier = [track for track in tracks if name_key(track.tier) == name_key(name)]
            for track in as_tier or (track for track in tracks if _is_called(track, name)):
                chosen.setdefault(track, name)
        return chosen

    def _by_speaker(
        self, part: Part, tracks: Tracks, offset_s: float, duration_s: float
    ) -> list[Part]:
        chosen = self._chosen(tracks)
        self.notes += [note for t in chosen for note in self.found.tier_notes.get(t.tier, ())]
        every = [segment for track in chosen for segment in tracks[track]]
        unit_s = self._unit(part, every, duration_s)
        if offset_s:
            self._note(f"its offset of {offset_s:g} s was added to the times in {part.file.name}.")
        self._check_direction(every)
        groups: dict[tuple[str, str], list[Segment]] = defaultdict(list)
        for track, name in chosen.items():
            groups[_speaker(track, chosen), name] += tracks[track]
        parts = [
            replace(part, segments=self._usable(own, unit_s, offset_s), speaker=speaker, tier=name)
            for (speaker, name), own in groups.items()
        ]
        inside = [segment for each in parts for segment in each.inside]
        late = past_the_end(part.file.name, inside, duration_s)
        self.left_out[PAST_THE_END] += late
        gone = set(late)
        parts = [replace(p, segments=tuple(s for s in p.segments if s not in gone)) for p in parts]
        parts = [each for each in parts if each.segments]
        stem = part.name or part.file.stem
        return [
            replace(each, name=f"{stem}: {each.speaker}") if each.speaker and parts[1:] else each
            for each in parts
        ]

    def _check_direction(self, segments: list[Segment]) -> None:
        backwards = [each for each in segments if each.end_s < each.start_s]
        if too_many(len(backwards), len(segments)):
            raise InputError(
                f"{self.found.name}: the segment {backwards[0]} does not end after it starts. "
                "If a column holds durations, say so with --columns duration=COLUMN."
            )

    def _unit(self, part: Part, segments: list[Segment], duration_s: float) -> float:
        """The length of the file's unit. If it states none, seconds must fit the recording."""
        # Times a little past the end suggest a recording that was cut, and not another unit.
        n_far = sum(is_past(each, 2 * duration_s) for each in segments)
        if self.found.states_unit or 2 * n_far <= len(segments):
            return 1.0
        usual_length = np.median([end - start for start, end, _ in segments])
        if self.found.like_whisper and usual_length >= _SHORTEST_SENTENCE_MS:
            self._note("its times were taken as milliseconds, as Whisper writes them.")
            return UNITS["ms"]
        question = (
            f"{part.file.name} ends at {duration_s:.1f} s, so as seconds most times of "
            f"{self.found.name} are past its end. If they are of this file, what is their unit?"
        )
        raise UnsettledError(
            question, f"{UNIT}=UNIT in --columns", ["ms", "25fps", "30fps", "16000Hz"]
        )

    def _usable(
        self, segments: list[Segment], unit_s: float, offset_s: float
    ) -> tuple[Segment, ...]:
        """In order, and each range once. They may overlap."""
        ranges: dict[tuple[float, float], Segment] = {}
        for start, end, text in segments:
            start_s, end_s = round(start * unit_s + offset_s, 6), round(end * unit_s + offset_s, 6)
            segment = Segment(start_s, end_s, one_line(text))
            if len(segment.name) > MAX_TEXT_LENGTH:
                segment = segment._replace(name=segment.name[: MAX_TEXT_LENGTH - 1] + "…")
                self._note(f"texts were cut to {MAX_TEXT_LENGTH:,} characters.")
            repeated = "with the same range as another" if segment[:2] in ranges else ""
            if fault := _fault(segment) or repeated:
                self.left_out[fault].append(segment)
            else:
                ranges[start_s, end_s] = segment
        return tuple(sorted(ranges.values()))


def _fault(segment: Segment) -> str:
    if not math.isfinite(segment.start_s + segment.end_s):
        return "not aligned in time"
    if segment.end_s <= segment.start_s:
        return "with no length" if segment.end_s == segment.start_s else "with the end first"
    return "with a start before 0" if segment.start_s < 0 else ""


def _speaker(track: Track, chosen: Mapping[Track, str]) -> str:
    """Whom the file names, or else the tier. One person's several tiers are kept apart."""
    has_more = any(t.speaker == track.speaker and t.tier != track.tier for t in chosen)
    name = f"{track.speaker} {track.tier}" if has_more else track.speaker or track.tier
    return one_line(name)[:MAX_NAME_LENGTH]
