"""A self-contained copy of a study, for one annotator on another computer."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import new_folder
from tercet.io.study.file import SUFFIX, write_study
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MIN_ITEMS, NONE, Study
from tercet.study.removing import only_videos
from tercet.workflow.kinds.picker import N_SHARDS
from tercet.workflow.lab.rounds import with_desktop_pack
from tercet.workflow.setup.create import checked_name, unused_path
from tercet.workflow.setup.people import with_codes, without_local_details
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.sources.cache import copy_media
from tercet.workflow.sources.preparing import prepare
from tercet.workflow.sources.table import has_pictures
from tercet.workflow.texts import Text

NOTE = "README.txt"
_LONGEST_NAME = 24


def pack_folder(study_path: Path, annotator: str, parent: Path | None = None) -> Path:
    """A name that every file system takes, and that no earlier pack has.

    It is short, since each picture's path holds it twice and Windows allows 260 characters.
    """
    person = re.sub(r"[^\w-]+", "-", annotator).strip("-")[:14]
    study = study_path.stem[: _LONGEST_NAME - len(person) - 1]
    return unused_path((parent or study_path.parent) / f"{study}-{person}", "")


def make_pack(
    store: StudyStore,
    annotator: str,
    folder: Path,
    progress: Progress = no_progress,
    videos: Collection[int] = (),
) -> Path:
    """Write the pack as a new folder, whole or not at all. Returns its study file.

    It holds only `videos`, if any are given.
    """
    name = checked_name(annotator, "annotator")
    if store.study.packed_for:
        raise InputError(f"{store.path.name} is itself a pack. Make packs from the main study.")
    if not has_pictures(store.study):
        raise InputError("The study has items with no pictures, so nobody can annotate a pack.")
    if folder.exists():
        raise InputError(f"{folder} already exists, and may hold answers. Choose another folder.")
    prepare(store, part_of(progress, 0, 0.3))

    def held(study: Study) -> Study:
        chosen = [at in videos for at in range(len(study.videos))]
        return only_videos(study, chosen) if videos else study

    if held(store.study).n_items < MIN_ITEMS:
        raise InputError(f"A pack needs at least {MIN_ITEMS} items. Choose more videos.")
    file_name = f"{folder.name}{SUFFIX}"
    with new_folder(folder) as draft:
        copying = part_of(progress, 0.3, 1)
        copy_media(store.path, draft / file_name, held(store.study), copying, only_asked=True)
        study = held(store.update(lambda study: _with_shard(study, name)))
        # The answers so far go along, to choose good questions.
        write_study(draft / file_name, without_local_details(with_codes(study, name)))
        words = Wording(study, 0)(Text.HOW_TO_OPEN, Text.SEND_BACK, between="\n\n", file=file_name)
        (draft / NOTE).write_text(words + "\n", "utf-8")
    store.update(lambda study: with_desktop_pack(study, name, folder.name))
    return folder / file_name


def _with_shard(study: Study, name: str) -> Study:
    """Reserve a shard of all questions for this person. The last one stays with the main study."""
    study, (person,) = study.with_annotators([name])
    if study.annotators[person].shard != NONE:
        return study
    holders = Counter(other.shard for other in study.annotators)
    least_used = min(range(N_SHARDS - 1), key=holders.__getitem__)
    return study.with_annotator_changed(person, shard=least_used)
