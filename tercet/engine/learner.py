"""Choose questions and keep a label up to date as answers arrive."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from tercet.engine.fitting import fit_triplets
from tercet.engine.measures import correlation
from tercet.engine.method import Method
from tercet.engine.result import Fit
from tercet.engine.triplets import Floats, Ints, Mask, Triplets, checked_rows
from tercet.engine.uniform import Allowed, draw_uniform, question_keys
from tercet.errors import InputError, TercetError


class Learner:
    """Ask, tell, and read the label at any time."""

    def __init__(
        self,
        n_items: int,
        seed: int = 0,
        *,
        segments: Sequence[int] | None = None,
        method: str | Method = "auto",
        sampling: str = "active",
    ) -> None:
        if sampling not in ("active", "uniform"):
            raise InputError(f"Unknown sampling {sampling!r}: choose active or uniform.")
        self._method = method if isinstance(method, Method) else Method(method)
        self._data = Triplets.checked([], n_items, segments=segments)
        self._seed = seed
        self._rng = np.random.default_rng(seed)
        self._asked: set[int] = set()
        self._codes: dict[Hashable, int] = {}
        self._last: Floats | None = None

    def ask(self) -> tuple[int, int, int]:
        rows, _ = self.propose(1)
        if not len(rows):
            raise TercetError("Every possible question has been asked.")
        reference, a, b = rows[0].tolist()
        return reference, a, b

    def tell(self, reference: int, nearer: int, farther: int, annotator: Hashable = None) -> None:
        old = self._data
        rows = np.vstack([old.rows, checked_rows([[reference, nearer, farther]], old.n_items)])
        codes = np.append(old.annotators, self._codes.setdefault(annotator, len(self._codes)))
        self.load(Triplets.checked(rows, old.n_items, codes, segments=old.segments))

    def load(self, data: Triplets, start: Floats | None = None) -> None:
        self._data = data
        self._asked.update(question_keys(data.rows).tolist())
        if start is not None:
            self._last = start

    def label(self) -> Fit:
        fit = fit_triplets(self._data, self._method, self._seed)
        last = self._last
        if last is not None and correlation(fit.values[: len(last)], last) < 0:
            fit = replace(fit, values=-fit.values)
        self._last = fit.values
        return fit

    def propose(
        self, count: int, allowed: Allowed | None = None, within: range | None = None
    ) -> tuple[Ints, Mask]:
        def unasked(rows: Ints) -> Mask:
            new = np.array([key not in self._asked for key in question_keys(rows).tolist()])
            return new & allowed(rows) if allowed else new

        rows = draw_uniform(self._data.n_items, count, self._rng, unasked, within)
        self._asked.update(question_keys(rows).tolist())
        return rows, np.full(len(rows), within is None)
