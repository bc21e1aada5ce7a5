"""What sorts and rankings share: a set of items, each stored as a member with a bin or a rank."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.uniform import Allowed, draw_sets, set_keys
from tercet.errors import InputError
from tercet.study import MEMBER, NONE, Choice, Question, Response, Settings, Study, Table
from tercet.words import listed
from tercet.workflow.kinds.asked import AskedKind, Context, Known

MAX_BINS = 100
_SECONDS_PER_ITEM = 1.5


class SetKind(AskedKind):
    implies_rows = True
    ordered: ClassVar[bool]  # its bins are ranks, from 0 for the most, and not mere names
    least_items: ClassVar[int]
    most_items: ClassVar[int]  # in an imported answer

    def keys(self, rows: Ints) -> Ints:
        return set_keys(rows)

    def keys_of(self, study: Study, answers: Table) -> Ints:
        members, sizes = study.members_of(answers)
        return set_keys(members["item"], sizes)

    def in_words(self, study: Study, answer: Table, name_of: Callable[[int], str]) -> str:
        bins = as_bins(study.members_of(answer)[0])
        between = "  >  " if self.ordered else "  |  "
        return between.join(listed(list(map(name_of, items)), 4) for items in bins)

    def seconds(self, settings: Settings) -> float:
        return self.width(settings) * (_SECONDS_PER_ITEM + settings.clip_s)

    def draw(
        self, context: Context, count: int, allowed: Allowed | None, within: range | None = None
    ) -> Ints:
        size = self._size(context.study)
        return context.pool.draw(draw_sets, count, context.rng, allowed, within, size)

    def shuffled(self, question: Question, rng: np.random.Generator) -> Question:
        order, right = rng.permutation(len(question.items)).tolist(), question.expected
        expected = tuple(right[place] for place in order) if isinstance(right, tuple) else None
        return replace(question, items=tuple(question.items[k] for k in order), expected=expected)

    def store(self, row: Table, question: Question, response: Response) -> Table:
        count = len(question.items)
        if response is Choice.CANT_TELL:
            row["choice"], response = Choice.CANT_TELL, (0,) * count
        bins = np.ravel(response)
        if len(bins) != count or not 0 <= bins.min() <= bins.max() < MAX_BINS:
            raise InputError(f"A sort needs a bin for each of its {count} items.")
        members = np.empty(count, MEMBER)
        members["answer"], members["position"] = row["id"][0], np.arange(count)
        members["item"], members["bin"] = question.items, bins
        members["expected"] = NONE if question.expected is None else question.expected
        return members

    def shown(self, study: Study, answers: Table) -> Ints:
        """Answers that were given while the sets had another size are left out."""
        members, sizes = study.members_of(answers)
        size = self._size(study)
        return members["item"][np.repeat(sizes == size, sizes)].astype(np.int64).reshape(-1, size)

    def as_known(self, study: Study, answers: Table) -> list[Known]:
        sets = (own[np.argsort(own["bin"], kind="stable")] for own in each_set(study, answers))
        return [Known(tuple(own["item"].tolist()), tuple(own["bin"].tolist())) for own in sets]

    def said_in_order(self, count: int) -> Response:
        return tuple(range(count))

    def clearness(self, values: Floats) -> Floats:
        """The gap between the upper half of the values and the lower."""
        ordered, half = np.sort(values, axis=1), values.shape[1] // 2
        return np.where(np.isnan(ordered[:, -1]), np.nan, ordered[:, -half] - ordered[:, half - 1])

    def _size(self, study: Study) -> int:
        return max(min(self.width(study.settings), study.n_items), self.least_items)


def each_set(study: Study, answers: Table) -> list[Table]:
    """The members of each answer."""
    members, sizes = study.members_of(answers)
    return np.split(members, np.cumsum(sizes))[:-1]


def as_bins(members: Table) -> list[list[int]]:
    """One answer's items, bin by bin, as `fit_groups` takes them."""
    return [members["item"][members["bin"] == each].tolist() for each in np.unique(members["bin"])]


def disjoint_pairs(study: Study, answers: Table) -> tuple[Table, Table, Ints]:
    """Each answer's earlier half of members, their partners in the later half, and their answer.

    The same set of items always gives the same pairs, so two answers to it can be compared.
    """
    members, sizes = study.members_of(answers)
    answer = np.repeat(np.arange(len(sizes)), sizes)
    members = members[np.lexsort([members["item"], answer])]
    half = (sizes // 2)[answer]
    places = np.arange(len(answer)) - (np.cumsum(sizes) - sizes)[answer]
    first = np.flatnonzero(places < half)
    return members[first], members[first + half[first]], answer[first]


def sizes_in_words(sizes: Ints | range) -> str:
    return str(min(sizes)) if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
