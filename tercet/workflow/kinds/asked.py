"""Which triplet questions are still free to ask."""

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.engine.answers.uniform import question_keys
from tercet.study import NONE, Kind, Study, Table, name_key, select

# Computers that cannot talk to each other each ask from their own part of all questions.
N_SHARES = 16


def shown_rows(answers: Table) -> Ints:
    """Reference, left and right of each answer."""
    return np.column_stack([answers["reference"], answers["left"], answers["right"]]).astype(int)


def triplet_answers(rows: Table, construct: int) -> Table:
    return select(rows, (rows["construct"] == construct) & (rows["kind"] == Kind.TRIPLET))


def share_of(keys: Ints) -> Ints:
    """Scatters questions evenly over the shares (Fibonacci hashing)."""
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed >> np.uint64(40)) % np.uint64(N_SHARES)).astype(np.int64)


class AskedQuestions:
    """Every question that anyone has had, and the shares that belong to other computers."""

    def __init__(self, study: Study, construct: int) -> None:
        answers = triplet_answers(study.standing, construct)
        # The last entry is above every key, so that a search never runs off the end.
        self._earlier = np.sort(
            np.append(question_keys(shown_rows(answers)), np.iinfo(np.int64).max)
        )
        self._since: set[int] = set()
        shares = {name_key(person.name): person.share for person in study.annotators}
        if study.packed_for:
            self._ours = np.arange(N_SHARES) == shares.get(name_key(study.packed_for), NONE)
        else:
            self._ours = ~np.isin(np.arange(N_SHARES), list(set(shares.values()) - {NONE}))

    def allowed(self, rows: Ints) -> Mask:
        """The engine's thread calls this too. It only reads."""
        keys = question_keys(rows)
        free = self._ours[share_of(keys)] & (
            self._earlier[self._earlier.searchsorted(keys)] != keys
        )
        free[free] = [key not in self._since for key in keys[free].tolist()]
        return free

    def add(self, items: tuple[int, ...]) -> None:
        self._since.update(question_keys(items).tolist())
