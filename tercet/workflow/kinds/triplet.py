"""Is the reference more like A or B?"""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.study import Construct, Kind, Study, Table, triplet_rows
from tercet.workflow.kinds.kind import QuestionKind, ends_hint, ends_sentence
from tercet.workflow.texts import Sentences, Text


class Triplet(QuestionKind):
    code, reason, once_for_all = Kind.TRIPLET, Text.NEARER, True

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.TRIPLET, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        return (Text.TRIPLET_TASK, *ends_sentence(construct)), (Text.HOW_TO_CHOOSE,)

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        return triplet_rows(answers), np.arange(len(answers)), np.ones(len(answers))

    def leads(self, values: Floats) -> Floats:
        return np.abs(values[:, 0] - values[:, 2]) - np.abs(values[:, 0] - values[:, 1])
