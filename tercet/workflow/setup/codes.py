"""Annotators' names replaced by codes, for files that leave the lab."""

import hashlib
from dataclasses import replace

import numpy as np

from tercet.study import Study, name_key


def with_codes(study: Study) -> Study:
    """A01, A02, ... in the order of people's first answers, which gives away no name."""
    _, first_rows = np.unique(study.answers["annotator"], return_index=True)
    by_start = study.answers["annotator"][np.sort(first_rows)].tolist()
    order = dict.fromkeys([*by_start, *range(len(study.annotators))])
    codes = {person: f"A{rank:02d}" for rank, person in enumerate(order, start=1)}
    people = (replace(person, name=codes[index]) for index, person in enumerate(study.annotators))
    return replace(study, annotators=tuple(people), packed_for="")


def _alias(study: Study, name: str) -> str:
    digest = hashlib.sha256(f"{study.id} {name_key(name)}".encode(errors="replace")).hexdigest()
    return f"annotator #{digest[:12]}"


def concealed(study: Study, apart_from: str) -> Study:
    """Everyone else under an alias, which only a copy that knows the name can undo."""
    people = (
        person
        if name_key(person.name) == name_key(apart_from)
        else replace(person, name=_alias(study, person.name))
        for person in study.annotators
    )
    return replace(study, annotators=tuple(people))


def revealed(study: Study, other: Study) -> Study:
    """With real names in place of the aliases that the other copy can undo."""
    names = {_alias(other, person.name): person.name for person in other.annotators}
    people = (
        replace(person, name=names.get(person.name, person.name)) for person in study.annotators
    )
    return replace(study, annotators=tuple(people))
