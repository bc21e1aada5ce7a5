"""Removing things from a study. Each leaves a tombstone, so that no merge brings it back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Ints, Mask
from tercet.errors import InputError
from tercet.study.codes import number_for
from tercet.study.contents import Study
from tercet.study.history import edit_counts, in_force, with_placeholders
from tercet.study.records import Join
from tercet.study.renumbering import Renumbering
from tercet.study.tables import NONE, REMOVAL, Removed, Table, distinct, joined, select

BARE = "items"  # the source whose items are whatever imported answers call them


def without(study: Study, what: Removed, keys: ArrayLike, erased: bool = False) -> Study:
    """Remove these answers, or the records with these `number_for` keys and all about them."""
    if study.packed_for:
        raise InputError("Nothing can be taken out of a pack. Do that in the main study.")
    rest = with_removals_applied(_with_tombstones(study, what, keys, erased=erased))
    # The answers stay out even if their video is added again.
    gone = np.setdiff1d(_ids(study), _ids(rest))
    return _with_tombstones(rest, Removed.ANSWER, gone)


def readmitting(study: Study, what: Removed, keys: ArrayLike) -> Study:
    """Lift the tombstones of these keys. Call this when adding what may once have been removed."""
    gone = study.removed(what)
    back = np.intersect1d(keys, gone) if len(gone) else gone
    return _with_tombstones(study, what, back, removed=False) if len(back) else study


def was_erased(study: Study, video_key: str) -> bool:
    rows = study.removals
    return number_for(video_key) in rows["key"][rows["erased"] == 1]


def latest_removals(rows: Table) -> Table:
    """For each key, the tombstone with the highest counter."""
    return distinct(rows, ("what", "key"), -rows["turn"], -rows["erased"])


def with_removals_applied(study: Study) -> Study:
    """Drop all that the study's tombstones name, and combine the annotators who were joined."""
    joined_into = who_was_joined(study.joins)
    codes = [joined_into.get(person.code, person.code) for person in study.annotators]
    people = {}
    for person, code in zip(study.annotators, codes, strict=True):
        if person.code != code:
            # A placeholder, for a copy that lacks the person whom this one was joined into.
            other = replace(person, code=code, edits="")
            people[code] = with_placeholders(other, name=person.name, excluded=False)
    people |= {person.code: person for person in study.annotators if person.code not in joined_into}
    deleted = set(study.removed(Removed.ANNOTATOR).tolist())
    target = replace(
        _with_videos(study, [not study.was_removed(Removed.VIDEO, v.key) for v in study.videos]),
        constructs=tuple(
            each for each in study.constructs if not study.was_removed(Removed.CONSTRUCT, each.key)
        ),
        annotators=tuple(
            people[code] for code in dict.fromkeys(codes) if number_for(code) not in deleted
        ),
    )
    # A deleted person's work stays on record, but not the name that they gave.
    visits = (
        replace(each, name="")
        if number_for(joined_into.get(each.code, each.code)) in deleted
        else each
        for each in study.visits
    )
    target = replace(target, visits=tuple(visits))
    stays = np.array([person.code not in joined_into for person in study.annotators], bool)
    exclusions = select(study.exclusions, stays[study.exclusions["annotator"]])
    study = replace(study, exclusions=exclusions)
    renumbering = Renumbering(study, target, codes)
    rest = renumbering.contents(study.removed(Removed.ANSWER))
    rest = replace(rest, constructs=tuple(map(renumbering.construct, target.constructs)))
    return _without_traces(rest) if len(rest.answers) < len(study.answers) else rest


def only_videos(study: Study, stays: Sequence[bool]) -> Study:
    """A copy with only some videos. It gets no tombstones, so merging it removes nothing."""
    target = _with_videos(study, stays)
    renumbering = Renumbering(study, target)
    constructs = (
        new if new.focus_until == old.focus_until else with_placeholders(new, focus_until=0)
        for old, new in zip(
            target.constructs, map(renumbering.construct, target.constructs), strict=True
        )
    )
    return replace(renumbering.contents(), constructs=tuple(constructs))


def items_shown(study: Study) -> Mask:
    """Which items are in an answer or a gold answer."""
    shown = np.zeros(study.n_items + 1, bool)
    shown[study.members["item"]] = True
    for rows in (study.answers, study.gold_answers):
        for side in ("reference", "left", "right"):
            shown[rows[side]] = True
    return shown[:NONE]


def _ids(study: Study) -> Ints:
    return np.append(study.answers["id"], study.gold_answers["id"])


def _with_tombstones(
    study: Study, what: Removed, keys: ArrayLike, removed: bool = True, erased: bool = False
) -> Study:
    old = select(study.removals, study.removals["what"] == what)  # in the order of their keys
    rows = np.zeros(np.size(keys), REMOVAL)
    rows["what"], rows["key"], rows["erased"] = what, keys, erased
    known = np.isin(rows["key"], old["key"])
    rows["turn"][known] = old["turn"][np.searchsorted(old["key"], rows["key"][known])]
    rows["turn"] += in_force(rows) != removed
    return replace(study, removals=latest_removals(joined(study.removals, rows)))


def _with_videos(study: Study, stays: Sequence[bool]) -> Study:
    if all(stays):
        return study
    kept = np.array(stays)[study.items["video"]]
    items = study.items[kept]
    items["video"] = (np.cumsum(stays) - 1)[items["video"]]
    names = tuple(name for name, keep in zip(study.item_names, kept, strict=False) if keep)
    videos = tuple(video for video, keep in zip(study.videos, stays, strict=True) if keep)
    return replace(study, videos=videos, items=items, item_names=names if any(names) else ())


def who_was_joined(joins: Sequence[Join]) -> dict[str, str]:
    """Who each joined code is now, even where two copies joined people the other way round."""
    groups: dict[str, set[str]] = {}
    for join in joins:
        group = groups.get(join.code, {join.code}) | groups.get(join.into, {join.into})
        groups |= dict.fromkeys(group, group)
    given_up = {join.code for join in joins}
    lasting = {code: min(group - given_up or group) for code, group in groups.items()}
    return {code: into for code, into in lasting.items() if code != into}


def _without_traces(study: Study) -> Study:
    """Drop the people, imports and bare items' names that only removed answers brought in."""
    present = {*np.unique(study.answers["annotator"]).tolist(), *study.exclusions["annotator"]}
    people = tuple(
        person
        for index, person in enumerate(study.annotators)
        if index in present or max(edit_counts(person).values(), default=0) > 0
    )
    batches = set(np.unique(study.answers["batch"]).tolist())
    bare = np.array([video.source == BARE for video in study.videos], bool)[study.items["video"]]
    named = zip(study.item_names, items_shown(study) | ~bare, strict=False)
    names = tuple(name if stays else "" for name, stays in named)
    target = replace(
        study,
        annotators=people,
        imports=tuple(each for each in study.imports if each.batch in batches),
        item_names=names if any(names) else (),
    )
    return Renumbering(study, target).contents()
