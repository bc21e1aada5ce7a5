"""Which of two shows more? Pairs tell which end is high, and keep people's views from folding."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import filled_up
from tercet.study import Construct, Kind, Question, Reason, Settings, Study, Table, triplet_rows
from tercet.workflow.kinds.kind import Picker, QuestionKind, Turn, ends_hint
from tercet.workflow.label import extremes

_WARM_UP = 8  # answers before the label has ends worth asking about
_MOST_ABOUT_ENDS = 12  # from one person; after that, they cannot tell or disagree with the rest


class PairPicker(Picker):
    def __init__(self, study: Study, construct: int, rng: np.random.Generator) -> None:
        super().__init__(study, construct, rng)
        if study.settings.method == "auto":  # to the others, pairs give only the direction
            self.allowed = lambda rows: np.ones(len(rows), bool)

    def next(self, turn: Turn) -> Question | None:
        if turn.total < _WARM_UP:
            return None
        return self._from_the_ends(turn) or (self.prepared.popleft() if self.prepared else None)

    def _from_the_ends(self, turn: Turn) -> Question | None:
        """These settle the direction soonest."""
        label, n_asked = turn.label, np.sum(turn.mine["reason"] == Reason.DIRECTION)
        if label is None or label.direction_known:
            return None
        ends = extremes(label.values, max(3, int(np.isfinite(label.values).sum()) // 8))
        if not len(ends[0]) or n_asked >= _MOST_ABOUT_ENDS + len(turn.mine) / 40:
            return None
        pair = self.rng.permutation([self.rng.choice(end) for end in ends])
        return Question(self.construct, Kind.MORE, Reason.DIRECTION, tuple(pair.tolist()))


class Pair(QuestionKind):
    code, picker, most_practice = Kind.MORE, PairPicker, 0

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        return "Which shows more {construct}?", ends_hint(construct)

    def instructions(self, construct: Construct, settings: Settings) -> tuple[str, ...]:
        return (
            "Now and then you will see only A and B. Then choose the one with more {construct}.",
        )

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        rows = filled_up(triplet_rows(answers)[:, 1:])
        return rows, np.arange(len(answers)), np.ones(len(answers))
