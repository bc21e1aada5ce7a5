"""Bringing packs, plain copies and browsers' answers back into a study."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tercet.errors import InputError
from tercet.io.formats.returned import ReturnedFile, is_returned, read_returned
from tercet.io.study.file import SUFFIXES, looks_like_a_study, public_id_of, read_saved
from tercet.io.study.recovery import recovered
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Study
from tercet.study.union import union
from tercet.words import counted
from tercet.workflow.exchange.importing import FileReport, with_files
from tercet.workflow.lab.changes import changes_in_words, losses_in_words
from tercet.workflow.setup.people import with_codes, without_local_details
from tercet.workflow.sources.cache import copy_media, seen_from

_MOST_LISTED = 6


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
    returned = [_from_browser(path) for path in others if _is_from_browser(path)]
    copies = {path: _study_in(path) for path in others if not _is_from_browser(path)}
    lines, with_new_videos = [], []

    def add_all(study: Study) -> Study:
        for step, (given, file) in enumerate(copies.items()):
            progress(0.8 * step / len(others))
            found = recovered(read_saved(file))
            theirs = found.study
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
            details = (f"  {line}" for line in (*others_changed, *found.notes))
            lines.extend([f"{given.name}: {gain}.", *details])
            if _sizes(study).items() - _sizes(before).items():
                with_new_videos.append(file)
        # These come last, since a copy may bring the video or the construct that they are about.
        importing = part_of(progress, 0.8 * len(copies) / len(others), 0.8)
        study, reports = with_files(study, returned, progress=importing)
        lines.extend(_returns_in_words(reports))
        return study

    store.update(add_all)
    for file in with_new_videos:
        copy_media(file, store.path, store.study, part_of(progress, 0.8, 1))
    return lines


def is_copy_of(store: StudyStore, path: Path) -> bool:
    """Whether `path` is another copy or a pack of the open study, or the folder of one."""
    files = _studies_in(path) if path.is_dir() else [path]
    if len(files) != 1 or files[0].resolve() == store.path:
        return False
    return looks_like_a_study(files[0]) and public_id_of(files[0]) == store.study.public_id


def _is_from_browser(path: Path) -> bool:
    return not looks_like_a_study(path) and is_returned(path)


def _from_browser(path: Path) -> ReturnedFile:
    try:
        return read_returned(path)
    except InputError as error:
        advice = " If it is a pack, unzip it first." if path.suffix.lower() == ".zip" else ""
        raise InputError(f"{error}{advice}") from error


def _returns_in_words(reports: Sequence[FileReport]) -> Iterator[str]:
    """A crowd sends many files, so beyond a few only what was left out is said of each."""
    if len(reports) <= _MOST_LISTED:
        for first, *details in map(FileReport.lines, reports):
            yield from (first, *(f"  {line}" for line in details))
        return
    added = counted(sum(report.n_added for report in reports), "new answer")
    yield f"{len(reports):,} files from browsers: {added}."
    for report in reports:
        yield from (f"  {report.path.name}: {each}" for each in report.notes if "Left out" in each)


def _study_in(path: Path) -> Path:
    """The study file at `path`, which may also be the folder of a pack."""
    if path.is_file() and not looks_like_a_study(path):
        raise InputError(
            f"{path.name} is no pack, copy or browser's file. Import a table of answers instead."
        )
    found = _studies_in(path) if path.is_dir() else [path]
    if len(found) != 1:
        raise InputError(f"{path} holds {len(found)} study files. Name the one to merge.")
    return found[0]


def _studies_in(folder: Path) -> list[Path]:
    return [file for suffix in SUFFIXES for file in folder.glob(f"[!.]*{suffix}")]


def _sizes(study: Study) -> dict[str, int]:
    return {video.key: len(study.items_of(index)) for index, video in enumerate(study.videos)}
