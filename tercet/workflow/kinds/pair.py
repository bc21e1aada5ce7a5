"""Which of two shows more? Pairs tell which end is high, and keep people's views from folding."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import filled_up
from tercet.study import (
    Construct,
    Kind,
    Question,
    Reason,
    Settings,
    Study,
    Table,
    triplet_rows,
)
from tercet.workflow.kinds.kind import (
    CLEAR_MARGIN_SD,
    QuestionKind,
    ends_hint,
    ends_sentence,
)
from tercet.workflow.kinds.picker import Picker, Turn
from tercet.workflow.label import Label, extremes
from tercet.workflow.texts import Sentences, Text

_WARM_UP = 8  # answers before the label has ends worth asking about
_MOST_ABOUT_ENDS = 12  # from one person; after that, they cannot tell or disagree with the rest


class PairPicker(Picker):
    def ordinary(self, turn: Turn, main: bool) -> Question | None:
        if main:
            return super().ordinary(turn, main)
        if turn.total < _WARM_UP:
            return None
        return self._from_the_ends(turn) or self.take_prepared(turn.study)

    def _from_the_ends(self, turn: Turn) -> Question | None:
        """These settle the direction soonest."""
        label, n_asked = turn.label, np.sum(turn.mine["reason"] == Reason.DIRECTION)
        if label is None or label.direction_known:
            return None
        among = self.pool(turn.study).some_run(self.rng)
        values = label.values[among[among < len(label.values)]]
        ends = [among[end] for end in extremes(values, max(3, int(np.isfinite(values).sum()) // 8))]
        if not len(ends[0]) or n_asked >= _MOST_ABOUT_ENDS + len(turn.mine) / 40:
            return None
        pair = self.rng.permutation([self.rng.choice(end) for end in ends])
        return Question(self.construct, Kind.PAIR, Reason.DIRECTION, tuple(pair.tolist()))


class Pair(QuestionKind):
    code, reason = Kind.PAIR, Text.MORE

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.PAIR, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        if construct.questions != "pairs":
            return ((Text.SOME_PAIRS,),)
        return (Text.PAIR_TASK, *ends_sentence(construct)), (Text.HOW_TO_CHOOSE,)

    def width(self, settings: Settings) -> int:
        return 2

    def leads(self, values: Floats) -> Floats:
        return values[:, 0] - values[:, 1]

    def obvious(self, label: Label | None, rows: Ints, margin_sd: float = CLEAR_MARGIN_SD) -> Ints:
        return super().obvious(label if label and label.direction_known else None, rows, margin_sd)

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        rows = filled_up(triplet_rows(answers)[:, 1:])
        return rows, np.arange(len(answers)), np.ones(len(answers))
