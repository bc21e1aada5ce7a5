"""Merging two copies of a study, which is a state-based CRDT.

The union is commutative, associative and idempotent, so copies converge in whatever order they
meet. Answers form a set with tombstones (removing.py), and each field of a record has a version
counter (history.py). Rows refer to records by position, so both copies are renumbered first.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from tercet.errors import InputError
from tercet.study.codes import code_for
from tercet.study.contents import Study, nameless_if_empty
from tercet.study.history import edit_counts, merged, resolved
from tercet.study.records import (
    MAX_ANSWERS,
    MAX_ITEMS,
    Construct,
    Curve,
    Join,
    Settings,
    Video,
    name_key,
)
from tercet.study.removing import latest_removals, with_removals_applied
from tercet.study.renumbering import Renumbering
from tercet.study.tables import Reason, Table, distinct, joined, select

_KEYS = ("key_left", "key_right", "key_cant_tell", "key_undo")
_SET_BY_SAMPLING = ("complete", "duration_s", "notes", "pending")


def union(ours: Study, theirs: Study) -> Study:
    """Everything of both that neither has removed, and of each field the later value."""
    removals = latest_removals(joined(ours.removals, theirs.removals))
    joins = {*ours.joins, *theirs.joins, *_met_in_pack(ours, theirs), *_met_in_pack(theirs, ours)}
    copies = [replace(c, removals=removals, joins=tuple(sorted(joins))) for c in (ours, theirs)]
    if len(removals) or joins:
        copies = [with_removals_applied(copy) for copy in copies]
    people = _with_own_names(map(merged, _versions(c.annotators for c in copies)))
    target = replace(
        _union_of_items(*copies),
        settings=_one_settings([copy.settings for copy in copies]),
        constructs=_constructs(copy.constructs for copy in copies),
        annotators=tuple(sorted(people, key=lambda person: name_key(person.name))),
    )
    moves = [Renumbering(copy, target) for copy in copies]
    a, b = (move.contents() for move in moves)
    curves = _versions([a.curves, b.curves], lambda curve: (curve.construct, curve.key))
    labels = _versions([a.labels, b.labels], lambda label: label.construct)
    imports = _versions([copy.imports for copy in copies], lambda each: each.batch)
    study = replace(
        target,
        packed_for=_packed_for(ours, target),
        constructs=_constructs(
            map(move.construct, copy.constructs) for move, copy in zip(moves, copies, strict=True)
        ),
        curves=tuple(map(_one_curve, curves)),
        labels=tuple(max(v, key=lambda x: (x.n_answers, x.values.tobytes())) for v in labels),
        phrases=tuple(map(merged, _versions(copy.phrases for copy in copies))),
        rounds=tuple(sorted(map(min, _versions(copy.rounds for copy in copies)))),
        visits=tuple(map(max, _versions(copy.visits for copy in copies))),
        imports=tuple(sorted(map(min, imports))),
        **_tables(a, b),
    )
    if len(study.answers) > MAX_ANSWERS or study.n_items > MAX_ITEMS:
        raise InputError(f"A study holds at most {MAX_ITEMS:,} items and {MAX_ANSWERS:,} answers.")
    if not study.constructs or (ours.videos and not study.videos):
        what = "video" if study.constructs else "construct"
        raise InputError(f"Between them the two copies have removed every {what}. Add one first.")
    return study


def gained_from(study: Study, other: Study) -> Study:
    """The union, or `study` itself if the other copy holds nothing that it lacks."""
    ours = _comparable(study)
    # Most often the study is the other copy with some rows added, which is quick to see.
    if all(map(bytes.startswith, ours, _comparable(other), strict=True)):
        return study
    both = union(study, other)
    return study if _comparable(both) == _comparable(union(study, study)) else both


def _comparable(study: Study) -> list[bytes]:
    """Each part as bytes, apart from the saved labels, which only speed up a fit."""

    def as_bytes(part: Any) -> bytes:
        if isinstance(part, np.ndarray):
            return part.tobytes()
        if isinstance(part, Curve):
            return b"".join(map(as_bytes, vars(part).values()))
        return b"".join(map(as_bytes, part)) if isinstance(part, tuple) else repr(part).encode()

    return [as_bytes(getattr(study, each.name)) for each in fields(study) if each.name != "labels"]


def _tables(a: Study, b: Study) -> dict[str, Any]:
    def once(name: str, *identity: str, rank: Callable[[Table], list[Any]] = lambda _: []) -> Table:
        rows = joined(getattr(a, name), getattr(b, name))
        return distinct(rows, identity, *rank(rows))

    def earliest(rows: Table) -> list[Any]:
        """Ranks two rows that have one id, as when a file was imported into both copies."""
        first = [rows[column] for column in ("time", "clip_s", "batch", "annotator")]
        # Only one copy may have known that the person had answered the question before.
        return [rows["reason"] != Reason.REPEAT, *first]

    timed = {
        "answers": once("answers", "id", rank=earliest),
        "gold_answers": once("gold_answers", "id", rank=earliest),
        "retractions": once("retractions", "answer", rank=lambda rows: [rows["time"]]),
    }
    return {
        **{name: select(r, np.argsort(r["time"], kind="stable")) for name, r in timed.items()},
        "members": once("members", "answer", "position"),
        "adoptions": once("adoptions", "answer", "construct"),
        "marks": once("marks", "answer", "item"),
        "skips": once("skips", "item", rank=lambda r: [-r["turn"]]),
        "examples": once("examples", "construct", "item", rank=lambda r: [-r["turn"], -r["value"]]),
        "exclusions": once("exclusions", "annotator", "construct", rank=lambda r: [-r["turn"]]),
    }


def _versions(
    copies: Iterable[Iterable[Any]], key: Callable[[Any], Any] = lambda record: record.key
) -> list[list[Any]]:
    """Group the copies' records by key, in the order of the keys."""
    versions: dict[Any, list[Any]] = {}
    for records in copies:
        for record in records:
            versions.setdefault(key(record), []).append(record)
    return [versions[each] for each in sorted(versions)]


def _as_added(copies: Iterable[Iterable[Any]]) -> list[list[Any]]:
    """The versions of videos or constructs, in the order they were added on whichever computer."""
    copies = [list(records) for records in copies]
    entries = sorted(
        (record.added_at, position, record.key)
        for records in copies
        for position, record in enumerate(records)
    )
    first: dict[str, float] = {}
    for added_at, _, key in entries:
        first.setdefault(key, added_at)
    versions = {each[0].key: each for each in _versions(copies)}
    return [
        [each if each.added_at == at else replace(each, added_at=at) for each in versions[key]]
        for key, at in first.items()
    ]


def _constructs(copies: Iterable[Iterable[Construct]]) -> tuple[Construct, ...]:
    return _with_own_names(map(merged, _as_added(copies)))


def _with_own_names(records: Iterable[Any]) -> tuple[Any, ...]:
    """Number any name that is used twice, as when each copy gave it to a different record."""
    records = list(records)
    taken = {name_key(record.name) for record in records}
    holders = set()
    for index, record in enumerate(records):
        if name_key(record.name) in holders:
            names = (f"{record.name} ({number})" for number in count(2))
            name = next(name for name in names if name_key(name) not in taken)
            taken.add(name_key(name))
            if isinstance(record, Construct):
                record = replace(record, first_name=record.key)
            records[index] = resolved(record, name=name)
        holders.add(name_key(record.name))
    return tuple(records)


def _one_curve(versions: Sequence[Curve]) -> Curve:
    """The later values, under the name that only a version with values has."""
    name = next((each.name for each in versions if each.name != each.key), versions[0].key)
    return nameless_if_empty(replace(merged(versions), name=name))


def _one_settings(versions: Sequence[Settings]) -> Settings:
    """Merge the settings. Where two valid edits conflict, one copy's values win for them all."""
    settings = merged(versions)
    clashing: list[Sequence[str]] = []
    if len({getattr(settings, key).lower() for key in _KEYS}) < len(_KEYS):
        clashing.append(_KEYS)
    if settings.sort_bins >= settings.sort_size:
        clashing.append(("sort_size", "sort_bins"))
    if settings.channels == "sound" and not settings.clip_s:
        clashing.append(("channels", "clip_s"))
    for names in clashing:
        _, values = max(
            (sum(edit_counts(v).get(name, 0) for name in names), [getattr(v, n) for n in names])
            for v in versions
        )
        settings = resolved(settings, **dict(zip(names, values, strict=True)))
    return settings


def _met_in_pack(study: Study, pack: Study) -> list[Join]:
    """Joins for the people who were new in a pack, which could not derive the study's codes."""
    if study.id == study.public_id or pack.id != pack.public_id:
        return []
    joined_already = {join.code for join in study.joins}
    new = [
        person
        for person in pack.annotators
        if person.code == code_for(pack.id, name_key(person.name))
        and person.code not in joined_already
    ]
    study, places = study.with_annotators(person.name for person in new)
    pairs = zip(new, places, strict=True)
    return [Join(person.code, study.annotators[place].code) for person, place in pairs]


def _packed_for(pack: Study, whole: Study) -> str:
    codes = [
        each.code for each in pack.annotators if name_key(each.name) == name_key(pack.packed_for)
    ]
    return next((each.name for each in whole.annotators if each.code in codes), pack.packed_for)


class _VideoCopy(NamedTuple):
    """What one copy of the study holds of a video."""

    video: Video
    items: Table
    names: Sequence[str]


def _union_of_items(ours: Study, theirs: Study) -> Study:
    """Our study with the videos and items of both. Its other records are not renumbered yet."""
    held: dict[str, list[_VideoCopy]] = {}
    for copy in (ours, theirs):
        all_names = copy.item_names or ("",) * copy.n_items
        for index, video in enumerate(copy.videos):
            run = slice(copy.items_of(index).start, copy.items_of(index).stop)
            own = _VideoCopy(video, copy.items[run], all_names[run])
            held.setdefault(video.key, []).append(own)
    videos: list[Video] = []
    tables, names = [ours.items[:0]], list[str]()
    for versions in _as_added([ours.videos, theirs.videos]):
        video, items, own_names = _one_video(merged(versions), held[versions[0].key])
        if len(items) and (unfinished := [v.name for v in videos if not v.complete]):
            raise InputError(f'"{unfinished[0]}" is not fully sampled. Open its study to finish.')
        items["video"] = len(videos)
        videos.append(video)
        tables.append(items)
        names += own_names
    return replace(
        ours,
        videos=_with_own_names(videos),
        items=joined(*tables),
        item_names=tuple(names) if any(names) else (),
    )


def _one_video(video: Video, copies: Sequence[_VideoCopy]) -> _VideoCopy:
    """The items of the copy that has sampled furthest, with the names and hashes of either."""
    fullest = max(copies, key=lambda copy: (len(copy.items), copy.video.complete))
    items, names = fullest.items.copy(), list(fullest.names)
    for other in copies:
        for place, name in enumerate(other.names):
            names[place] = names[place] or name
        ours, theirs = items["content"][: len(other.items)], other.items["content"]
        ours[ours == 0] = theirs[ours == 0]
        alike = ((theirs == 0) | (theirs == ours)).all()
        if not alike or any(b and a != b for a, b in zip(names, other.names, strict=False)):
            raise InputError(f'The two copies have different items in "{video.name}".')
    sampling = {name: vars(fullest.video)[name] for name in _SET_BY_SAMPLING}
    return _VideoCopy(replace(video, path=copies[0].video.path, **sampling), items, names)
