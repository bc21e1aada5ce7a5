"""The long tables of a study: their columns, the codes in them, and quick ways to handle rows."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

NONE = -1  # in an integer column: no item, no annotator, no expected answer
type Table = NDArray[np.void]
CHANNELS = ("both", "picture", "sound")  # of a clip, in the order of their codes


class Kind(IntEnum):
    TRIPLET = 0  # is the reference more like left or right?
    PAIR = 1  # which of left and right shows more of the construct?
    SORT = 2  # put these items into bins
    RANKING = 3  # put these in order; of best-worst answers, only the ends are known
    ODD = 4  # the reference is the odd one out, and left and right are alike

    @property
    def exported_name(self) -> str:
        """In the `kind` column of exports, where a pair has always been "more"."""
        return "more" if self is Kind.PAIR else self.name.lower()


WITH_MEMBERS = (Kind.SORT, Kind.RANKING)  # their items are in `members`
WITH_REFERENCE = (Kind.TRIPLET, Kind.ODD)


class Reason(IntEnum):
    """Why a question was asked."""

    RANDOM = 0
    ACTIVE = 1
    DIRECTION = 2
    SENTINEL = 3
    REPEAT = 4
    SHARED = 5
    PRACTICE = 6
    IMPORTED = 7  # by another tool, which did not say why


class Choice(IntEnum):
    LEFT = 0
    RIGHT = 1
    CANT_TELL = 2


class Removed(IntEnum):
    ANSWER = 0
    VIDEO = 1
    CONSTRUCT = 2
    ANNOTATOR = 3


ITEM = np.dtype(
    [
        ("video", "<i4"),
        ("time_s", "<f8"),
        ("start_s", "<f8"),
        ("end_s", "<f8"),
        ("source_time_s", "<f8"),
        ("content", "<i8"),
    ]
)
ANSWER = np.dtype(
    [
        ("id", "<i8"),
        ("time", "<f8"),
        ("construct", "<i4"),
        ("annotator", "<i4"),
        ("reference", "<i4"),
        ("left", "<i4"),
        ("right", "<i4"),
        ("response_s", "<f4"),
        ("clip_s", "<f4"),
        ("batch", "<i4"),
        ("kind", "i1"),
        ("reason", "i1"),
        ("choice", "i1"),
        ("expected", "i1"),
        ("sides_known", "i1"),
        ("channels", "i1"),
    ]
)
MEMBER = np.dtype(
    [("answer", "<i8"), ("position", "<i2"), ("item", "<i4"), ("bin", "i1"), ("expected", "i1")]
)
RETRACTION = np.dtype([("answer", "<i8"), ("time", "<f8")])
ADOPTION = np.dtype([("answer", "<i8"), ("construct", "<i4")])
MARK = np.dtype([("answer", "<i8"), ("item", "<i4")])
# In these, a row holds while its turn is odd. A merge keeps the higher turn.
SKIP = np.dtype([("item", "<i4"), ("turn", "<i4")])
EXAMPLE = np.dtype([("construct", "<i4"), ("item", "<i4"), ("value", "<f8"), ("turn", "<i4")])
EXCLUSION = np.dtype([("annotator", "<i4"), ("construct", "<i4"), ("turn", "<i4")])
REMOVAL = np.dtype([("what", "i1"), ("key", "<i8"), ("turn", "<i4"), ("erased", "i1")])


def _opaque(rows: Table) -> Table:
    # numpy copies named fields one at a time, several times slower than whole rows.
    return rows.view(np.dtype((np.void, rows.dtype.itemsize)))


def joined(*tables: Table) -> Table:
    return np.concatenate([_opaque(table) for table in tables]).view(tables[0].dtype)


def select(rows: Table, which: NDArray[Any]) -> Table:
    """`rows[which]`, but quick."""
    return _opaque(rows)[which].view(rows.dtype)


def distinct(rows: Table, identity: Sequence[str], *ranks: NDArray[Any]) -> Table:
    """A row for each identity, in their order: the one that comes first by `ranks`."""
    rows = select(rows, np.lexsort([*(rows[column] for column in identity), *ranks][::-1]))
    first = np.zeros(len(rows), dtype=bool)
    first[:1] = True
    for column in identity:
        first[1:] |= rows[column][1:] != rows[column][:-1]
    return select(rows, first)


def blank_answers(count: int) -> Table:
    """Rows with new ids and nothing else known, for the caller to fill in."""
    rows = np.zeros(count, ANSWER)
    rows["id"] = np.random.default_rng().integers(2**63, size=count)
    for column in ("annotator", "reference", "left", "right", "choice", "expected"):
        rows[column] = NONE
    rows["time"] = rows["response_s"] = rows["clip_s"] = np.nan
    return rows


def shown_rows(answers: Table) -> NDArray[np.int64]:
    """Reference, left and right of each answer."""
    return np.column_stack([answers["reference"], answers["left"], answers["right"]]).astype(int)


def triplet_rows(answers: Table) -> NDArray[np.int64]:
    """Reference, nearer and farther of triplet answers that chose a side."""
    chose_left = answers["choice"] == Choice.LEFT
    nearer = np.where(chose_left, answers["left"], answers["right"])
    farther = np.where(chose_left, answers["right"], answers["left"])
    return np.column_stack([answers["reference"], nearer, farther]).astype(np.int64)
