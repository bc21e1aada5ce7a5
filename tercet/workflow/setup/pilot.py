"""A study like another: its design, and the answers about the moments that both have."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.arrays import Ints
from tercet.errors import InputError
from tercet.io.media.streams import Box
from tercet.io.study.file import SUFFIX
from tercet.io.study.recovery import read_whole
from tercet.study import NONE, Construct, Import, Study, Table, joined
from tercet.study.codes import number_for
from tercet.study.renumbering import Renumbering
from tercet.words import counted
from tercet.workflow.sources.part import WHOLE, Part
from tercet.workflow.sources.segments import segments_of
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import content_of, video_file

_CARRIED = ("answers", "gold_answers", "members", "retractions", "adoptions", "marks")


def read_pilot(path: Path) -> Study:
    """Read a study to copy, without its settings' history of edits, which a new study lacks."""
    pilot = read_whole(path)
    if pilot.packed_for:
        raise InputError(f"{path.name} is a pack. Choose the study that it was made from.")
    return replace(pilot, settings=replace(pilot.settings, edits=""))


def constructs_of(pilot: Study) -> list[Construct]:
    unfocused = {"focus_first": NONE, "focus_last": NONE, "focus_until": 0}
    return [replace(each, edits="", **unfocused) for each in pilot.constructs]  # type: ignore[arg-type]


def parts_of(path: Path, pilot: Study) -> list[Part]:
    parts = []
    for index, video in enumerate(pilot.videos):
        if not source_of(video).has_pictures:
            raise InputError(f"{path.name} has no videos of its own. Give the new study some.")
        file = video_file(path, video) if source_of(video).plays else path.parent / video.path
        segments = tuple(segments_of(pilot, index)) if video.ordered else WHOLE
        part = Part(file, video.start_s, video.end_s, Box.parsed(video.crop), name=video.name)
        part = replace(part, fps=video.fps, ordered=video.ordered)
        part = replace(part, channel=video.channel, speaker=video.speaker)
        parts.append(replace(part, segments=segments) if video.segments else part)
    return parts


def with_pilot_answers(study: Study, pilot: Study) -> Study:
    """Give a study with no answers those of the pilot, as an import that can be undone."""
    places = _same_items(study, pilot)
    with_people, people = study.with_annotators(person.name for person in pilot.annotators)
    for place, person in zip(people, pilot.annotators, strict=True):
        with_people = with_people.with_annotator_changed(place, excluded=person.excluded)
    codes = [with_people.annotators[place].code for place in people]
    moved = Renumbering(pilot, with_people, codes, places).contents(np.empty(0, np.int64))
    study = replace(study, examples=moved.examples, skips=_skips(study, pilot, moved))
    if not len(moved.answers):
        return replace(
            study,
            gold_answers=moved.gold_answers,
            members=moved.members,
            retractions=moved.retractions,
        )
    batch = moved.answers["batch"][:] = number_for(pilot.public_id) % (2**31 - 1) + 1
    return replace(
        study,
        annotators=with_people.annotators,
        exclusions=moved.exclusions,
        imports=(Import(time.time(), pilot.name + SUFFIX, batch),),
        **{name: getattr(moved, name) for name in _CARRIED},
    )


def carried_in_words(study: Study, pilot: Study) -> str:
    kept, given = len(study.real_answers), len(pilot.real_answers)
    rest = " The others show a moment that this study does not have." if kept < given else ""
    if n_lost := int(np.sum(pilot.examples["turn"] % 2) - np.sum(study.examples["turn"] % 2)):
        rest += f" Left behind for that reason: {counted(n_lost, 'example')}."
    return f'Carried over {kept:,} of the {given:,} answers of "{pilot.name}".{rest}'


def pilot_batches(study: Study) -> list[int]:
    return [each.batch for each in study.imports if each.name.endswith(SUFFIX)]


def _same_items(study: Study, pilot: Study) -> Ints:
    """For each of the pilot's items, the study's item that shows the same moment, or NONE."""
    known = {each: item for item, each in enumerate(_identities(study)) if each[0]}
    # The speaker only decides between two who have the same range.
    by_moment = {name: item for (name, _), item in known.items()}
    places = (known.get(each, by_moment.get(each[0], NONE)) for each in _identities(pilot))
    return np.fromiter(places, np.int64)


def _identities(study: Study) -> Iterator[tuple[str, str]]:
    for index, video in enumerate(study.videos):
        yield from ((name, video.speaker) for name in source_of(video).identities(study, index))


def _skips(study: Study, pilot: Study, moved: Study) -> Table:
    """The pilot's skips. Each covers the time until its next item, whatever the new rate is."""
    between = np.zeros(study.n_items, bool)
    for old in np.unique(pilot.items["video"][pilot.skipped]):
        starts = pilot.items["time_s"][pilot.skipped[pilot.items["video"][pilot.skipped] == old]]
        for index, video in enumerate(study.videos):
            sampled = source_of(video).plays and not (video.segments or pilot.videos[old].segments)
            if sampled and content_of(video) == content_of(pilot.videos[old]):
                run = study.items_of(index)
                times = study.items["time_s"][run] + 1e-6
                since = times - starts[np.searchsorted(starts, times) - 1]
                between[run] |= (since > 0) & (since < 1 / pilot.settings.rate)
    between[moved.skips["item"]] = False
    rows = np.ones(between.sum(), moved.skips.dtype)
    rows["item"] = np.flatnonzero(between)
    return np.sort(joined(moved.skips, rows), order="item")
