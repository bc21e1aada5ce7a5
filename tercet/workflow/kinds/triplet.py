"""Is the reference more like A or B?"""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.study import Construct, Kind, Question, Response, Settings, Study, Table, triplet_rows
from tercet.workflow.kinds.kind import QuestionKind, choice_feedback, ends_clause, ends_hint

HOW_TO_CHOOSE = (
    "Press {key_left} for A, {key_right} for B, {key_cant_tell} if you can't tell, and "
    "{key_undo} to undo. Many are close calls: go by your first impression."
)


class Triplet(QuestionKind):
    code, once_for_all = Kind.TRIPLET, True

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        return "In {construct}, is the reference more like A or B?", ends_hint(construct)

    def instructions(self, construct: Construct, settings: Settings) -> tuple[str, ...]:
        return (
            "You will see a reference {thing} and two others, A and B. Choose the one that is "
            "more like the reference in {construct}"
            + ends_clause(construct)
            + ". Ignore everything else.",
            HOW_TO_CHOOSE,
        )

    def feedback(self, question: Question, response: Response) -> str:
        return choice_feedback(question, response, "is more like the reference")

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        return triplet_rows(answers), np.arange(len(answers)), np.ones(len(answers))

    def leads(self, values: Floats) -> Floats:
        return np.abs(values[:, 0] - values[:, 2]) - np.abs(values[:, 0] - values[:, 1])
