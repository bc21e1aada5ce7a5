"""What sorts and rankings share: a set of items, each of which gets a bin or a place."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.uniform import Allowed, draw_sets, set_keys
from tercet.study import Choice, Question, Response, Study, Table
from tercet.workflow.kinds.kind import QuestionKind
from tercet.workflow.kinds.sort_rows import each_sort, new_members


class SetKind(QuestionKind):
    def draw(
        self,
        study: Study,
        pool: Pool,
        count: int,
        rng: np.random.Generator,
        allowed: Allowed | None = None,
        within: range | None = None,
    ) -> Ints:
        return pool.draw(draw_sets, count, rng, allowed, within, self._size(study))

    def keys(self, rows: Ints) -> Ints:
        return set_keys(rows)

    def shown(self, study: Study, answers: Table) -> Ints:
        """Only of those that are as large as today's."""
        (members, sizes), size = study.members_of(answers), self._size(study)
        return members["item"][np.repeat(sizes == size, sizes)].astype(np.int64).reshape(-1, size)

    def keys_of(self, study: Study, answers: Table) -> Ints:
        members, sizes = study.members_of(answers)
        return set_keys(members["item"], sizes)

    def shuffled(self, question: Question, rng: np.random.Generator) -> Question:
        order, right = rng.permutation(len(question.items)).tolist(), question.expected
        expected = tuple(right[place] for place in order) if isinstance(right, tuple) else None
        return replace(question, items=tuple(question.items[k] for k in order), expected=expected)

    def store(self, row: Table, question: Question, response: Response) -> Table:
        if response is Choice.CANT_TELL:
            row["choice"], response = Choice.CANT_TELL, (0,) * len(question.items)
        return new_members(int(row["id"][0]), question, np.ravel(response).tolist())

    def clearness(self, values: Floats) -> Floats:
        """The gap between the upper half and the lower."""
        ordered, half = np.sort(values, axis=1), values.shape[1] // 2
        return np.where(np.isnan(ordered[:, -1]), np.nan, ordered[:, -half] - ordered[:, half - 1])

    def said_in_order(self, count: int) -> Response:
        return tuple(range(count))

    def in_order(self, study: Study, answers: Table) -> list[list[int]]:
        return [
            each["item"][np.argsort(each["bin"])].tolist() for each in each_sort(study, answers)
        ]

    def apart_in_time(self, study: Study, answers: Table) -> tuple[Table, Table, Ints]:
        """Each answer's members two by two, the same way for one set; and each two's answer."""
        members, sizes = study.members_of(answers)
        source = np.repeat(np.arange(len(sizes)), sizes)
        members = members[np.lexsort([members["item"], source])]
        half, places = (
            (sizes // 2)[source],
            np.arange(len(source)) - (np.cumsum(sizes) - sizes)[source],
        )
        first = np.flatnonzero(places < half)
        return members[first], members[first + half[first]], source[first]

    def _size(self, study: Study) -> int:
        return max(min(self.width(study.settings), study.n_items), 2)
