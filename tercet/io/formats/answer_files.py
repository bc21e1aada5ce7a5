"""Read answers from any file that holds them, whichever tool wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.answers import AnswerFormat, FileAnswers, FileSorts
from tercet.io.formats.mturk import MTURK
from tercet.io.formats.next_ml import NEXT, OLDER_NEXT
from tercet.io.formats.plain import PLAIN
from tercet.io.formats.salmon import SALMON
from tercet.io.formats.sorts import SORTS
from tercet.io.formats.table import column_key, open_table, quoted
from tercet.progress import Progress, no_progress

FORMATS = (MTURK, SALMON, NEXT, OLDER_NEXT, PLAIN, SORTS)
_EXPECTED = (
    "reference, nearer and farther, with sort, item and bin, "
    "or with the columns of Mechanical Turk, Salmon or NEXT "
    "(for slider ratings, use File > Import slider ratings, or the fuse command)"
)


@dataclass(frozen=True, eq=False)
class AnswerFile:
    path: Path
    format: str
    n_rows: int
    answers: FileAnswers | FileSorts
    notes: list[str]


def read_answer_file(path: Path, progress: Progress = no_progress) -> AnswerFile:
    # A header that lacks one column is still a header, so that the error can name the column.
    with open_table(path, lambda keys: _nearest(keys)[0] is not None, _EXPECTED) as table:
        found, lacking = _nearest(table.keys)
        if found is None or lacking:
            raise InputError(f"{table.source} has no column {quoted(lacking[0])}.")
        rows = table.read([*found.required, *found.optional], progress)
    if not len(rows):
        raise InputError(f"{table.source} has a header, but no answers.")
    answers = found.read(rows)
    if np.ndim(answers.times) and (n_undated := int(np.isnan(answers.times).sum())):
        table.notes.append(
            f"Kept without their date, which is not written like 2024-01-31 10:00: {n_undated:,}."
        )
    return AnswerFile(path, found.name, len(rows), answers, table.notes)


def _nearest(keys: Sequence[str]) -> tuple[AnswerFormat | None, list[str]]:
    def lacking(candidate: AnswerFormat) -> list[str]:
        return [name for name in candidate.required if column_key(name) not in keys]

    best = min(FORMATS, key=lambda candidate: len(lacking(candidate)))
    return best if len(lacking(best)) <= 1 else None, lacking(best)
