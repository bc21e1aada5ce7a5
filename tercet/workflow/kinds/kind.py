"""What every kind of question offers. Its texts are templates for `sitting.wording`."""

from collections import deque
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import Allowed
from tercet.errors import InputError
from tercet.study import (
    NONE,
    Choice,
    Construct,
    Kind,
    Question,
    Reason,
    Response,
    Settings,
    Study,
    Table,
)
from tercet.workflow.label import Label

ENDS = ("Low: {low}", "High: {high}")
FIRST_IMPRESSION = "That is all there is to it: go by your first impression."


@dataclass(frozen=True, eq=False)
class Turn:
    """All that the next question may depend on."""

    study: Study
    mine: Table  # this person's answers, or in practice their practice answers
    total: int = 0  # everyone's answers
    label: Label | None = None
    maps: Floats | None = None  # (attributes, items, dimensions): the label, or what was discovered
    trusted: bool = False  # whether sentinels may rest on the maps


class Picker:
    """Draws one kind of question for one person. Quick, and free of compiled code."""

    def __init__(self, study: Study, construct: int, rng: np.random.Generator) -> None:
        self.construct, self.rng = construct, rng
        self.prepared: deque[Question] = deque()  # by the engine
        self.allowed: Allowed | None = None  # which questions the engine may prepare, if any

    def next(self, turn: Turn) -> Question | None:
        """None where there is nothing to ask."""
        raise NotImplementedError

    def known(self, turn: Turn, reason: Reason) -> Question | None:
        """A question whose right answer is known, if there is one."""
        return None

    def random(self, study: Study, reason: Reason) -> Question | None:
        raise NotImplementedError


class QuestionKind:
    """As it stands, a question that is answered by choosing A or B."""

    code: ClassVar[Kind]
    picker: ClassVar[type[Picker]]
    noun: ClassVar[str] = "answer"
    length: ClassVar[int] = 1  # towards a break, in quick answers
    most_practice: ClassVar[int] = 50

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        """The question, and a hint under it."""
        raise NotImplementedError

    def instructions(self, construct: Construct, settings: Settings) -> tuple[str, ...]:
        return ()

    def feedback(self, question: Question, response: Response) -> str:
        """After a practice answer."""
        raise NotImplementedError

    def seconds(self, settings: Settings) -> float:
        """The pace to expect before anyone has answered."""
        return 3.0 + 3 * settings.clip_s

    def worth(self, settings: Settings) -> float:
        """In triplets, for a plan."""
        return 1.0

    def store(self, row: Table, question: Question, response: Response) -> Table | None:
        """Fill in an answer's row. Returns its rows for `sort_members`, if it has any."""
        if response not in tuple(Choice):
            raise InputError("This question is answered by a side.")
        row["reference"], row["left"], row["right"] = (NONE, *question.items)[-3:]
        row["choice"] = response
        row["expected"] = NONE if question.expected is None else question.expected
        return None

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        """Rows for the kind's likelihood term, the answer that each comes from, and weights."""
        raise NotImplementedError

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        """For those of one person's sentinels that still count, by how that person sees things."""
        return np.empty(0, bool)


def ends_hint(construct: Construct) -> str:
    meanings = (construct.low, construct.high)
    return "     ".join(end for end, meaning in zip(ENDS, meanings, strict=True) if meaning)
