"""Bringing packs and plain copies of a study back together."""

from collections.abc import Collection, Sequence
from pathlib import Path

from tercet.errors import InputError
from tercet.io.formats.returned import is_returned
from tercet.io.study.file import SUFFIXES, read_study
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Study
from tercet.study.union import union
from tercet.workflow.lab.changes import changes_in_words, losses_in_words
from tercet.workflow.setup.people import with_codes, without_local_details
from tercet.workflow.sources.cache import copy_media, seen_from


class WouldLoseError(InputError):
    """Another copy's removals would delete answers here. Merge again with it in `agreed`."""

    def __init__(self, file: Path, losses: str) -> None:
        super().__init__(f"{file.name}: {losses}")
        self.file = file


def merge(
    store: StudyStore,
    others: Sequence[Path],
    progress: Progress = no_progress,
    agreed: Collection[Path] = (),
) -> list[str]:
    """Add all that the others hold, or nothing if one is refused. Says what each one changed."""
    files = [_study_in(other) for other in others]
    lines, with_new_videos = [], []

    def add_all(study: Study) -> Study:
        for step, (given, file) in enumerate(zip(others, files, strict=True)):
            progress(0.8 * step / len(files))
            theirs = read_study(file)
            if theirs.public_id != study.public_id:
                raise InputError(
                    f'{file} is the study "{theirs.name}", which is no copy or pack of '
                    f'"{study.name}". Nothing was merged.'
                )
            theirs = seen_from(store.path, file, theirs)
            # A pack holds no names or folders, and a merge must not bring any in.
            theirs = without_local_details(with_codes(theirs)) if study.packed_for else theirs
            before, study = study, union(study, theirs)
            if given not in agreed and (losses := losses_in_words(before, study)):
                raise WouldLoseError(given, losses)
            gain, *others_changed = changes_in_words(before, theirs, study)
            lines.extend([f"{given.name}: {gain}.", *(f"  {line}" for line in others_changed)])
            if _sizes(study).items() - _sizes(before).items():
                with_new_videos.append(file)
        return study

    store.update(add_all)
    for file in with_new_videos:
        copy_media(file, store.path, store.study, part_of(progress, 0.8, 1))
    return lines


def _study_in(path: Path) -> Path:
    """The study file at `path`, which may also be the folder of a pack."""
    if path.suffix.lower() not in SUFFIXES and is_returned(path):
        raise InputError(
            f"{path.name} is no study file. Import a browser's answers, and unzip a pack."
        )
    if not path.is_dir():
        return path
    found = [file for suffix in SUFFIXES for file in path.glob(f"[!.]*{suffix}")]
    if len(found) != 1:
        raise InputError(f"{path} holds {len(found)} study files. Name the one to merge.")
    return found[0]


def _sizes(study: Study) -> dict[str, int]:
    return {video.key: len(study.items_of(index)) for index, video in enumerate(study.videos)}
