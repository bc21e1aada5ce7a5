"""Bringing packs and plain copies of a study back together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.study.file import SUFFIXES, read_study
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Reason, Study
from tercet.words import counted
from tercet.workflow.lab.union import union
from tercet.workflow.sources.cache import copy_media, seen_from


def merge(store: StudyStore, others: Sequence[Path], progress: Progress = no_progress) -> list[str]:
    """Add all that the others hold, or nothing if one is refused. Says what each one added."""
    files, lines, with_new_videos = [_study_in(other) for other in others], [], []

    def add_all(study: Study) -> Study:
        for step, (given, file) in enumerate(zip(others, files, strict=True)):
            progress(0.8 * step / len(files))
            theirs = read_study(file)
            if theirs.id != study.id:
                raise InputError(
                    f'{file} is the study "{theirs.name}", which is no copy or pack of '
                    f'"{study.name}". Nothing was merged.'
                )
            before, study = study, union(study, seen_from(store.path, file, theirs))
            lines.append(f"{given.name}: {_gain(before, study)}.")
            if study.n_items > before.n_items:
                with_new_videos.append(file)
        return study

    store.update(add_all)
    for file in with_new_videos:
        copy_media(file, store.path, part_of(progress, 0.8, 1))
    return lines


def _study_in(path: Path) -> Path:
    """A pack is a folder, and people hand back the folder."""
    if not path.is_dir():
        return path
    found = [file for suffix in SUFFIXES for file in path.glob(f"[!.]*{suffix}")]
    if len(found) != 1:
        raise InputError(f"{path} holds {len(found)} study files. Name the one to merge.")
    return found[0]


def _gain(before: Study, after: Study) -> str:
    answers = [np.sum(study.answers["reason"] != Reason.PRACTICE) for study in (before, after)]
    counts = {
        "new answer": int(answers[1] - answers[0]),
        "undone answer": len(after.retractions) - len(before.retractions),
        "new video": len(after.videos) - len(before.videos),
        "new construct": len(after.constructs) - len(before.constructs),
    }
    gains = (counted(count, noun) for noun, count in counts.items() if count)
    return ", ".join(gains) or "no new answers"
