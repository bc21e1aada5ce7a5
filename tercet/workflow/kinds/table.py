"""Every kind of question, and the tasks that a lead can set people."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints
from tercet.engine.tuning import TUNING
from tercet.study import Construct, Kind
from tercet.workflow.kinds.asked import AskedKind
from tercet.workflow.kinds.choices import OddOne, Pair, Triplet
from tercet.workflow.kinds.ranking import Ranking
from tercet.workflow.kinds.sort import SORT
from tercet.workflow.kinds.stored import StoredKind

_TRIPLET, _PAIR, _RANKING = Triplet(), Pair(), Ranking()
KINDS: dict[Kind, StoredKind] = {
    kind.code: kind for kind in (_TRIPLET, _PAIR, SORT, OddOne(), _RANKING)
}
ASKED = {code: kind for code, kind in KINDS.items() if isinstance(kind, AskedKind)}
FREE_SORTS = "what people see"  # the default name of a construct that is yet to be discovered


@dataclass(frozen=True)
class Task:
    words: str
    questions: str  # as a construct keeps it
    main: AskedKind
    # Kinds that come in between, at most once in so many questions. Earlier ones go first.
    between: dict[AskedKind, int] = field(default_factory=dict)
    named: bool = True
    suits: str = ""  # for a lead who is choosing
    # A kind that comes in only while the others leave the height of a peak open.
    for_heights: AskedKind | None = None

    @property
    def kinds(self) -> list[AskedKind]:
        """In the order in which the instructions explain them."""
        return [self.main, *sorted(self.between, key=lambda kind: kind.only_orients)]


DEFAULT_TASK = "triplets"
_SOME_PAIRS: dict[AskedKind, int] = {_PAIR: TUNING.pair_every}
TASKS = {
    "triplets": Task(
        "Choose which of two is more like a third",
        "triplets",
        _TRIPLET,
        _SOME_PAIRS,
        suits="The published method. Best at how high rare peaks are.",
    ),
    "pairs": Task(
        "Choose which of two shows more",
        "pairs",
        _PAIR,
        suits="The easiest to explain and to answer.",
        for_heights=_TRIPLET,
    ),
    "rankings": Task(
        "Put a few in order, from least to most",
        "rankings",
        _RANKING,
        suits="The least looking, so best with clips.",
        for_heights=_TRIPLET,
    ),
    "sorts": Task(
        "Sort frames into bins",
        "sorts",
        SORT,
        {_PAIR: 2},
        suits="For stills that can be taken in at a glance.",
    ),
    "rankings+triplets": Task(
        "Rankings, with some triplets",
        "rankings+triplets",
        _RANKING,
        {_TRIPLET: 3},
        for_heights=_TRIPLET,
    ),
    # The two kinds then take about equally long.
    "mixed": Task("Triplets, with some sorts", "mixed", _TRIPLET, _SOME_PAIRS | {SORT: 12}),
    "discover": Task("Sort freely, to discover what people see", "sorts", SORT, named=False),
}


def task_name(construct: Construct) -> str:
    return construct.questions if construct.named else "discover"


def task_of(construct: Construct) -> Task:
    return TASKS[task_name(construct)]


def asked_by(construct: Construct, task: str) -> Construct:
    return replace(construct, questions=TASKS[task].questions, named=TASKS[task].named)


def by_kind[K](codes: NDArray[np.integer], kinds: Mapping[Kind, K]) -> Iterator[tuple[K, Ints]]:
    """Each of the `kinds` that is among answers' codes, and which answers are of it."""
    for code, kind in kinds.items():
        if len(places := np.flatnonzero(codes == code)):
            yield kind, places


def kinds_in(codes: NDArray[np.integer]) -> list[StoredKind]:
    return [kind for code, kind in KINDS.items() if code in codes]
