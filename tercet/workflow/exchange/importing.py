"""Bring other tools' answers into a study: all of them, or on any error none."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import numpy as np

from tercet.arrays import Ints
from tercet.errors import InputError
from tercet.io.formats.answer_files import AnswerFile, read_answer_file
from tercet.io.formats.answer_rows import FileAnswers, LeftOut
from tercet.io.formats.columns import Column, Indices, rows_in_words
from tercet.io.formats.returned import ReturnedFile, is_returned, read_returned
from tercet.io.formats.roles import Roles
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import (
    MAX_ANSWERS,
    MEMBER,
    NONE,
    UNNAMED,
    Choice,
    Import,
    Reason,
    Removed,
    Study,
    Table,
    blank_answers,
    joined,
    name_key,
    select,
)
from tercet.study.codes import code_for, public_id
from tercet.study.removing import readmitting
from tercet.words import counted
from tercet.workflow.browser.returns import with_returned
from tercet.workflow.exchange.answer_identity import identify, text_keys
from tercet.workflow.exchange.numbering import Numbering, PlacedItems, place_items
from tercet.workflow.exchange.sort_import import members_in
from tercet.workflow.kinds.sets import SetKind
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.setup.create import checked_name
from tercet.workflow.setup.removal import import_name

REPEATS = ("auto", "keep", "skip")
MAX_ANNOTATORS = 100_000


@dataclass(frozen=True)
class ImportOptions:
    construct: str | None = None
    numbering: Numbering = field(default_factory=Numbering)
    annotator: str | None = None  # for answers that name none
    # For rows with no id or time that say what an answer in the study says.
    repeats: str = "auto"
    columns: Sequence[Roles] = ()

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
            lines.append(f"Left out {len(rows):,}: {why} ({rows_in_words(rows)}).")
        return [*lines, *self.notes]


_DEFAULTS = ImportOptions()


def import_answers(
    store: StudyStore,
    paths: Sequence[Path],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> list[FileReport]:
    files = read_any(paths, part_of(progress, 0, 0.7), options.columns)
    return add_files(store, files, options, part_of(progress, 0.7, 1))


def add_files(
    store: StudyStore,
    files: Sequence[AnswerFile | ReturnedFile],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> list[FileReport]:
    reports: list[FileReport] = []

    def change(study: Study) -> Study:
        changed, reports[:] = with_files(study, files, options, progress)
        return changed

    store.update(change)
    return reports


def read_any(
    paths: Sequence[Path], progress: Progress = no_progress, columns: Sequence[Roles] = ()
) -> list[AnswerFile | ReturnedFile]:
    """Tables, and what has come back from browser packs."""
    returned = [read_returned(path) for path in paths if is_returned(path)]
    tables = [path for path in paths if not is_returned(path)]
    return [*read_files(tables, progress, columns), *returned]


def read_files(
    paths: Sequence[Path], progress: Progress = no_progress, columns: Sequence[Roles] = ()
) -> list[AnswerFile]:
    """With several sets of `columns`, each row of a file holds as many answers."""
    files: list[AnswerFile] = []
    readings = list(product(paths, columns or [{}]))
    for step, (path, roles) in enumerate(readings):
        files.append(read_answer_file(path, roles, step_of(progress, step, len(readings))))
        if sum(file.n_rows for file in files) > MAX_ANSWERS:
            raise InputError(f"The files have more answers than a study holds: {MAX_ANSWERS:,}.")
    return files


def with_files(
    study: Study,
    files: Sequence[AnswerFile | ReturnedFile],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> tuple[Study, list[FileReport]]:
    """The study as it would be after the import. Nothing is saved, so this is also the preview."""
    tables, reports = [file for file in files if isinstance(file, AnswerFile)], list[FileReport]()
    if tables:
        study, reports = _with_tables(study, tables, options, progress)
    for step, file in enumerate(files):
        if isinstance(file, ReturnedFile):
            progress(step / len(files))
            first, (study, notes) = len(study.answers), with_returned(study, file)
            study = replace(_with_import(study, file.path, first, False))  # forgets `standing`
            added = study.not_retracted(study.answers[first:])
            added = select(added, added["reason"] != Reason.PRACTICE)
            counts = len(file.events), len(added), len(np.unique(added["annotator"]))
            reports.append(FileReport(file.path, "browser pack", *counts, {}, tuple(notes)))
    return study, reports


def _with_tables(
    study: Study, files: Sequence[AnswerFile], options: ImportOptions, progress: Progress
) -> tuple[Study, list[FileReport]]:
    cells = [(file.path, file.answers.items) for file in files]
    changed, places = place_items(study, cells, options.numbering)
    took_order = any(v.ordered for v in study.videos) and not any(v.ordered for v in changed.videos)
    reports, n_sets = [], max(len(options.columns), 1)
    for first in range(0, len(files), n_sets):
        n_before = len(changed.answers)
        for step in range(first, first + n_sets):
            progress((step + 0.2) / len(files))
            changed, report = _with_file(changed, files[step], places[step], options)
            reports.append(report)
        changed = _with_import(changed, files[first].path, n_before, took_order)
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
    study = replace(
        study, imports=(*study.imports, Import(at, import_name(path), batch, took_order))
    )
    return readmitting(study, Removed.ANSWER, ids)


def _with_file(
    study: Study, file: AnswerFile, placed: PlacedItems, options: ImportOptions
) -> tuple[Study, FileReport]:
    given, items = file.answers, np.array(placed.items)
    construct = study.construct_index(options.construct or construct_in(study, given))
    trial, people = _with_people(study, given.annotators, items.shape[1], options.annotator)
    missing = (items == NONE).any(axis=0)
    if len(missing) and missing.all():
        raise InputError(
            f"Every row of {file.path.name} has a frame that the study lacks. Make the study with "
            "the same videos, --start and --rate."
        )
    members, answer_of = np.empty(0, MEMBER), np.arange(len(people))
    if isinstance(kind := KINDS[given.kind], SetKind):
        members, firsts, n_before = members_in(kind, given, items[0], people)
        answer_of, members = members["answer"].copy(), select(members, ~missing)
        twice = np.bincount(answer_of, n_before) > 0
        lacking = np.bincount(answer_of, ~missing) < kind.least_items
    else:
        firsts, lacking = answer_of, missing
        twice = ~missing & (np.diff(np.sort(items, axis=0), axis=0) == 0).any(axis=0)
    answers = _answer_rows(given, items, firsts, construct, people)
    tool_ids = np.zeros(len(answers), np.uint64)
    if given.answer_ids is not None:
        tool_ids = text_keys(given.answer_ids.texts)[given.answer_ids.codes[firsts]]

    usable, new, owner = ~lacking & ~twice, np.zeros(len(answers), bool), members["answer"].copy()
    members["answer"] = answers["id"][owner]
    trial = replace(trial, members=joined(trial.members, members))
    answers["id"][usable], new[usable] = identify(
        trial, select(answers, usable), tool_ids[usable], options.repeats, file.path.name
    )
    members["answer"], rejected = answers["id"][owner], given.rejected[firsts]
    faulty = np.isin(given.row_numbers, np.concatenate([[], *placed.left_out.values()]))
    reasons = {
        "a frame that the study does not have": missing & ~faulty,
        "rejected": rejected[answer_of] & ~missing,
        "the same item twice in one question": (twice & ~rejected)[answer_of] & ~missing,
        "too few items for one answer": (lacking & ~twice & ~rejected)[answer_of] & ~missing,
        "already in the study": (usable & ~new & ~rejected)[answer_of] & ~missing,
    }
    left_out = {
        why: np.unique(given.row_numbers[rows]) for why, rows in reasons.items() if rows.any()
    }

    added, n_known = select(answers, new & ~rejected), len(study.annotators)
    study, n_people = _with_annotators_of(study, trial, added)
    study = study.with_answers(added, select(members, (new & ~rejected)[owner]))
    notes = [placed.how, *file.notes, *_namesakes(study, n_known)]
    withdrawn = answers["id"][rejected]
    if n_undecided := int((added["choice"] == Choice.CANT_TELL).sum()):
        notes.append(f'"Can\'t tell", kept but not used for the label: {n_undecided:,}.')
    if len(withdrawn) and len(withdrawn := np.intersect1d(withdrawn, study.standing["id"])):
        study = study.with_retraction(withdrawn)
        notes.append(f"Withdrawn, because rejected since an earlier import: {len(withdrawn):,}.")
    left_out = given.left_out | placed.left_out | left_out
    said = tuple(filter(None, notes))
    return study, FileReport(
        file.path, file.format, file.n_rows, len(added), n_people, left_out, said
    )


def _namesakes(study: Study, n_known: int) -> list[str]:
    """A file goes on using the name that someone had before the lead changed it."""
    names = {person.code: person.name for person in study.annotators[:n_known]}
    names |= {join.code: names[join.into] for join in study.joins if join.into in names}
    new = ((p.name, code_for(study.id, name_key(p.name))) for p in study.annotators[n_known:])
    return [
        f'"{name}" is a new annotator. If this is "{names[code]}", who had that name, join the two.'
        for name, code in new
        if code in names
    ]


def _with_annotators_of(study: Study, trial: Study, added: Table) -> tuple[Study, int]:
    """Renumbers `added` in place: people whose every answer was left out do not join the study."""
    present, codes = np.unique(added["annotator"], return_inverse=True)
    study, positions = study.with_annotators(trial.annotators[person].name for person in present)
    added["annotator"] = np.array(positions, np.int32)[codes]
    return study, len(present)


def construct_in(study: Study, given: FileAnswers) -> str | None:
    """A batch names its construct, which means something only in the study that made it."""
    if not given.construct or public_id(given.items.study_id) != study.public_id:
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
    study, positions = study.with_annotators(name or unnamed for name in names.texts)
    return study, np.array(positions, np.int32)[names.codes]


def _answer_rows(
    given: FileAnswers, items: Indices, firsts: Ints, construct: int, people: Indices
) -> Table:
    rows = blank_answers(len(firsts))
    if given.groups is None:
        for column, cells in zip(("right", "left", "reference"), items[::-1], strict=False):
            rows[column] = cells
    rows["construct"], rows["annotator"], rows["kind"] = construct, people[firsts], given.kind
    rows["choice"], rows["reason"] = given.choice[firsts], given.reason[firsts]
    rows["time"], rows["response_s"] = given.times[firsts], given.response_s[firsts]
    rows["sides_known"] = given.sides_known
    return rows
