"""The union of two copies of a study. Their order, and how often it is taken, do not matter."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from tercet.errors import InputError
from tercet.study import (
    MAX_ANSWERS,
    MAX_ITEMS,
    Construct,
    Study,
    Table,
    Video,
    joined,
    name_key,
    select,
)
from tercet.workflow.setup.codes import revealed
from tercet.workflow.setup.renumbering import Renumbering

Record = TypeVar("Record")

# For each table: the columns that say which row it is, and the columns that order the rows.
_TABLES = {
    "answers": (("id",), ("time", "id")),
    "rulings": (("id",), ("time", "id")),
    "retractions": (("answer",), ("time", "answer")),
    "sort_members": (("answer", "position"), ("answer", "position")),
    "adoptions": (("answer", "construct"), ("answer", "construct")),
}


def union(ours: Study, theirs: Study) -> Study:
    """Everything of both. Where one record was changed in both, the later change wins."""
    ours, theirs = revealed(ours, theirs), revealed(theirs, ours)
    frame = _union_of_items(ours, theirs)
    constructs = _first_added(ours.constructs, theirs.constructs, lambda construct: construct.key)
    people = sorted({name_key(person.name) for person in (*ours.annotators, *theirs.annotators)})
    a, b = (Renumbering.of(copy, frame, constructs, people).apply(copy) for copy in (ours, theirs))
    study = replace(
        frame,
        settings=max(a.settings, b.settings, key=_recency),
        constructs=tuple(_one_construct(a.constructs + b.constructs, key) for key in constructs),
        annotators=_latest(a.annotators + b.annotators, lambda person: name_key(person.name)),
        curves=_latest(a.curves + b.curves, lambda curve: (curve.construct, curve.name)),
        labels=_latest(
            a.labels + b.labels,
            lambda label: label.construct,
            lambda label: (label.n_answers, label.values.tobytes()),
        ),
        **{
            name: _distinct(joined(getattr(a, name), getattr(b, name)), *columns)
            for name, columns in _TABLES.items()
        },
    )
    if len(study.answers) > MAX_ANSWERS or study.n_items > MAX_ITEMS:
        raise InputError(f"A study holds at most {MAX_ITEMS:,} items and {MAX_ANSWERS:,} answers.")
    return study


def _recency(record: Any) -> tuple[float, str]:
    return record.changed_at, repr(record)


def _one_construct(constructs: Iterable[Construct], key: str) -> Construct:
    """Two computers may each have added a construct of the same name."""
    versions = [each for each in constructs if each.key == key]
    added_at = min(version.added_at for version in versions)
    return max((replace(version, added_at=added_at) for version in versions), key=_recency)


def _latest(
    records: Iterable[Record],
    key: Callable[[Record], Any],
    rank: Callable[[Record], Any] = _recency,
) -> tuple[Record, ...]:
    """The highest-ranking record of each key, in the keys' order."""
    best = {key(record): record for record in sorted(records, key=rank)}
    return tuple(best[each] for each in sorted(best))


def _first_added(
    ours: Sequence[Record], theirs: Sequence[Record], key: Callable[[Record], str]
) -> list[str]:
    """The keys of videos or constructs in the order they were added, on whichever computer."""
    entries = [
        (record.added_at, position, key(record))  # type: ignore[attr-defined]
        for records in (ours, theirs)
        for position, record in enumerate(records)
    ]
    return list(dict.fromkeys(entry[-1] for entry in sorted(entries)))


@dataclass(frozen=True)
class _Source:
    """One copy's version of a video."""

    video: Video
    items: Table
    names: tuple[str, ...]


def _sources(study: Study) -> dict[Hashable, _Source]:
    names = study.item_names or ("",) * study.n_items
    runs = (study.items_of(index) for index in range(len(study.videos)))
    return {
        video.key: _Source(video, study.items[run.start : run.stop], names[run.start : run.stop])
        for video, run in zip(study.videos, runs, strict=True)
    }


def _union_of_items(ours: Study, theirs: Study) -> Study:
    """Our study with the videos and items of both. Its other records are not renumbered yet."""
    copies = _sources(ours), _sources(theirs)
    videos: list[Video] = []
    tables, names = [ours.items[:0]], list[str]()
    for key in _first_added(ours.videos, theirs.videos, lambda video: video.key):
        versions = [copy[key] for copy in copies if key in copy]
        fullest = max(versions, key=lambda v: (len(v.items), v.video.complete, len(v.video.name)))
        video = replace(
            fullest.video,
            path=versions[0].video.path,
            added_at=min(version.video.added_at for version in versions),
        )
        if any(fullest.names[: len(version.names)] != version.names for version in versions):
            raise InputError(f'The two copies have different items in "{video.name}".')
        if len(fullest.items) and (unfinished := [v.name for v in videos if not v.complete]):
            raise InputError(f'"{unfinished[0]}" is not fully sampled. Open its study to finish.')
        if name_key(video.name) in {name_key(other.name) for other in videos}:
            video = replace(video, name=f"{video.name} ({key[:4]})")
        tables.append(fullest.items.copy())
        tables[-1]["video"] = len(videos)
        names += fullest.names
        videos.append(video)
    item_names = tuple(names) if any(names) else ()
    return replace(ours, videos=tuple(videos), items=joined(*tables), item_names=item_names)


def _distinct(rows: Table, identity: tuple[str, ...], order: tuple[str, ...]) -> Any:
    """Each row once. Of two with one identity, such as a file imported twice, the earlier."""
    rows = select(rows, np.lexsort([rows[column] for column in reversed(identity + order)]))
    first = np.zeros(len(rows), dtype=bool)
    first[:1] = True
    for column in identity:
        first[1:] |= rows[column][1:] != rows[column][:-1]
    rows = select(rows, first)
    return select(rows, np.lexsort([rows[column] for column in reversed(order)]))
