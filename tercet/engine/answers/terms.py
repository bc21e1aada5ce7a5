"""The likelihood term of each kind of answer. A sort enters as the triplets that it implies."""

from typing import Any

from tercet.engine.answers.pair import PAIR, pair_margins
from tercet.engine.answers.triplet import TRIPLET, triplet_margins
from tercet.engine.numerics.helpers import Singles, helper
from tercet.errors import InputError
from tercet.study import Kind

TERMS = {Kind.TRIPLET: TRIPLET, Kind.MORE: PAIR, Kind.SORT: TRIPLET}


def kind_named(name: str) -> Kind:
    for kind, term in TERMS.items():
        if term.name == name:
            return kind
    known = " or ".join(dict.fromkeys(term.name for term in TERMS.values()))
    raise InputError(f"Unknown kind {name!r}: choose {known}.")


@helper
def margins(kind: int, work: Singles, size: int, slope: Any, growth: Any) -> None:
    """The same table for kernels, which cannot look a function up."""
    if kind == Kind.MORE.value:
        pair_margins(work, size, slope)
    else:
        triplet_margins(work, size, slope, growth)
