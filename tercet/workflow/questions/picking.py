"""Which question one annotator gets next. Quick, and free of compiled code."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from tercet.engine.triplets import Ints
from tercet.engine.uniform import draw_uniform, question_keys
from tercet.study import NONE, Choice, Kind, Question, Reason, Study, Table, triplet_rows
from tercet.workflow.direction import extremes
from tercet.workflow.labels import Label
from tercet.workflow.questions.asked import AskedQuestions, shown_rows, triplet_answers
from tercet.workflow.questions.sentinels import lead_sentinels, side_beyond_doubt
from tercet.workflow.questions.sort_picking import SortPicker

SHARED_EVERY = 8
DIRECTION_EVERY = 6
SORT_EVERY = 12  # in a mix, so that the two kinds take about equally long
REPEAT_GAP = 25  # answers between a question and its repeat, so that it is not remembered
_SENTINEL_CANDIDATES = 300


class Picker:
    def __init__(self, study: Study, construct: int) -> None:
        self.construct = construct
        self.asked = AskedQuestions(study, construct)
        self.prepared: deque[Question] = deque()
        self.rng = np.random.default_rng()
        self.sorts = SortPicker(construct, self.rng)
        self._shared = _shared_set(study, construct)

    def next(self, study: Study, label: Label | None, mine: Table, total: int) -> Question | None:
        """`mine` holds this person's answers, and `total` counts everyone's.

        None means that every possible question has been asked.
        """
        settings, chance = study.settings, self.rng.random()
        construct = study.constructs[self.construct]
        only_sorts = construct.questions == "sorts"
        question = self._direction(label, mine, total, 2 if only_sorts else DIRECTION_EVERY)
        due = construct.questions == "mixed" and Kind.SORT not in mine["kind"][1 - SORT_EVERY :]
        if question is None and (only_sorts or due):
            if total < construct.focus_until:
                stretch = range(construct.focus_first, construct.focus_last + 1)
                return self.sorts.about(study, stretch)
            return self.sorts.next(study, mine)
        if question is None and len(mine) % SHARED_EVERY == SHARED_EVERY - 1:
            question = self._shared_question(study, mine)
        if question is None and chance < settings.sentinel_share:
            question = self.known(study, label, mine, Reason.SENTINEL)
        if question is None and 1 - chance < settings.repeat_share:
            question = self._repeat(mine)
        return question or self._prepared() or self.random(study, Reason.RANDOM)

    def practice(self, study: Study, label: Label | None, practised: Table) -> Question | None:
        """With a known answer if possible. A mix starts its practice with one sort."""
        questions, reason = study.constructs[self.construct].questions, Reason.PRACTICE
        if questions == "sorts" or (questions == "mixed" and not len(practised)):
            return self.sorts.known(study, practised, reason) or self.sorts.random(study, reason)
        return self.known(study, label, practised, reason) or self.random(study, reason)

    def known(
        self, study: Study, label: Label | None, mine: Table, reason: Reason
    ) -> Question | None:
        """A question whose right answer is known: the lead's if one is new to this person."""
        ruled = _unseen(triplet_rows(lead_sentinels(study, self.construct)), mine)
        # Practice gives its answers away, so it leaves the lead's few sentinels while it can.
        if len(ruled) and reason == Reason.SENTINEL:
            return self.question(self.rng.choice(ruled), reason, Choice.LEFT)
        rows = draw_uniform(study.n_items, _SENTINEL_CANDIDATES, self.rng, self.asked.allowed)
        sides = side_beyond_doubt(label, rows)
        if len(clear := np.flatnonzero(sides != NONE)):
            return self.question(rows[clear[0]], reason, Choice(sides[clear[0]]))
        return self.question(self.rng.choice(ruled), reason, Choice.LEFT) if len(ruled) else None

    def random(self, study: Study, reason: Reason) -> Question | None:
        rows = draw_uniform(study.n_items, 1, self.rng, self.asked.allowed)
        return self.question(rows[0], reason) if len(rows) else None

    def question(
        self, row: Iterable[int], reason: Reason, expected: Choice | None = None
    ) -> Question:
        """A triplet question with its sides in random order."""
        reference, left, right = map(int, row)
        if self.rng.random() < 0.5:
            left, right = right, left
            expected = None if expected is None else Choice(1 - expected)
        self.asked.add((reference, left, right))
        return Question(self.construct, Kind.TRIPLET, reason, (reference, left, right), expected)

    def _prepared(self) -> Question | None:
        while self.prepared:
            question = self.prepared.popleft()
            if self.asked.allowed(np.array([question.items]))[0]:
                return self.question(question.items, question.reason)
        return None

    def _direction(
        self, label: Label | None, mine: Table, total: int, every: int
    ) -> Question | None:
        """A pair from the label's two ends, until the answers agree on which end is high."""
        if label is None or label.direction_known:
            return None
        asked_at = np.flatnonzero(mine["kind"] == Kind.MORE)
        too_soon = len(asked_at) and len(mine) - asked_at[-1] < every
        # Someone who cannot tell is not pestered for ever.
        if too_soon or total < every + DIRECTION_EVERY or len(asked_at) >= 8 + len(mine) / 40:
            return None
        ends = extremes(label.values, max(3, int(np.isfinite(label.values).sum()) // 8))
        if not len(ends[0]):
            return None
        pair = self.rng.permutation([self.rng.choice(end) for end in ends])
        return Question(self.construct, Kind.MORE, Reason.DIRECTION, tuple(pair.tolist()))

    def _shared_question(self, study: Study, mine: Table) -> Question | None:
        if len(study.annotators) < 2 and not study.packed_for:
            return None
        rows = _unseen(self._shared, mine)
        return self.question(rows[0], Reason.SHARED) if len(rows) else None

    def _repeat(self, mine: Table) -> Question | None:
        earlier = triplet_answers(mine[:-REPEAT_GAP], self.construct)
        # Not the actively chosen ones: those are close calls on purpose.
        earlier = earlier[earlier["reason"] == Reason.RANDOM]
        rows = _unseen(shown_rows(earlier), mine[mine["reason"] == Reason.REPEAT])
        return self.question(self.rng.choice(rows), Reason.REPEAT) if len(rows) else None


def _unseen(rows: Ints, answers: Table) -> Ints:
    return rows[~np.isin(question_keys(rows), question_keys(shown_rows(answers)))]


def _shared_set(study: Study, construct: int) -> Ints:
    """Those that someone has had already, then the ones that every copy of the study draws."""
    answers = triplet_answers(study.standing, construct)
    rng = np.random.default_rng([study.settings.seed, study.n_items])
    rows = np.vstack(
        [
            shown_rows(answers[answers["reason"] == Reason.SHARED]),
            draw_uniform(study.n_items, study.settings.shared, rng),
        ]
    )
    _, first = np.unique(question_keys(rows), return_index=True)
    return rows[np.sort(first)][: study.settings.shared]
