"""A study as it may leave the lab: with codes for names, and nothing of this computer."""

from dataclasses import replace
from pathlib import PurePosixPath

from tercet.study import Study, name_key
from tercet.study.history import stand_in


def with_codes(study: Study, apart_from: str = "") -> Study:
    """The study with codes for names. A merge with a copy that has the names restores them."""
    people = (
        person
        if name_key(person.name) == name_key(apart_from)
        else stand_in(person, name=person.code)
        for person in study.annotators
    )
    return replace(study, annotators=tuple(people), packed_for=apart_from)


def for_outside(study: Study) -> Study:
    """The study without its folders, curves, imports, rounds, or the id that codes come from."""
    videos = tuple(replace(video, path=PurePosixPath(video.path).name) for video in study.videos)
    return replace(
        study, id=study.public_id, videos=videos, curves=(), imports=(), rounds=(), visits=()
    )
