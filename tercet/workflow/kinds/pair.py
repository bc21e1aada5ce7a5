"""Which of two shows more? A few of these tell which end of the label is high."""

import numpy as np

from tercet.study import Construct, Kind, Question, Reason, Settings
from tercet.workflow.kinds.kind import Picker, QuestionKind, Turn, ends_hint
from tercet.workflow.label import extremes

_WARM_UP = 8  # answers before the label has ends worth asking about


class PairPicker(Picker):
    def next(self, turn: Turn) -> Question | None:
        """A pair from the label's two ends, until the answers agree on which end is high."""
        label, n_asked = turn.label, np.sum(turn.mine["kind"] == Kind.MORE)
        if label is None or label.direction_known or turn.total < _WARM_UP:
            return None
        ends = extremes(label.values, max(3, int(np.isfinite(label.values).sum()) // 8))
        # Someone who cannot tell is not pestered for ever.
        if not len(ends[0]) or n_asked >= 8 + len(turn.mine) / 40:
            return None
        pair = self.rng.permutation([self.rng.choice(end) for end in ends])
        return Question(self.construct, Kind.MORE, Reason.DIRECTION, tuple(pair.tolist()))


class Pair(QuestionKind):
    code, picker = Kind.MORE, PairPicker

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        return "Which shows more {construct}?", ends_hint(construct)
