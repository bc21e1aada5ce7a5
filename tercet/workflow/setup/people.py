"""What the lead can do about an annotator, short of deleting them."""

from dataclasses import replace

import numpy as np

from tercet.errors import InputError
from tercet.study import EXCLUSION, NONE, Join, Study, joined, name_key
from tercet.study.removing import settled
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
    return settled(replace(study, joins=tuple(sorted(joins))))


def excluded_names(study: Study, *constructs: int) -> list[str]:
    """The names of the people who are excluded from any of these constructs."""
    excluded = np.any([study.excluded(construct) for construct in constructs], axis=0)
    return [study.annotators[person].name for person in np.flatnonzero(excluded)]
