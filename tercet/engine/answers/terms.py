"""The likelihood term of each kind of answer. A sort enters as the triplets that it implies."""

from typing import Any

from tercet.engine.answers.triplet import TRIPLET, triplet_margins
from tercet.engine.numerics.helpers import Singles, helper
from tercet.study import Kind

TERMS = {Kind.TRIPLET: TRIPLET, Kind.SORT: TRIPLET}


@helper
def margins(kind: int, work: Singles, size: int, slope: Any, growth: Any) -> None:
    """The same table for kernels, which cannot look a function up."""
    if kind in (Kind.TRIPLET.value, Kind.SORT.value):
        triplet_margins(work, size, slope, growth)
