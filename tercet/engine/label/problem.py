"""A set of answers, with everything about them that the auto method computes only once."""

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import Sheet
from tercet.engine.answers.support import supported_items
from tercet.engine.label.jumps import answers_by_item
from tercet.engine.label.time_prior import history_of


class Problem:
    """Holds at least one answer."""

    def __init__(self, data: Answers) -> None:
        self.data = data
        self.history = history_of(data)
        self.supported = supported_items(data, through_time=True)
        self._shares = self.supported / self.supported.sum()
        by_kind = data.subset(np.argsort(data.kinds, kind="stable"))
        self.sheet = Sheet.of(by_kind.rows, by_kind.weights, by_kind.kinds)
        self.by_item = answers_by_item(self.sheet.rows, data.n_answers)
        # Annotators are numbered without gaps here; `codes` leads back to the caller's numbers.
        present = np.bincount(data.annotators) > 0
        self.codes = np.flatnonzero(present)
        self.annotators = (present.cumsum() - 1)[by_kind.annotators]
        # About the microseconds that one sweep takes. Budgets count these rather than real time,
        # so that results are the same on every machine.
        self.sweep_cost = 110 + 0.045 * len(data) + 0.17 * data.n_items

    def standardised(self, values: Floats) -> Floats:
        """With mean 0 and standard deviation 1 over the supported items."""
        centred = values - self._shares @ values
        return centred / np.sqrt(self._shares @ (centred * centred) + 1e-12)
