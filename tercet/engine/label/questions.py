"""The next questions for one person: mostly chosen by `Chooser`, some random, none repeated."""

from collections import deque
from itertools import islice

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.engine.answers.data import Answers
from tercet.engine.answers.rankings import pairs_of
from tercet.engine.answers.terms import Encoding
from tercet.engine.answers.uniform import Allowed, question_keys, reference_range
from tercet.engine.label.choice import Chooser
from tercet.engine.tuning import TUNING

_CANDIDATES = 300
_PICKS_PER_SHORTLIST = 16
_SOON_ANSWERED = 8
_CANDIDATE_ROUNDS = 4
_MOST_CANDIDATES = 20_000
# An item rests for this many questions after it was shown, if there are enough other items.
_REST = 3
_NO_ANSWERS = Answers.checked([], 0)


class Questions:
    """Remembers which questions of one kind one person was asked."""

    def __init__(self, kind: Encoding, width: int, rng: np.random.Generator) -> None:
        self._kind, self._width, self._rng = kind, width, rng
        self.data = _NO_ANSWERS  # as last given to `set_answered`
        self._answered = np.empty(0, np.int64)
        self._pending: dict[int, list[int]] = {}  # proposed and not answered, by key
        self._chooser_id = 0
        self._recent: deque[list[int]] = deque(maxlen=_REST)
        self._count = 0

    def set_answered(self, data: Answers, person: int | None) -> None:
        """Take note of what this person has answered, or for None, what anyone has."""
        self.data, theirs = data, data.kinds == self._kind.code
        theirs &= person is None or data.annotators == person
        given = question_keys(data.rows[theirs, : self._kind.term.width])
        keys = np.fromiter(self._pending, np.int64, len(self._pending))
        if self._kind.whole_set:
            # A set is stored as pairs. Even a best-worst answer gives 2 × width − 3 of them.
            pairs = pairs_of(np.array([*self._pending.values()], np.int64).reshape(-1, self._width))
            told = np.isin(question_keys(pairs.reshape(-1, 2)), given).reshape(pairs.shape[:2])
            given = np.append(self._answered, keys[told.sum(axis=1) >= 2 * self._width - 3])
        self._answered = np.sort(given)
        for key in keys[self._among_answered(keys)].tolist():
            del self._pending[key]

    def propose(
        self, count: int, chooser: Chooser | None, allowed: Allowed | None, within: range | None
    ) -> tuple[Ints, Mask]:
        """Up to `count` new questions, and which are random. With no chooser, all are."""

        def askable(rows: Ints) -> Mask:
            keys = self._kind.keys(rows)
            new = ~self._among_answered(keys)
            new &= np.array([key not in self._pending for key in keys.tolist()], np.bool_)
            return new & allowed(rows) if allowed and len(rows) else new

        pool, n_items = self.data.pool, self.data.n_items
        references = reference_range(n_items, within)
        drawn = pool.draw(self._kind.draw, 2 * count + 16, self._rng, askable, within, self._width)
        spare = deque(drawn.tolist())
        if chooser is not None and chooser.id != self._chooser_id:
            self._chooser_id = chooser.id
            self._expect_pending(chooser, n_items)
        shortlist, taken = None, 0
        rows: list[list[int]] = []
        random = []
        while len(rows) < count and spare:
            resting, row = self._resting(n_items), None
            if chooser is not None and self._count % TUNING.random_every:
                if shortlist is None or taken % _PICKS_PER_SHORTLIST == 0:
                    picks = min(count - len(rows), _PICKS_PER_SHORTLIST)
                    candidates = self._candidates(chooser, picks, references, askable)
                    shortlist = _Shortlist(chooser, self._kind, candidates)
                row, taken = shortlist.take(resting), taken + 1
            is_random = row is None
            row = row or _take_first_without(spare, resting)
            key = int(self._kind.keys(row)[0])
            if key in self._pending:
                continue
            self._pending[key] = row
            self._recent.append(row)
            self._count += 1
            if self._kind.whole_set:
                row = self._rng.permutation(row).tolist()
            rows.append(row if self._rng.random() < 0.5 else [*row[:-2], row[-1], row[-2]])
            random.append(is_random and len(references) == n_items)
        return np.array(rows, np.int64).reshape(-1, self._width), np.array(random, np.bool_)

    def _expect_pending(self, chooser: Chooser, n_items: int) -> None:
        """The latest questions will soon be answered, so the next ones should look elsewhere."""
        rows = np.array(list(islice(reversed(self._pending.values()), _SOON_ANSWERED)), np.int64)
        if len(rows) and rows.max() < n_items:
            for row, gains in zip(rows, chooser.gains(self._kind, rows), strict=True):
                chooser.expect_answer(row, gains)

    def _among_answered(self, keys: Ints) -> Mask:
        if not len(self._answered):
            return np.zeros(len(keys), np.bool_)
        return self._answered.take(np.searchsorted(self._answered, keys), mode="clip") == keys

    def _resting(self, n_items: int) -> set[int]:
        """The items of the latest questions, which the next one should avoid."""
        recent = list(self._recent)[::-1][: max(n_items // 12, 1)]
        return {item for row in recent for item in row}

    def _candidates(
        self, chooser: Chooser, count: int, references: range, askable: Allowed
    ) -> Ints:
        """Enough askable candidates, even if the caller's filter passes only a few."""
        wanted = _CANDIDATES * (count + 1)
        found, size = np.empty((0, self._width), np.int64), wanted
        for _ in range(_CANDIDATE_ROUNDS):
            rows = chooser.candidates(self._kind, self._width, size, references, self._rng)
            found = np.concatenate([found, rows[askable(rows)]])
            if len(found) >= wanted // 2:
                break
            size = min(3 * size, _MOST_CANDIDATES)
        return found


class _Shortlist:
    """Scored candidates, taken best first."""

    def __init__(self, chooser: Chooser, kind: Encoding, rows: Ints) -> None:
        gains = chooser.gains(kind, rows)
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


def _take_first_without(rows: deque[list[int]], resting: set[int]) -> list[int]:
    """Of the next few rows, the first that shows the fewest resting items."""
    row = min(islice(rows, 16), key=lambda row: len(resting.intersection(row)))
    rows.remove(row)
    return row
