"""Creating a study, and adding or rewording its constructs."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tercet.errors import InputError
from tercet.io.study.file import SUFFIX, SUFFIXES, media_folder
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress
from tercet.study import MAX_NAME_LENGTH, Construct, Removed, Settings, Study, name_key
from tercet.study.records import MAX_ATTRIBUTES
from tercet.workflow.kinds.table import asked_by, task_name
from tercet.workflow.setup.adding import next_moment, with_videos
from tercet.workflow.setup.pilot import with_pilot_answers
from tercet.workflow.setup.settings import check_design, check_instructions, check_settings
from tercet.workflow.sources.cache import delete_unused
from tercet.workflow.sources.part import Part
from tercet.workflow.sources.preparing import prepare
from tercet.workflow.sources.source import with_bare_items


class SetUp(NamedTuple):
    """What `new_study` does beyond writing the study's file."""

    pilot: Study | None = None  # an earlier study, whose wording is taken over
    carry: bool = False  # take over the pilot's answers too, which needs the sources sampled
    sample: bool = False  # otherwise the sources give no items until `prepare` has run
    progress: Progress = no_progress
    on_notes: Callable[[list[str]], object] | None = None  # gets any notes on damaged video


def new_study(
    path: Path,
    sources: Sequence[Path | Part],
    constructs: Sequence[Construct],
    settings: Settings,
    n_items: int | None = None,
    ordered: bool = True,
    set_up: SetUp = SetUp(),  # noqa: B008  (it cannot be changed)
) -> StudyStore:
    """Create a study of sources, or of `n_items` bare items that may be `ordered` in time.

    Returns it open. If any step fails or is cancelled, the half-made study is deleted.
    """
    if path.suffix.lower() not in (*SUFFIXES, ""):
        raise InputError(f"A study's file name ends in {SUFFIX}, and {path} does not.")
    pilot = set_up.pilot or Study()
    study = Study(name=path.stem, settings=settings, phrases=pilot.phrases)
    if n_items is None:
        study = with_videos(study, path, sources)
    check_settings(study.settings)
    for construct in constructs:
        study = with_construct(study, construct)
    if n_items is not None:
        study = with_bare_items(study, n_items, ordered)
    store = StudyStore(path, study)
    try:
        if set_up.sample or set_up.carry:
            notes = prepare(store, set_up.progress)
            if set_up.on_notes:
                set_up.on_notes(notes)
        if set_up.carry:
            store.update(lambda new: with_pilot_answers(new, pilot))
    except BaseException:
        abandon(store)
        raise
    return store


def abandon(store: StudyStore) -> None:
    """Close a study whose set-up failed, and delete it unless it holds answers."""
    if len(store.study.answers):
        store.close()
        return
    delete_unused(store.path, store.study, Study())
    with suppress(OSError):  # it may be missing, or hold the frames of a study of the same name
        media_folder(store.path).rmdir()
    store.delete()


def with_construct(study: Study, construct: Construct) -> Study:
    construct = replace(construct, name=_free_construct_name(study.constructs, construct.name))
    construct = replace(construct, added_at=next_moment(study.constructs))
    keys = {other.key for other in study.constructs}  # a renamed one keeps its first name as key
    while construct.key in keys or study.was_removed(Removed.CONSTRUCT, construct.key):
        construct = replace(construct, first_name=f"{construct.key} again")
    return check_design(replace(study, constructs=(*study.constructs, construct)))


def with_wording(study: Study, index: int, **words: str) -> Study:
    """Change a construct's name, low, high or instructions. Its answers and packs stay valid."""
    old, others = study.constructs[index], study.constructs[:index] + study.constructs[index + 1 :]
    words["name"] = _free_construct_name(others, words.get("name", old.name))
    check_instructions(words.get("instructions", ""))
    renamed = {"first_name": old.key} if words["name"] != old.name else {}
    return study.with_construct_changed(index, **words, **renamed)


def with_task(
    study: Study,
    index: int,
    task: str | None,
    n_attributes: int | None = None,
    dimensions: int | None = None,
) -> Study:
    """Change how a construct is asked about, or explored. None leaves a thing as it is."""
    old = study.constructs[index]
    new = replace(
        asked_by(old, task or task_name(old)),
        n_attributes=old.n_attributes if n_attributes is None else n_attributes,
        dimensions=old.dimensions if dimensions is None else dimensions,
    )
    if not 0 <= new.n_attributes <= MAX_ATTRIBUTES:
        raise InputError(
            f"Look for 1 to {MAX_ATTRIBUTES} attributes, or 0 for as many as suggested."
        )
    if new.dimensions not in (1, 2):
        raise InputError("An attribute has 1 dimension (a curve) or 2 (a map).")
    changes = {name: value for name, value in vars(new).items() if value != vars(old)[name]}
    return check_design(study.with_construct_changed(index, **changes)) if changes else study


def _free_construct_name(others: Sequence[Construct], name: str) -> str:
    name = checked_name(name, "construct")
    if name_key(name) in {name_key(other.name) for other in others}:
        raise InputError(f'The study already has a construct called "{name}".')
    return name


def unused_path(stem: Path, suffix: str) -> Path:
    """`stem` with `suffix`, or with a number between them if that is taken."""
    endings = itertools.chain([suffix], (f"-{count}{suffix}" for count in itertools.count(2)))
    paths = (stem.with_name(stem.name + ending) for ending in endings)
    return next(path for path in paths if not path.exists())


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError(f"The {what} needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"The {what}'s name is longer than {MAX_NAME_LENGTH} characters.")
    return name
