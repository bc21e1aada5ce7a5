"""Triplets, pairs and the odd one out: answers that fit in one row, with a side that was chosen."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import padded_rows
from tercet.engine.answers.uniform import Allowed, draw_uniform, question_keys
from tercet.engine.simulation.annotators import Annotator
from tercet.errors import InputError
from tercet.study import NONE, Choice, Construct, Kind, Question, Response, Settings, Study, Table
from tercet.study.tables import select, shown_rows, triplet_rows
from tercet.words import counted
from tercet.workflow.kinds.asked import (
    CLEAR_MARGIN_SD,
    SENTINEL_CANDIDATES,
    AskedKind,
    Context,
    ItemKeys,
    Known,
    ends_hint,
    ends_sentence,
)
from tercet.workflow.kinds.stored import (
    NO_REFERENCE,
    Evidence,
    Judgements,
    StoredKind,
    origins_in_words,
)
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text


class StoredChoice(StoredKind):
    n_items: ClassVar[int] = 3  # the last two are A and B
    statement: ClassVar[str]  # about the reference, the item that was chosen, and the other
    about: ClassVar[str]  # what the methods text says was judged

    def evidence(self, study: Study, answers: Table) -> Evidence:
        rows = padded_rows(triplet_rows(answers)[:, -self.n_items :])
        return Evidence(rows, np.arange(len(answers)), np.ones(len(answers)))

    def judgements(self, study: Study, answers: Table) -> Judgements:
        rows = triplet_rows(answers)
        rows[rows[:, 0] == NONE, 0] = NO_REFERENCE
        return Judgements(rows, np.arange(len(answers)))

    def shown(self, study: Study, answers: Table) -> Ints:
        return shown_rows(answers)[:, -self.n_items :]

    def keys_of(self, study: Study, answers: Table) -> Ints:
        return question_keys(self.shown(study, answers))

    def in_words(self, study: Study, answer: Table, name_of: Callable[[int], str]) -> str:
        return self.statement.format(*map(name_of, triplet_rows(answer)[0]))

    def described(self, study: Study, used: Table) -> str:
        return f"{counted(len(self.among(used)), 'judgement')} of {self.about}"


class OddOne(StoredChoice):
    """Tercet imports such answers, and does not ask for them."""

    code = Kind.ODD
    statement = "{0} is unlike {1} and {2}"
    about = "which of three items was the odd one out"
    gives_triplets = implies_rows = sides_alike = True

    def evidence(self, study: Study, answers: Table) -> Evidence:
        # One of three pairs beats the two others, so the weight is that of a partial ranking.
        rows = triplet_rows(as_triplets(answers))
        return Evidence(rows, np.arange(len(rows)) // 2, np.full(len(rows), 2 / 3))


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


class AskedChoice(StoredChoice, AskedKind):
    @abstractmethod
    def margins(self, values: Floats) -> Floats:
        """By how much A is the right answer, given a row of values for each question."""

    def described(self, study: Study, used: Table) -> str:
        return f"{super().described(study, used)} ({origins_in_words(self.among(used))})"

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        verdicts: list[bool | None] = [None] * count
        if response is not Choice.CANT_TELL:
            verdicts[response - 2] = False
        verdicts[expected - 2] = True
        return verdicts

    def width(self, settings: Settings) -> int:
        return self.n_items

    def draw(
        self, context: Context, count: int, allowed: Allowed | None, within: range | None = None
    ) -> Ints:
        return context.pool.draw(draw_uniform, count, context.rng, allowed, within, self.n_items)

    def keys(self, rows: Ints) -> Ints:
        return question_keys(rows)

    def shuffled(self, question: Question, rng: np.random.Generator) -> Question:
        if rng.random() < 0.5:
            return question
        *reference, left, right = question.items
        expected = Choice(1 - question.expected) if isinstance(question.expected, Choice) else None
        return replace(question, items=(*reference, right, left), expected=expected)

    def store(self, row: Table, question: Question, response: Response) -> None:
        if response not in tuple(Choice):
            raise InputError("This question is answered by a side.")
        row["reference"], row["left"], row["right"] = (NONE, *question.items)[-3:]
        row["choice"] = response
        row["expected"] = NONE if question.expected is None else question.expected

    def as_known(self, study: Study, answers: Table) -> list[Known]:
        rows = triplet_rows(answers)[:, -self.n_items :]
        return [Known(tuple(row), Choice.LEFT) for row in rows.tolist()]

    def said_in_order(self, count: int) -> Response:
        return Choice.LEFT

    def responses(self, count: int) -> list[Response]:
        return [Choice.LEFT, Choice.RIGHT]

    def simulated(
        self,
        items: tuple[int, ...],
        truths: Floats,
        annotator: Annotator,
        settings: Settings,
        rng: np.random.Generator,
    ) -> Response:
        chance_of_left = annotator.probability(truths[0], np.array([items]))[0]
        return Choice.LEFT if rng.random() < chance_of_left else Choice.RIGHT

    def clearness(self, values: Floats) -> Floats:
        return np.abs(self.margins(values))

    def obvious(self, context: Context, allowed: Allowed) -> Known | None:
        rows = self.draw(context, SENTINEL_CANDIDATES, allowed)
        sides = self._clear_sides(context.label, rows, CLEAR_MARGIN_SD)
        clear = np.flatnonzero(sides != NONE)
        return Known(tuple(rows[clear[0]]), Choice(sides[clear[0]])) if len(clear) else None

    def passes(self, response: Any, expected: Any) -> bool:
        return bool(response == expected)

    def sentinel_results(
        self, study: Study, sentinels: Table, view: Label, maps: Floats
    ) -> tuple[Mask, Mask]:
        sides = self._clear_sides(view, self.shown(study, sentinels), 0)
        return sentinels["choice"] == sentinels["expected"], sides == sentinels["expected"]

    def easy_results(self, study: Study, answers: Table, view: Label) -> Mask:
        sides = self._clear_sides(view, self.shown(study, answers), CLEAR_MARGIN_SD)
        return (answers["choice"] == sides)[sides != NONE]

    def chose_first(self, study: Study, answers: Table) -> Mask:
        return answers["choice"] == Choice.LEFT

    def _clear_sides(self, label: Label | None, rows: Ints, margin_sd: float) -> Ints:
        """The side that wins by the margin wherever in their bands the items lie, or else NONE."""
        sides = np.full(len(rows), NONE)
        if label is None or not self.can_judge_by(label):
            return sides
        labelled = rows.max(axis=1, initial=0) < len(label.values)
        margins = self.margins(label.values[rows[labelled]])
        slack = np.linalg.norm((label.upper - label.lower)[rows[labelled]] / 2, axis=1)
        clear = np.abs(margins) - slack > margin_sd * np.nanstd(label.values)
        sides[labelled] = np.where(clear, np.where(margins > 0, Choice.LEFT, Choice.RIGHT), NONE)
        return sides


class Triplet(AskedChoice):
    code = Kind.TRIPLET
    statement = "{0} is more like {1} than {2}"
    about = "which of two items was more like a reference"
    feedback = Text.NEARER
    captions = (Text.REFERENCE, Text.A, Text.B)
    row_layout = "reference,nearer,farther"
    gives_triplets = compares_methods = once_for_all = True
    needs_direction = False

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.TRIPLET, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        return (Text.TRIPLET_TASK, *ends_sentence(construct)), (Text.HOW_TO_CHOOSE,)

    def is_chosen_by_engine(self, settings: Settings) -> bool:
        return True

    def margins(self, values: Floats) -> Floats:
        return np.abs(values[:, 0] - values[:, 2]) - np.abs(values[:, 0] - values[:, 1])

    def true_order(self, values: Floats) -> Ints:
        return np.argsort(np.abs(values - values[0]), kind="stable")


class Pair(AskedChoice):
    """Unlike triplets, pairs tell which end is high, so no part of a label can be mirrored."""

    code = Kind.PAIR
    n_items = 2
    statement = "{1} shows more than {2}"
    about = "which of two items showed more"
    feedback = Text.MORE
    captions = (Text.A, Text.B)
    item_keys = ItemKeys(first=1)  # so that A and B have the same keys as in a triplet
    only_orients = True

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.PAIR, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        if construct.questions != "pairs":
            return ((Text.SOME_PAIRS,),)
        return (Text.PAIR_TASK, *ends_sentence(construct)), (Text.HOW_TO_CHOOSE,)

    def described(self, study: Study, used: Table) -> str:
        if len(self.among(used)) < np.sum(used["kind"] == Kind.TRIPLET):
            return StoredChoice.described(self, study, used)  # they only came in between
        return super().described(study, used)

    def margins(self, values: Floats) -> Floats:
        return values[:, 0] - values[:, 1]
