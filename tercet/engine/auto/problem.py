"""A set of answers, with everything about them that the auto method computes only once."""

import numpy as np

from tercet.engine.auto.jumps import answers_by_item
from tercet.engine.auto.time_prior import history_of
from tercet.engine.losses import Loss
from tercet.engine.support import supported_items
from tercet.engine.triplets import Floats, Triplets


class Problem:
    """Holds at least one answer."""

    def __init__(self, data: Triplets) -> None:
        self.data = data
        self.loss = Loss(data, "auto")
        self.history = history_of(data)
        self.supported = supported_items(data, through_time=True)
        self._shares = self.supported / self.supported.sum()
        rows = data.rows.view(np.uint64)
        self.answers = (rows, data.weights, *answers_by_item(rows, data.n_answers))
        # Annotators are numbered without gaps here; `codes` leads back to the caller's numbers.
        present = np.bincount(data.annotators) > 0
        self.codes = np.flatnonzero(present)
        self.annotators = (present.cumsum() - 1)[data.annotators]
        # About the microseconds that one sweep takes. Budgets count these rather than real time,
        # so that results are the same on every machine.
        self.sweep_cost = 110 + 0.045 * len(data) + 0.17 * data.n_items

    def standardised(self, values: Floats) -> Floats:
        """With mean 0 and standard deviation 1 over the supported items."""
        centred = values - self._shares @ values
        return centred / np.sqrt(self._shares @ (centred * centred) + 1e-12)
