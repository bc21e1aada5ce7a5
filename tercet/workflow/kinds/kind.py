"""What every kind of question offers."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.uniform import Allowed, draw_uniform, question_keys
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
    select,
    triplet_rows,
)
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text

CLEAR_MARGIN_SD = 0.75
NO_REFERENCE = 2**21 - 1  # in a row of `judgements`


class QuestionKind:
    """As it stands, a question that is answered by choosing A or B."""

    code: ClassVar[Kind]
    reason: ClassVar[Text]  # why the right answer is right, in practice
    noun: ClassVar[str] = "answer"
    length: ClassVar[int] = 1  # towards a break, in quick answers
    most_practice: ClassVar[int] = 50
    # Whether a question that anyone has had is not asked again, where there are so many.
    once_for_all: ClassVar[bool] = False

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        """The question, and hints under it."""
        raise NotImplementedError

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        return ()

    def passes(self, response: Any, expected: Any) -> bool:
        return bool(response == expected)

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        """For each item, whether practice marks it as right, as wrong, or not at all."""
        verdicts: list[bool | None] = [None] * count
        if response is not Choice.CANT_TELL:
            verdicts[response - 2] = False
        verdicts[expected - 2] = True
        return verdicts

    def responses(self, count: int) -> list[Response]:
        """All that can be given, apart from "can't tell"."""
        return [Choice.LEFT, Choice.RIGHT]

    def width(self, settings: Settings) -> int:
        """How many items a question shows."""
        return 3

    def seconds(self, settings: Settings) -> float:
        """The pace to expect before anyone has answered."""
        return self.width(settings) * (1 + settings.clip_s)

    def worth(self, settings: Settings) -> float:
        """In triplets, for a plan."""
        return 1.0

    def draw(
        self,
        study: Study,
        pool: Pool,
        count: int,
        rng: np.random.Generator,
        allowed: Allowed | None = None,
        within: range | None = None,
    ) -> Ints:
        """Different random questions, or fewer if they run out."""
        return pool.draw(draw_uniform, count, rng, allowed, within, self.width(study.settings))

    def keys(self, rows: Ints) -> Ints:
        """A number for each question, however its items are laid out."""
        return question_keys(rows)

    def shown(self, study: Study, answers: Table) -> Ints:
        """The items of each answer, as they were laid out."""
        return shown_rows(answers)[:, -self.width(study.settings) :]

    def keys_of(self, study: Study, answers: Table) -> Ints:
        return self.keys(self.shown(study, answers))

    def shuffled(self, question: Question, rng: np.random.Generator) -> Question:
        if rng.random() < 0.5:
            return question
        *reference, left, right = question.items
        expected = Choice(1 - question.expected) if isinstance(question.expected, Choice) else None
        return replace(question, items=(*reference, right, left), expected=expected)

    def store(self, row: Table, question: Question, response: Response) -> Table | None:
        """Fill in an answer's row. Returns its rows for `members`, if it has any."""
        if response not in tuple(Choice):
            raise InputError("This question is answered by a side.")
        row["reference"], row["left"], row["right"] = (NONE, *question.items)[-3:]
        row["choice"] = response
        row["expected"] = NONE if question.expected is None else question.expected
        return None

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        """Rows for the kind's likelihood term, the answer that each comes from, and weights."""
        raise NotImplementedError

    def judgements(self, study: Study, answers: Table) -> tuple[Ints, Ints]:
        """Choices between two that share no item, as rows of a reference, the one chosen and the
        other; and the answer that each is from. Repeats and shared questions go by these."""
        rows = triplet_rows(answers)
        rows[rows[:, 0] == NONE, 0] = NO_REFERENCE
        return rows, np.arange(len(answers))

    def leads(self, values: Floats) -> Floats:
        """For the values of each row's items: by how much A is the right answer."""
        raise NotImplementedError

    def clearness(self, values: Floats) -> Floats:
        return np.abs(self.leads(values))

    def obvious(self, label: Label | None, rows: Ints, margin_sd: float = CLEAR_MARGIN_SD) -> Ints:
        """The side that is right by a wide margin, wherever in their bands a row's items lie.
        NONE for every other question."""
        sides = np.full(len(rows), NONE)
        if label is None or not label.trusted:
            return sides
        labelled = rows.max(axis=1, initial=0) < len(label.values)
        lead = self.leads(label.values[rows[labelled]])
        slack = np.linalg.norm((label.upper - label.lower)[rows[labelled]] / 2, axis=1)
        clear = np.abs(lead) - slack > margin_sd * np.nanstd(label.values)
        sides[labelled] = np.where(clear, np.where(lead > 0, Choice.LEFT, Choice.RIGHT), NONE)
        return sides

    def first_obvious(self, label: Label | None, rows: Ints) -> tuple[Ints, Response] | None:
        sides = self.obvious(label, rows)
        return next(((rows[at], Choice(sides[at])) for at in np.flatnonzero(sides != NONE)), None)

    def said_in_order(self, count: int) -> Response:
        """The answer to items that are laid out as a plain file has them."""
        return Choice.LEFT

    def in_order(self, study: Study, answers: Table) -> list[list[int]]:
        """Each answer's items, as a plain file has them."""
        return triplet_rows(answers)[:, -self.width(study.settings) :].tolist()

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        """For those of one person's sentinels that still count, by how that person sees things."""
        borne_out = self.obvious(view, self.shown(study, answers), 0) == answers["expected"]
        return (answers["choice"] == answers["expected"])[
            self.still_count(study, answers, borne_out)
        ]

    def still_count(self, study: Study, sentinels: Table, borne_out: Mask) -> Mask:
        """The lead's count until removed; Tercet's, while the person's view bears them out."""
        by_lead, still_ruled = (
            np.isin(
                self.keys_of(study, sentinels), self.keys_of(study, self.sentinels_in(gold_answers))
            )
            for gold_answers in (study.gold_answers, study.not_retracted(study.gold_answers))
        )
        return np.where(by_lead, still_ruled, borne_out)

    def among(self, answers: Table) -> Table:
        return select(answers, answers["kind"] == self.code)

    def sentinels_in(self, gold_answers: Table) -> Table:
        return self.among(select(gold_answers, gold_answers["reason"] == Reason.SENTINEL))

    def lead_sentinels(self, study: Study, construct: int) -> Table:
        gold_answers = self.sentinels_in(study.not_retracted(study.gold_answers))
        return select(gold_answers, gold_answers["construct"] == construct)


def shown_rows(answers: Table) -> Ints:
    """Reference, left and right of each answer."""
    return np.column_stack([answers["reference"], answers["left"], answers["right"]]).astype(int)


def ends_hint(construct: Construct) -> Sentences:
    return (Text.LOW,) * bool(construct.low) + (Text.HIGH,) * bool(construct.high)


def ends_sentence(construct: Construct) -> Sentences:
    return (Text.ENDS,) * bool(construct.low and construct.high)
