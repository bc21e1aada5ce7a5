"""The stream of questions: a random share, active choice, and no repeats."""

from collections import deque

import numpy as np

from tercet.engine.choice import Chooser
from tercet.engine.triplets import Ints, Mask
from tercet.engine.uniform import Allowed, draw_uniform, question_keys, reference_range

_RANDOM_EVERY = 4
_CANDIDATES = 300
_MOST_CANDIDATES = 6000
_CANDIDATE_ROUNDS = 4
# An item rests for this many questions after it was shown, if there are enough other items.
_REST = 3


class Questions:
    """Remembers what was asked."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._answered = np.empty(0, np.int64)
        self._proposed: set[int] = set()
        self._recent: deque[list[int]] = deque(maxlen=_REST)
        self._count = 0

    def set_answered(self, rows: Ints) -> None:
        self._answered = np.sort(question_keys(rows))
        pending = np.fromiter(self._proposed, np.int64, len(self._proposed))
        self._proposed.difference_update(pending[self._among_answered(pending)].tolist())

    def propose(
        self,
        n_items: int,
        count: int,
        chooser: Chooser | None,
        allowed: Allowed | None,
        within: range | None,
    ) -> tuple[Ints, Mask]:
        """Up to `count` new questions, and which are random. With no chooser, all are."""

        def askable(rows: Ints) -> Mask:
            keys = question_keys(rows)
            new = ~self._among_answered(keys)
            new &= np.array([key not in self._proposed for key in keys.tolist()], np.bool_)
            return new & allowed(rows) if allowed and len(rows) else new

        references = reference_range(n_items, within)
        spare = draw_uniform(n_items, 2 * count + 16, self._rng, askable, within).tolist()
        active = None
        if chooser is not None and spare:
            active = _Shortlist(chooser, self._candidates(chooser, count, references, askable))
        rows: list[list[int]] = []
        random = []
        while len(rows) < count:
            resting = self._resting(n_items)
            row = active.take(resting) if active and self._count % _RANDOM_EVERY else None
            is_random = row is None
            if row is None:
                if not spare:
                    break
                row = spare.pop(_first_without(spare, resting))
            key = int(question_keys(row)[0])
            if key in self._proposed:
                continue
            self._proposed.add(key)
            self._recent.append(row)
            self._count += 1
            rows.append(row if self._rng.random() < 0.5 else [row[0], row[2], row[1]])
            random.append(is_random and len(references) == n_items)
        return np.array(rows, np.int64).reshape(-1, 3), np.array(random, np.bool_)

    def _among_answered(self, keys: Ints) -> Mask:
        if not len(self._answered):
            return np.zeros(len(keys), np.bool_)
        return self._answered.take(np.searchsorted(self._answered, keys), mode="clip") == keys

    def _resting(self, n_items: int) -> set[int]:
        recent = list(self._recent)[::-1][: max(n_items // 12, 1)]
        return {item for row in recent for item in row}

    def _candidates(
        self, chooser: Chooser, count: int, references: range, askable: Allowed
    ) -> Ints:
        """Enough askable candidates, even if the caller's filter passes only a few."""
        wanted = min(_CANDIDATES * (count + 1), _MOST_CANDIDATES)
        found, size = np.empty((0, 3), np.int64), wanted
        for _ in range(_CANDIDATE_ROUNDS):
            rows = chooser.candidates(size, references, self._rng)
            found = np.concatenate([found, rows[askable(rows)]])
            if len(found) >= wanted // 2:
                break
            size = min(3 * size, 4 * _MOST_CANDIDATES)
        return found


class _Shortlist:
    """Scored candidates, taken best first."""

    def __init__(self, chooser: Chooser, rows: Ints) -> None:
        gains = chooser.gains(rows)
        best = np.argsort(-chooser.scores(rows, gains))[: len(rows) // 4 + 16]
        self._chooser, self._rows, self._gains = chooser, rows[best], gains[best]

    def take(self, resting: set[int]) -> list[int] | None:
        scores = self._chooser.scores(self._rows, self._gains)
        for index in np.argsort(-scores):
            if not scores[index] > 0:
                break
            row: list[int] = self._rows[index].tolist()
            if resting.isdisjoint(row):
                self._chooser.expect_answer(self._rows[index], self._gains[index])
                self._gains[index] = 0
                return row
        return None


def _first_without(rows: list[list[int]], resting: set[int]) -> int:
    """The first row that shows no resting item, or else the one that shows fewest."""
    for index, row in enumerate(rows):
        if resting.isdisjoint(row):
            return index
    return min(range(len(rows)), key=lambda index: len(resting.intersection(rows[index])))
