"""Excluding, renaming and joining annotators, and hiding their names in what leaves the lab."""

from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from tercet.errors import InputError
from tercet.study import EXCLUSION, NONE, Join, Study, joined, name_key
from tercet.study.history import with_placeholders
from tercet.study.removing import with_removals_applied
from tercet.workflow.setup.create import checked_name


def with_exclusion(
    study: Study, person: int, excluded: bool, construct: int | None = None
) -> Study:
    """Exclude a person from one construct's label or, with None, from all. Or include them."""
    every = range(len(study.constructs))
    wanted = {each: bool(study.excluded(each)[person]) for each in every}
    if construct is None or not excluded:
        study = study.with_annotator_changed(person, excluded=excluded)
    if construct is not None:
        wanted[construct] = excluded
    elif not excluded:
        wanted = dict.fromkeys(every, False)
    rows = study.exclusions  # `turn` counts the changes, so an odd one means excluded
    turns = {each: turn for who, each, turn in rows.tolist() if who == person}
    for each, out in wanted.items():
        if not study.annotators[person].excluded and turns.get(each, 0) % 2 != out:
            turns[each] = turns.get(each, 0) + 1
    own = np.array([(person, *entry) for entry in turns.items()], EXCLUSION)
    return replace(study, exclusions=joined(rows[rows["annotator"] != person], own))


def namesake(study: Study, person: int, name: str) -> int | None:
    """The index of another annotator who has this name, if there is one."""
    keys = [name_key(each.name) for each in study.annotators]
    return next((at for at, key in enumerate(keys) if key == name_key(name) and at != person), None)


def with_name(study: Study, person: int, name: str, join: bool = False) -> Study:
    """Rename a person. With `join` the name may be another's, who then has the answers of both."""
    name, other = checked_name(name, "annotator"), namesake(study, person, name)
    old = study.annotators[person]
    if name_key(old.name) == name_key(study.packed_for):
        raise InputError("This is the pack of that annotator. Rename them in the main study.")
    if other is None:
        return study.with_annotator_changed(person, name=name)
    if not join:
        raise InputError(f'There is an annotator called "{name}". If both are one person, --join.')
    if study.annotators[other].shard == NONE:
        study = study.with_annotator_changed(other, shard=old.shard)
    joins = (*study.joins, Join(old.code, study.annotators[other].code))
    return with_removals_applied(replace(study, joins=tuple(sorted(joins))))


def excluded_names(study: Study, *constructs: int) -> list[str]:
    """The names of the people who are excluded from any of these constructs."""
    excluded = np.any([study.excluded(construct) for construct in constructs], axis=0)
    return [study.annotators[person].name for person in np.flatnonzero(excluded)]


def with_codes(study: Study, apart_from: str = "") -> Study:
    """The study with codes for names. A merge with a copy that has the names restores them."""
    people = (
        person
        if name_key(person.name) == name_key(apart_from)
        else with_placeholders(person, name=person.code)
        for person in study.annotators
    )
    visits = tuple(replace(visit, name="") for visit in study.visits)
    return replace(study, annotators=tuple(people), visits=visits, packed_for=apart_from)


def without_local_details(study: Study) -> Study:
    """The study without its folders, curves, imports, rounds, or the id that codes come from."""
    videos = tuple(replace(video, path=PurePosixPath(video.path).name) for video in study.videos)
    return replace(
        study, id=study.public_id, videos=videos, curves=(), imports=(), rounds=(), visits=()
    )
