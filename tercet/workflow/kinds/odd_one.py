"""Which of three is the odd one out? Tercet imports such answers, and does not ask for them."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.study import Choice, Kind, Study, Table, select, triplet_rows
from tercet.workflow.kinds.kind import QuestionKind

# One of three pairs beats the two others, which is a ranking with two unknown places.
_WEIGHT = 2 / 3


def as_triplets(answers: Table) -> Table:
    """Each odd one out as two triplets: either of the others is nearer to its like than to it."""
    is_odd = answers["kind"] == Kind.ODD
    rows = select(answers, np.repeat(np.arange(len(answers)), 1 + is_odd))
    odd, first = select(answers, is_odd), np.flatnonzero(rows["kind"] == Kind.ODD)[::2]
    for places, one, other in ((first, "left", "right"), (first + 1, "right", "left")):
        for column, source in (("reference", one), ("left", other), ("right", "reference")):
            rows[column][places] = odd[source]
        rows["kind"][places], rows["choice"][places] = Kind.TRIPLET, Choice.LEFT
    return rows


class OddOne(QuestionKind):
    code = Kind.ODD

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        rows = triplet_rows(as_triplets(answers))
        return rows, np.arange(len(rows)) // 2, np.full(len(rows), _WEIGHT)
