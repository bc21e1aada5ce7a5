"""Put these in order. A member's bin is its place, from 0 for the most."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import filled_up
from tercet.engine.answers.rankings import implied_pairs
from tercet.study import Kind, Study, Table
from tercet.workflow.kinds.kind import Picker, QuestionKind


class Ranking(QuestionKind):
    code, picker, noun = Kind.RANKING, Picker, "ranking"

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        members, sizes = study.members_of(answers)
        rows, source, weights = implied_pairs(
            sizes, members["item"].astype(np.int64), members["bin"]
        )
        return filled_up(rows), source, weights
