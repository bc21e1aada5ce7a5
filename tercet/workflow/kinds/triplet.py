"""Is the reference more like A or B?"""

from collections.abc import Iterable

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import draw_uniform, question_keys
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
    triplet_rows,
)
from tercet.workflow.kinds.asked import AskedQuestions, shown_rows, triplet_answers
from tercet.workflow.kinds.kind import FIRST_IMPRESSION, Picker, QuestionKind, Turn, ends_hint
from tercet.workflow.kinds.sentinels import lead_sentinels, side_beyond_doubt
from tercet.workflow.label import Label

SHARED_EVERY = 8
REPEAT_GAP = 25  # answers between a question and its repeat, so that it is not remembered
_SENTINEL_CANDIDATES = 300


class TripletPicker(Picker):
    def __init__(self, study: Study, construct: int, rng: np.random.Generator) -> None:
        super().__init__(study, construct, rng)
        self._asked = AskedQuestions(study, construct)
        self._shared = _shared_set(study, construct)
        self.allowed = self._asked.allowed

    def next(self, turn: Turn) -> Question | None:
        study, mine, chance, question = turn.study, turn.mine, self.rng.random(), None
        if np.sum(mine["kind"] == Kind.TRIPLET) % SHARED_EVERY == SHARED_EVERY - 1:
            question = self._shared_question(study, mine)
        if question is None and chance < study.settings.sentinel_share:
            question = self.known(turn, Reason.SENTINEL)
        if question is None and 1 - chance < study.settings.repeat_share:
            question = self._repeat(mine)
        return question or self._prepared() or self.random(study, Reason.RANDOM)

    def known(self, turn: Turn, reason: Reason) -> Question | None:
        """The lead's if one is new to this person."""
        study, label, mine = turn.study, turn.label, turn.mine
        ruled = _unseen(triplet_rows(lead_sentinels(study, self.construct)), mine)
        # Practice gives its answers away, so it leaves the lead's few sentinels while it can.
        if len(ruled) and reason == Reason.SENTINEL:
            return self._question(self.rng.choice(ruled), reason, Choice.LEFT)
        rows = draw_uniform(study.n_items, _SENTINEL_CANDIDATES, self.rng, self._asked.allowed)
        sides = side_beyond_doubt(label, rows)
        if len(clear := np.flatnonzero(sides != NONE)):
            return self._question(rows[clear[0]], reason, Choice(sides[clear[0]]))
        return self._question(self.rng.choice(ruled), reason, Choice.LEFT) if len(ruled) else None

    def random(self, study: Study, reason: Reason) -> Question | None:
        rows = draw_uniform(study.n_items, 1, self.rng, self._asked.allowed)
        return self._question(rows[0], reason) if len(rows) else None

    def _question(
        self, row: Iterable[int], reason: Reason, expected: Choice | None = None
    ) -> Question:
        """A triplet question with its sides in random order."""
        reference, left, right = map(int, row)
        if self.rng.random() < 0.5:
            left, right = right, left
            expected = None if expected is None else Choice(1 - expected)
        self._asked.add((reference, left, right))
        return Question(self.construct, Kind.TRIPLET, reason, (reference, left, right), expected)

    def _prepared(self) -> Question | None:
        while self.prepared:
            question = self.prepared.popleft()
            if self._asked.allowed(np.array([question.items]))[0]:
                return self._question(question.items, question.reason)
        return None

    def _shared_question(self, study: Study, mine: Table) -> Question | None:
        if len(study.annotators) < 2 and not study.packed_for:
            return None
        rows = _unseen(self._shared, mine)
        return self._question(rows[0], Reason.SHARED) if len(rows) else None

    def _repeat(self, mine: Table) -> Question | None:
        earlier = triplet_answers(mine[:-REPEAT_GAP], self.construct)
        # Not the actively chosen ones: those are close calls on purpose.
        earlier = earlier[earlier["reason"] == Reason.RANDOM]
        rows = _unseen(shown_rows(earlier), mine[mine["reason"] == Reason.REPEAT])
        return self._question(self.rng.choice(rows), Reason.REPEAT) if len(rows) else None


class Triplet(QuestionKind):
    code, picker = Kind.TRIPLET, TripletPicker

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        return "In {construct}, is the reference more like A or B?", ends_hint(construct)

    def instructions(self, construct: Construct, settings: Settings) -> tuple[str, ...]:
        ends = ", from {low} to {high}" if construct.low and construct.high else ""
        return (
            "You will see a reference {thing} and two others, A and B. Choose the one that is "
            "more like the reference in {construct}" + ends + ". Ignore everything else.",
            "Press {key_left} for A, {key_right} for B, {key_cant_tell} if you can't tell, and "
            "{key_undo} to undo. Many are close calls: go by your first impression.",
        )

    def feedback(self, question: Question, response: Response) -> str:
        said: dict[object, str] = {Choice.LEFT: "A", Choice.RIGHT: "B"}
        if question.expected is None:
            what = f"You chose {said[response]}" if response in said else "You could not tell"
            return f"{what}. {FIRST_IMPRESSION}"
        opening = "Correct" if response == question.expected else "Look again"
        return f"{opening}: here {said[question.expected]} is more like the reference."

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        return triplet_rows(answers), np.arange(len(answers)), np.ones(len(answers))

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        """The lead's count until removed; Tercet's, while the person's view bears them out."""
        rows = shown_rows(answers)
        by_lead, still_ruled = (
            np.isin(question_keys(rows), question_keys(shown_rows(rulings)))
            for rulings in (study.rulings, study.not_retracted(study.rulings))
        )
        borne_out = side_beyond_doubt(view, rows, margin_sd=0) == answers["expected"]
        return (answers["choice"] == answers["expected"])[np.where(by_lead, still_ruled, borne_out)]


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
