"""Every kind of question, and the tasks that a lead can set people."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tercet.arrays import Ints
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import MAX_ATTRIBUTES, NONE, Construct, Kind, Study, Table
from tercet.workflow.kinds.kind import QuestionKind
from tercet.workflow.kinds.odd_one import OddOne
from tercet.workflow.kinds.pair import Pair, PairPicker
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.ranking import Ranking
from tercet.workflow.kinds.sort import Sort
from tercet.workflow.kinds.sort_picking import SortPicker
from tercet.workflow.kinds.triplet import Triplet
from tercet.workflow.setup.settings import check_design

KINDS = {kind.code: kind for kind in (Triplet(), Pair(), Sort(), Ranking(), OddOne())}
_OWN_PICKERS: dict[Kind, type[Picker]] = {Kind.PAIR: PairPicker, Kind.SORT: SortPicker}
FREE_SORTS = "what people see"  # the default name of a construct that is yet to be discovered


@dataclass(frozen=True)
class Task:
    words: str
    questions: str  # as a construct keeps it
    main: Kind
    # Kinds that come in between, at most once in so many questions. Earlier ones go first.
    between: dict[Kind, int]
    named: bool = True
    suits: str = ""  # for a lead who is choosing

    @property
    def kinds(self) -> list[QuestionKind]:
        """The main one first, and pairs last."""
        return [KINDS[code] for code in (self.main, *sorted(self.between, key=Kind.PAIR.__eq__))]

    def asks(self, kind: Kind) -> bool:
        return kind == self.main or kind in self.between


_SOME_PAIRS = {Kind.PAIR: TUNING.pair_every}
TASKS = {
    "triplets": Task(
        "Choose which of two is more like a third",
        "triplets",
        Kind.TRIPLET,
        _SOME_PAIRS,
        suits="The published method. Best at how high rare peaks are.",
    ),
    "pairs": Task(
        "Choose which of two shows more",
        "pairs",
        Kind.PAIR,
        {},
        suits="The easiest to explain and to answer.",
    ),
    "rankings": Task(
        "Put a few in order, from least to most",
        "rankings",
        Kind.RANKING,
        {},
        suits="The least looking, so best with clips. Can flatten rare peaks.",
    ),
    "sorts": Task(
        "Sort frames into bins",
        "sorts",
        Kind.SORT,
        {Kind.PAIR: 2},
        suits="For stills that can be taken in at a glance.",
    ),
    "rankings+triplets": Task(
        "Rankings, with some triplets", "rankings+triplets", Kind.RANKING, {Kind.TRIPLET: 3}
    ),
    # The two kinds then take about equally long.
    "mixed": Task(
        "Triplets, with some sorts", "mixed", Kind.TRIPLET, _SOME_PAIRS | {Kind.SORT: 12}
    ),
    "discover": Task("Sort freely, to discover what people see", "sorts", Kind.SORT, {}, False),
}


def picker_for(
    kind: Kind, study: Study, construct: int, rng: np.random.Generator, person: int = NONE
) -> Picker:
    return _OWN_PICKERS.get(kind, Picker)(KINDS[kind], study, construct, rng, person)


def task_name(construct: Construct) -> str:
    return construct.questions if construct.named else "discover"


def task_of(construct: Construct) -> Task:
    return TASKS[task_name(construct)]


def asked_by(construct: Construct, task: str) -> Construct:
    return replace(construct, questions=TASKS[task].questions, named=TASKS[task].named)


def by_kind(answers: Table) -> Iterator[tuple[QuestionKind, Ints]]:
    """Each kind that some of the answers are of, and which those are."""
    for code, kind in KINDS.items():
        if len(places := np.flatnonzero(answers["kind"] == code)):
            yield kind, places


def with_task(
    study: Study,
    index: int,
    task: str | None,
    n_attributes: int | None = None,
    dimensions: int | None = None,
) -> Study:
    """Change how a construct is asked about, or explored. None leaves a thing as it is."""
    old = study.constructs[index]
    new = replace(
        asked_by(old, task or task_name(old)),
        n_attributes=old.n_attributes if n_attributes is None else n_attributes,
        dimensions=old.dimensions if dimensions is None else dimensions,
    )
    if not 0 <= new.n_attributes <= MAX_ATTRIBUTES:
        raise InputError(
            f"Look for 1 to {MAX_ATTRIBUTES} attributes, or 0 for as many as suggested."
        )
    if new.dimensions not in (1, 2):
        raise InputError("An attribute has 1 dimension (a curve) or 2 (a map).")
    changes = {name: value for name, value in vars(new).items() if value != vars(old)[name]}
    return check_design(study.with_construct_changed(index, **changes)) if changes else study
