"""The likelihood term of each kind of answer. Some enter as the rows that they imply."""

from typing import Any

from tercet.engine.answers.pair import PAIR, pair_margins
from tercet.engine.answers.term import Term
from tercet.engine.answers.triplet import TRIPLET, triplet_margins
from tercet.engine.numerics.helpers import Singles, helper
from tercet.errors import InputError
from tercet.study import Kind

TERMS = {
    Kind.TRIPLET: TRIPLET,
    Kind.PAIR: PAIR,
    Kind.SORT: TRIPLET,
    Kind.RANKING: PAIR,
    Kind.ODD: TRIPLET,
}
# As `tercet.fit` takes them.
_NAMES = {
    "triplets": Kind.TRIPLET,
    "pairs": Kind.PAIR,
    "rankings": Kind.RANKING,
    "best-worst": Kind.RANKING,
}


def kind_named(name: str) -> Kind:
    if name not in _NAMES:
        raise InputError(f"Unknown kind {name!r}: choose from {', '.join(_NAMES)}.")
    return _NAMES[name]


def kinds_of(term: Term) -> list[Kind]:
    return [kind for kind, its in TERMS.items() if its is term]


@helper
def margins(kind: int, work: Singles, size: int, slope: Any, growth: Any) -> None:
    """The same table for kernels, which cannot look a function up."""
    if kind == Kind.PAIR.value or kind == Kind.RANKING.value:
        pair_margins(work, size, slope)
    else:
        triplet_margins(work, size, slope, growth)
