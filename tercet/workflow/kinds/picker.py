"""Which question of one kind one person gets next. Quick, and free of compiled code."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.uniform import Allowed
from tercet.study import (
    NONE,
    Choice,
    Kind,
    Question,
    Reason,
    Response,
    Study,
    Table,
    joined,
    select,
)
from tercet.workflow.kinds.asked import AskedQuestions
from tercet.workflow.kinds.kind import QuestionKind
from tercet.workflow.kinds.pool import pool_of
from tercet.workflow.label import DOUBTED_ABOVE, Label

# These two count quick answers, of which a longer question is several.
SHARED_EVERY = 8
REPEAT_GAP = 25  # between a question and its repeat, so that it is not remembered
_DOUBTS_EVERY = 4
_SENTINEL_CANDIDATES = 300
_TO_SUGGEST_FROM = 60  # from more, the same few extremes would come again and again


@dataclass(frozen=True, eq=False)
class Turn:
    """All that the next question may depend on."""

    study: Study
    mine: Table  # this person's answers, or in practice their practice answers
    total: int = 0  # everyone's answers
    label: Label | None = None
    maps: Floats | None = None  # (attributes, items, dimensions): the label, or what was discovered
    trusted: bool = False  # whether sentinels may rest on the maps
    practised: Table | None = None


class Picker:
    def __init__(
        self,
        kind: QuestionKind,
        study: Study,
        construct: int,
        rng: np.random.Generator,
        person: int = NONE,
    ) -> None:
        self.kind, self.construct, self.rng = kind, construct, rng
        self.prepared: deque[Question] = deque()  # by the engine
        self._asked = AskedQuestions(kind, study, construct, person)
        # Which the engine may prepare, if any. The published methods choose only triplets.
        by_engine = kind.code == Kind.TRIPLET or (
            study.settings.method == "auto" and kind.code != Kind.SORT
        )
        self.allowed: Allowed | None = self._askable if by_engine else None
        self.barred: Ints = np.empty(0, np.int64)  # items that this person is not to be shown
        self._looked_into: Label | None = None
        self._next_doubt = 0
        self._shared = self._shared_set(study)

    def pool(self, study: Study) -> Pool:
        return pool_of(study).without(self.barred)

    def _askable(self, rows: Ints) -> Mask:
        return self._asked.allowed(rows) & ~np.isin(rows, self.barred).any(axis=1)

    def next(self, turn: Turn, main: bool) -> Question | None:
        """None where there is nothing to ask. Pairs that only come in between have no checks."""
        checked = main or self.kind.code != Kind.PAIR
        return (self._check(turn) if checked else None) or self.ordinary(turn, main)

    def ordinary(self, turn: Turn, main: bool) -> Question | None:
        question = self._about_a_doubted_item(turn) or self.take_prepared(turn.study)
        return question or self.random(turn.study, Reason.RANDOM)

    def _about_a_doubted_item(self, turn: Turn) -> Question | None:
        """An easy one, so that "can't tell" can only be about the item. At the edge of a stretch
        that cannot be rated, nothing else would settle whether it gets a value."""
        label, study = turn.label, turn.study
        if label is None or label is self._looked_into or label.values.shape != (study.n_items,):
            return None
        pool = self.pool(study)
        doubted = (label.unratable_chance > DOUBTED_ABOVE) & ~pool.barred
        if not doubted.any() or turn.total < max(self._next_doubt, study.n_items / 3):
            return None
        self._looked_into, self._next_doubt = label, turn.total + _DOUBTS_EVERY
        item = int(np.where(doubted, label.unratable_chance, 0).argmax())
        doubted[item] = False
        pool, within = pool.without(np.flatnonzero(doubted)), range(item, item + 1)
        rows = self.kind.draw(study, pool, _TO_SUGGEST_FROM, self.rng, self._asked.allowed, within)
        if not len(rows):
            return None
        clearness = np.nan_to_num(self.kind.clearness(label.fit.values[rows]))
        return self.question(rows[clearness.argmax()], Reason.ACTIVE)

    def take_prepared(self, study: Study) -> Question | None:
        while self.prepared:
            question = self.prepared.popleft()
            row = np.array([question.items])
            if self._asked.allowed(row)[0] and self.pool(study).holds(row)[0]:
                return self.question(question.items, question.reason)
        return None

    def known(self, turn: Turn, reason: Reason) -> Question | None:
        """A question whose right answer is known, if there is one: the lead's if new to them."""
        study, kind = turn.study, self.kind
        gold_answers, pool = kind.lead_sentinels(study, self.construct), self.pool(study)

        def not_among(answers: Table) -> list[list[int]]:
            new = ~np.isin(
                kind.keys_of(study, gold_answers), kind.keys_of(study, kind.among(answers))
            )
            rows = kind.in_order(study, select(gold_answers, new))
            return [row for row in rows if pool.holds(np.array([row]))[0]]

        ruled = not_among(turn.mine)
        if ruled and turn.practised is not None:  # those whose answer was shown come last
            ruled = not_among(joined(turn.mine, turn.practised)) or ruled
        # Practice gives its answers away, so it leaves the lead's few sentinels while it can.
        if not ruled or reason != Reason.SENTINEL:
            rows = kind.draw(study, pool, _SENTINEL_CANDIDATES, self.rng, self._asked.allowed)
            if found := kind.first_obvious(turn.label, rows):
                return self.question(found[0], reason, found[1])
        if not ruled:
            return None
        row = ruled[self.rng.integers(len(ruled))]
        return self.question(row, reason, kind.said_in_order(len(row)))

    def plainest(self, study: Study, label: Label | None) -> Question | None:
        """For the lead to make a sentinel of: among some random questions, the clearest."""
        rows = self.kind.draw(
            study, self.pool(study), _TO_SUGGEST_FROM, self.rng, self._asked.allowed
        )
        if label is None or label.values.shape != (study.n_items,) or not len(rows):
            return self.random(study, Reason.SENTINEL)
        clearness = self.kind.clearness(label.scaled().values[rows])
        return self.question(rows[np.nan_to_num(clearness).argmax()], Reason.SENTINEL)

    def random(self, study: Study, reason: Reason) -> Question | None:
        rows = self.kind.draw(study, self.pool(study), 1, self.rng, self._asked.allowed)
        return self.question(rows[0], reason) if len(rows) else None

    def question(
        self, row: Iterable[int], reason: Reason, expected: Response | None = None
    ) -> Question:
        """Laid out at random, and counted as asked."""
        items = tuple(map(int, row))
        self._asked.add(items)
        question = Question(self.construct, self.kind.code, reason, items, expected)
        return self.kind.shuffled(question, self.rng)

    def sentinel_is_due(self, turn: Turn, chance: float) -> bool:
        return chance < turn.study.settings.sentinel_share

    def _check(self, turn: Turn) -> Question | None:
        study, mine, chance = turn.study, self.kind.among(turn.mine), self.rng.random()
        # People who sort by whatever they like need not answer alike, or the same again.
        comparable, question = study.constructs[self.construct].named, None
        every = max(SHARED_EVERY // self.kind.length, 4)
        others = max(len(study.annotators), study.settings.annotators) > 1
        if comparable and (others or study.packed_for) and len(mine) % every == every - 1:
            rows = self._unseen(study, self._shared, mine)
            question = self.question(rows[0], Reason.SHARED) if len(rows) else None
        if question is None and self.sentinel_is_due(turn, chance):
            question = self.known(turn, Reason.SENTINEL)
        if question is None and comparable and 1 - chance < study.settings.repeat_share:
            question = self._repeat(study, mine)
        return question

    def _repeat(self, study: Study, mine: Table) -> Question | None:
        earlier = mine[: -math.ceil(REPEAT_GAP / self.kind.length)]
        # Not the actively chosen ones: those are close calls on purpose.
        earlier = earlier[
            (earlier["reason"] == Reason.RANDOM) & (earlier["choice"] != Choice.CANT_TELL)
        ]
        rows = self._unseen(
            study, self.kind.shown(study, earlier), mine[mine["reason"] == Reason.REPEAT]
        )
        return (
            self.question(rows[self.rng.integers(len(rows))], Reason.REPEAT) if len(rows) else None
        )

    def _unseen(self, study: Study, rows: Ints, answers: Table) -> Ints:
        new = ~np.isin(self.kind.keys(rows), self.kind.keys_of(study, answers))
        return rows[new & self.pool(study).holds(rows)]

    def _shared_set(self, study: Study) -> Ints:
        """Those that someone has had already, then the ones that every copy of the study draws."""
        kind, answers = self.kind, study.standing
        had = select(
            answers, (answers["reason"] == Reason.SHARED) & (answers["construct"] == self.construct)
        )
        rng = np.random.default_rng([study.settings.seed, study.n_items])
        count = math.ceil(study.settings.shared / kind.length)
        rows = np.vstack(
            [kind.shown(study, kind.among(had)), kind.draw(study, pool_of(study), count, rng)]
        )
        _, first = np.unique(kind.keys(rows), return_index=True)
        return rows[np.sort(first)][:count]
