"""Which question of one kind one person gets next. Quick, and free of compiled code."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.uniform import Allowed
from tercet.study import NONE, Choice, Kind, Question, Reason, Response, Study, Table, select
from tercet.workflow.kinds.asked import AskedQuestions
from tercet.workflow.kinds.kind import QuestionKind
from tercet.workflow.label import Label

# These two count quick answers, of which a longer question is several.
SHARED_EVERY = 8
REPEAT_GAP = 25  # between a question and its repeat, so that it is not remembered
_SENTINEL_CANDIDATES = 300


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
        self.allowed: Allowed | None = self._asked.allowed if by_engine else None
        self._shared = self._shared_set(study)

    def next(self, turn: Turn, main: bool) -> Question | None:
        """None where there is nothing to ask. Pairs that only come in between have no checks."""
        checked = main or self.kind.code != Kind.MORE
        return (self._check(turn) if checked else None) or self.ordinary(turn, main)

    def ordinary(self, turn: Turn, main: bool) -> Question | None:
        return self.take_prepared() or self.random(turn.study, Reason.RANDOM)

    def take_prepared(self) -> Question | None:
        while self.prepared:
            question = self.prepared.popleft()
            if self._asked.allowed(np.array([question.items]))[0]:
                return self.question(question.items, question.reason)
        return None

    def known(self, turn: Turn, reason: Reason) -> Question | None:
        """A question whose right answer is known, if there is one: the lead's if new to them."""
        study, kind = turn.study, self.kind
        rulings = kind.lead_sentinels(study, self.construct)
        new = ~np.isin(kind.keys_of(study, rulings), kind.keys_of(study, kind.among(turn.mine)))
        ruled = kind.in_order(study, select(rulings, new))
        # Practice gives its answers away, so it leaves the lead's few sentinels while it can.
        if not ruled or reason != Reason.SENTINEL:
            rows = kind.draw(study, _SENTINEL_CANDIDATES, self.rng, self._asked.allowed)
            if found := kind.first_obvious(turn.label, rows):
                return self.question(found[0], reason, found[1])
        if not ruled:
            return None
        row = ruled[self.rng.integers(len(ruled))]
        return self.question(row, reason, kind.said_in_order(len(row)))

    def random(self, study: Study, reason: Reason) -> Question | None:
        rows = self.kind.draw(study, 1, self.rng, self._asked.allowed)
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
        every, others = max(SHARED_EVERY // self.kind.length, 4), len(study.annotators) > 1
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
        return self.question(self.rng.choice(rows), Reason.REPEAT) if len(rows) else None

    def _unseen(self, study: Study, rows: Ints, answers: Table) -> Ints:
        return rows[~np.isin(self.kind.keys(rows), self.kind.keys_of(study, answers))]

    def _shared_set(self, study: Study) -> Ints:
        """Those that someone has had already, then the ones that every copy of the study draws."""
        kind, answers = self.kind, study.standing
        had = select(
            answers, (answers["reason"] == Reason.SHARED) & (answers["construct"] == self.construct)
        )
        rng = np.random.default_rng([study.settings.seed, study.n_items])
        count = math.ceil(study.settings.shared / kind.length)
        rows = np.vstack([kind.shown(study, kind.among(had)), kind.draw(study, count, rng)])
        _, first = np.unique(kind.keys(rows), return_index=True)
        return rows[np.sort(first)][:count]
