"""Bring other tools' answers into a study: all of them, or on any error none."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.answer_files import AnswerFile, read_answer_file
from tercet.io.formats.answers import FileAnswers, FileSorts, LeftOut
from tercet.io.formats.table import Column, Indices
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import (
    MAX_ANSWERS,
    MAX_NAME_LENGTH,
    NONE,
    UNNAMED,
    Choice,
    Import,
    Kind,
    Removed,
    Study,
    Table,
    blank_answers,
    name_key,
    select,
)
from tercet.study.codes import public_id
from tercet.study.removing import readmitting
from tercet.words import counted, listed
from tercet.workflow.exchange.answer_identity import identify, text_keys
from tercet.workflow.exchange.numbering import Numbering, PlacedItems, place_items
from tercet.workflow.exchange.sort_import import new_sorts
from tercet.workflow.setup.create import checked_name

REPEATS = ("auto", "keep", "skip")
MAX_ANNOTATORS = 100_000
_NOT_SAMPLED = "a frame that the study does not have"


@dataclass(frozen=True)
class ImportOptions:
    construct: str | None = None
    numbering: Numbering = field(default_factory=Numbering)
    annotator: str | None = None  # for answers that name none
    # For rows with no id or time that say what an answer in the study says.
    repeats: str = "auto"

    def __post_init__(self) -> None:
        if self.repeats not in REPEATS:
            raise InputError(f"Repeats must be one of {', '.join(REPEATS)}.")


@dataclass(frozen=True)
class FileReport:
    """What was read from one file, and what was left out."""

    path: Path
    format: str
    n_rows: int
    n_added: int
    n_annotators: int
    left_out: LeftOut = field(repr=False)
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        added = counted(self.n_added, "new answer")
        if self.n_added:
            added += f" from {counted(self.n_annotators, 'annotator')}"
        lines = [f"{self.path.name} ({self.format}): {counted(self.n_rows, 'row')}, {added}."]
        for why, rows in self.left_out.items():
            some = (
                f"{'rows' if len(rows) > 1 else 'row'} {listed(rows[:5].astype(str).tolist(), 4)}"
            )
            lines.append(f"Left out {len(rows):,}: {why} ({some}).")
        return [*lines, *self.notes]


_DEFAULTS = ImportOptions()


def import_answers(
    store: StudyStore,
    paths: Sequence[Path],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> list[FileReport]:
    files = read_files(paths, part_of(progress, 0, 0.7))
    return add_files(store, files, options, part_of(progress, 0.7, 1))


def add_files(
    store: StudyStore,
    files: Sequence[AnswerFile],
    options: ImportOptions,
    progress: Progress = no_progress,
) -> list[FileReport]:
    reports: list[FileReport] = []

    def change(study: Study) -> Study:
        changed, reports[:] = with_files(study, files, options, progress)
        return changed

    store.update(change)
    return reports


def read_files(paths: Sequence[Path], progress: Progress = no_progress) -> list[AnswerFile]:
    files: list[AnswerFile] = []
    for step, path in enumerate(paths):
        files.append(read_answer_file(path, step_of(progress, step, len(paths))))
        if sum(file.n_rows for file in files) > MAX_ANSWERS:
            raise InputError(f"The files have more answers than a study holds: {MAX_ANSWERS:,}.")
    return files


def with_files(
    study: Study,
    files: Sequence[AnswerFile],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> tuple[Study, list[FileReport]]:
    """The study as it would be after the import. Nothing is saved, so this is also the preview."""
    cells = [(file.path, file.answers.items) for file in files]
    changed, places = place_items(study, cells, options.numbering)
    took_order = any(v.ordered for v in study.videos) and not any(v.ordered for v in changed.videos)
    reports = []
    for step, (file, placed) in enumerate(zip(files, places, strict=True)):
        progress((step + 0.2) / len(files))
        n_before = len(changed.answers)
        changed, report = _with_file(changed, file, placed, options)
        changed = _with_import(changed, file.path, n_before, took_order)
        reports.append(report)
    progress(1.0)
    same = len(changed.answers) == len(study.answers) and changed.retractions is study.retractions
    return study if same else changed, reports


def _with_import(study: Study, path: Path, first: int, took_order: bool) -> Study:
    """Mark the answers from `first` on as this file's, so that the import can be taken back."""
    ids = study.answers["id"][first:]
    if not len(ids):
        return study
    batch = int(np.bitwise_xor.reduce(ids)) % (2**31 - 1) + 1
    study.answers["batch"][first:] = batch  # the table is new, and nobody else has it yet
    at = max([time.time(), *(each.added_at + 0.001 for each in study.imports)])
    study = replace(study, imports=(*study.imports, Import(at, path.name, batch, took_order)))
    return readmitting(study, Removed.ANSWER, ids)


def _with_file(
    study: Study, file: AnswerFile, placed: PlacedItems, options: ImportOptions
) -> tuple[Study, FileReport]:
    given, row_numbers = (
        file.answers,
        (file.answers.items.shown or file.answers.items.positions)[0].row_numbers,
    )
    construct = study.construct_index(options.construct or construct_in(study, given))
    trial, people = _with_people(study, given.annotators, len(row_numbers), options.annotator)
    missing = np.any(np.equal(placed.items, NONE), axis=0)
    if len(missing) and missing.all():
        raise InputError(
            f"Every row of {file.path.name} has a frame that the study lacks. Make the study with "
            "the same videos, --start and --rate."
        )
    absent = {_NOT_SAMPLED: row_numbers[missing]} if missing.any() else {}
    if isinstance(given, FileSorts):
        added, members, left_out = new_sorts(
            trial, given, placed.items[0], construct, people, options.repeats
        )
        study, n_people = _with_annotators_of(study, trial, added)
        said = tuple(filter(None, [placed.how, *file.notes]))
        report = FileReport(
            file.path, file.format, file.n_rows, len(added), n_people, absent | left_out, said
        )
        return study.with_answers(added, members), report
    answers = _answer_rows(given, placed.items, construct, people)
    tool_ids = np.zeros(len(answers), np.uint64)
    if given.answer_ids is not None:
        tool_ids = text_keys(given.answer_ids.texts)[given.answer_ids.codes]

    reference, left, right = placed.items
    twice = ~missing & ((reference == left) | (reference == right) | (left == right))
    usable = ~missing & ~twice
    new = np.zeros(len(answers), bool)
    answers["id"][usable], new[usable], n_alike = identify(
        trial, select(answers, usable), tool_ids[usable], options.repeats
    )
    rejected = np.broadcast_to(given.rejected, len(answers))
    reasons = {
        "rejected": rejected,
        "the same item twice in one question": twice & ~rejected,
        "already in the study": usable & ~new & ~rejected,
    }
    left_out = (
        given.left_out
        | absent
        | {why: row_numbers[mask] for why, mask in reasons.items() if mask.any()}
    )

    added = select(answers, new & ~rejected)
    study, n_people = _with_annotators_of(study, trial, added)
    study, withdrawn = study.with_answers(added), answers["id"][rejected]
    if len(withdrawn) and len(withdrawn := np.intersect1d(withdrawn, study.standing["id"])):
        study = study.with_retraction(withdrawn)

    n_undecided = int((added["choice"] == Choice.CANT_TELL).sum())
    notes = [placed.how, *file.notes]
    if n_undecided:
        notes.append(f'"Can\'t tell", kept but not used for the label: {n_undecided:,}.')
    if n_alike:
        notes.append(f"Like earlier answers, but kept as given again: {n_alike:,}.")
    if len(withdrawn):
        notes.append(f"Withdrawn, because rejected since an earlier import: {len(withdrawn):,}.")
    report = FileReport(
        file.path,
        file.format,
        file.n_rows,
        len(added),
        n_people,
        left_out,
        tuple(filter(None, notes)),
    )
    return study, report


def _with_annotators_of(study: Study, trial: Study, added: Table) -> tuple[Study, int]:
    """Renumbers `added` in place: people whose every answer was left out do not join the study."""
    present, codes = np.unique(added["annotator"], return_inverse=True)
    study, positions = study.with_annotators(trial.annotators[person].name for person in present)
    added["annotator"] = np.array(positions, np.int32)[codes]
    return study, len(present)


def construct_in(study: Study, given: FileAnswers | FileSorts) -> str | None:
    """A batch names its construct, which means something only in the study that made it."""
    if not given.construct or public_id(given.items.study_id) != study.family:
        return None
    # It may have been renamed since.
    keys = {each.key: each.name for each in study.constructs}
    keys |= {name_key(each.name): each.name for each in study.constructs}
    return keys.get(name_key(given.construct), given.construct)


def _with_people(
    study: Study, names: Column | None, n_rows: int, default: str | None
) -> tuple[Study, Indices]:
    """The study with everyone in the file, and each row's annotator."""
    unnamed = checked_name(default, "annotator") if default else UNNAMED
    if names is None:
        study, positions = study.with_annotators([unnamed])
        return study, np.full(n_rows, positions[0], np.int32)
    if len(names.texts) > MAX_ANNOTATORS:
        raise InputError(f"{names.source} has more than {MAX_ANNOTATORS:,} annotators.")
    names.refuse(names.where(lambda name: len(name) > MAX_NAME_LENGTH), "is too long for a name")
    study, positions = study.with_annotators(name or unnamed for name in names.texts)
    return study, np.array(positions, np.int32)[names.codes]


def _answer_rows(
    given: FileAnswers, items: list[Indices], construct: int, people: Indices
) -> Table:
    rows = blank_answers(len(people))
    rows["reference"], rows["left"], rows["right"] = items
    rows["construct"], rows["annotator"], rows["kind"] = construct, people, Kind.TRIPLET
    rows["choice"], rows["sides_known"], rows["reason"] = (
        given.choice,
        given.sides_known,
        given.reason,
    )
    rows["time"], rows["response_s"] = given.times, given.response_s
    return rows
