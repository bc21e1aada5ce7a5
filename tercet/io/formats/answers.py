"""Triplet answers as a file gives them, before its items are found in a study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Mask
from tercet.io.formats.table import MISSING, Column, Indices, Rows, column_key, to_number
from tercet.study import Choice, Reason

LeftOut = dict[str, Indices]  # why, and the rows' numbers


@dataclass(frozen=True, eq=False)
class ItemCells:
    """The columns that say which items were shown: by name, by number, or both ways."""

    shown: Sequence[Column]  # names or numbers, as the tool's user chose
    positions: Sequence[Column] = ()  # in the tool's own list, from 0
    counts_from: int | None = None  # where the format says how `shown` is numbered
    study_id: str = ""  # of the study that made the questions, where the file says
    frames: Sequence[Column] = ()  # the names that Tercet gave them, beside `shown`


@dataclass(frozen=True, eq=False)
class FileAnswers:
    items: ItemCells  # reference, left and right
    choice: NDArray[np.int8]
    sides_known: bool = True  # False: left is simply the nearer one
    annotators: Column | None = None
    times: Floats | float = np.nan
    response_s: Floats | float = np.nan
    reason: NDArray[np.int8] | Reason = Reason.IMPORTED
    answer_ids: Column | None = None  # the tool's own name for each answer
    rejected: Mask | bool = False
    construct: str = ""
    left_out: LeftOut = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class FileSorts:
    """Each column has an entry for every row of the file."""

    items: ItemCells
    sorts: Column  # any name, which need only differ from the same annotator's other sorts
    bins: Column  # any name
    annotators: Column | None
    response_s: Floats | float
    construct: str = ""
    # Sorts are told apart by what they say: "sort 7" of one file need not be that of the next.
    answer_ids: None = None
    times: float = np.nan


@dataclass(frozen=True)
class AnswerFormat:
    name: str
    required: tuple[str, ...]  # the columns that it is recognised by
    optional: tuple[str, ...]
    read: Callable[[Rows], FileAnswers | FileSorts]


def without_unanswered(rows: Rows, column: str) -> tuple[Rows, LeftOut]:
    blank = rows[column].where(lambda text: text.casefold() in MISSING)
    if not blank.any():
        return rows, {}
    return rows.take(~blank), {"not answered": rows.row_numbers[blank]}


def side_of(winner: Column, left: Column, right: Column) -> NDArray[np.int8]:
    """For tools that record the chosen item."""
    known: dict[object, int] = {}

    def codes(column: Column) -> Indices:
        # R and pandas write one column as 40 and the next as 40.0.
        values = (text if (number := to_number(text)) is None else number for text in column.texts)
        return np.array([known.setdefault(v, len(known)) for v in values], np.int32)[column.codes]

    won = codes(winner)
    chose_left = won == codes(left)
    winner.refuse(~chose_left & (won != codes(right)), "is neither the left nor the right item")
    return np.where(chose_left, Choice.LEFT, Choice.RIGHT).astype(np.int8)


def durations(column: Column | None) -> Floats | float:
    return np.nan if column is None else column.numbers(allow_missing=True)


def moments(column: Column | None) -> Floats | float:
    """Seconds since 1970. NaN for a date in a local form: 01/02/2024 could be either month."""
    if column is None:
        return np.nan
    return np.array([_moment(text) for text in column.texts], dtype=float)[column.codes]


def _moment(text: str) -> float:
    if (number := to_number(text)) is not None:
        # A spreadsheet counts days since 1900, and a browser milliseconds.
        readings = (number, round((number - 25_569) * 86_400, 3), number / 1000)
        return next((seconds for seconds in readings if 5e8 < seconds < 5e9), np.nan)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def reasons(sampler: Column | None) -> NDArray[np.int8] | Reason:
    """From the name of the algorithm that chose each question."""
    if sampler is None:
        return Reason.IMPORTED
    by_lot = sampler.where(
        lambda name: any(word in column_key(name) for word in ("random", "test", "roundrobin"))
    )
    unsaid = sampler.where(lambda name: not name or "validation" in column_key(name))
    return np.select([by_lot, unsaid], [Reason.RANDOM, Reason.IMPORTED], Reason.ACTIVE).astype(
        np.int8
    )
