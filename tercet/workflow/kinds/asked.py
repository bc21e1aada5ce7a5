"""Which questions are still free to ask."""

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.study import NONE, Study, name_key, select
from tercet.workflow.kinds.kind import QuestionKind

# Computers that cannot talk to each other each ask from their own part of all questions.
N_SHARDS = 16


def shard_of(keys: Ints) -> Ints:
    """Scatters questions evenly over the shares (Fibonacci hashing)."""
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed >> np.uint64(40)) % np.uint64(N_SHARDS)).astype(np.int64)


class AskedQuestions:
    """The questions that a person has had. Of triplets, which are so many: those that anyone has
    had, and the shares that belong to other computers."""

    def __init__(
        self, kind: QuestionKind, study: Study, construct: int, person: int = NONE
    ) -> None:
        rows, self._keys = study.standing, kind.keys
        had = (rows["construct"] == construct) & (rows["kind"] == kind.code)
        answers = select(rows, had if kind.once_for_all else had & (rows["annotator"] == person))
        # The last entry is above every key, so that a search never runs off the end.
        self._earlier = np.sort(np.append(kind.keys_of(study, answers), np.iinfo(np.int64).max))
        self._since: set[int] = set()
        shards = {name_key(person.name): person.shard for person in study.annotators}
        if not kind.once_for_all:
            self._ours = np.ones(N_SHARDS, bool)
        elif study.packed_for:
            self._ours = np.arange(N_SHARDS) == shards.get(name_key(study.packed_for), NONE)
        else:
            self._ours = ~np.isin(np.arange(N_SHARDS), list(set(shards.values()) - {NONE}))

    def allowed(self, rows: Ints) -> Mask:
        """The engine's thread calls this too. It only reads."""
        keys = self._keys(rows)
        free = self._ours[shard_of(keys)] & (
            self._earlier[self._earlier.searchsorted(keys)] != keys
        )
        free[free] = [key not in self._since for key in keys[free].tolist()]
        return free

    def add(self, items: tuple[int, ...]) -> None:
        self._since.update(self._keys(np.array([items])).tolist())
