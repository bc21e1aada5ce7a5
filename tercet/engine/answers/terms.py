"""The engine's one table from a kind of answer to its behaviour."""

from typing import Any, NamedTuple

from tercet.arrays import Ints
from tercet.engine.answers.pair import PAIR, pair_margins
from tercet.engine.answers.term import Term
from tercet.engine.answers.triplet import TRIPLET, triplet_margins
from tercet.engine.answers.uniform import Draw, draw_sets, draw_uniform, question_keys, set_keys
from tercet.engine.numerics.helpers import Singles, helper
from tercet.errors import InputError
from tercet.study import Kind


class Encoding(NamedTuple):
    """How the engine takes one kind of answer. Other modules ask this, and name no kind."""

    code: Kind
    term: Term
    name: str = ""  # as `tercet.fit` takes it, if it does
    published: bool = False  # an answer is one triplet, which STE and its relatives can fit
    whole_set: bool = False  # an answer orders a set of items, and enters as the pairs implied
    ends_only: bool = False  # only the first and the last of that order are known
    from_bins: bool = False  # a row's first two items shared a bin

    def keys(self, questions: Any) -> Ints:
        """One number for each question, the same however its items are presented."""
        return set_keys(questions) if self.whole_set else question_keys(questions)

    def width(self, set_size: int) -> int:
        """The number of items in a question."""
        return set_size if self.whole_set else self.term.width

    @property
    def draw(self) -> Draw:
        return draw_sets if self.whole_set else draw_uniform


DEFAULT = Encoding(Kind.TRIPLET, TRIPLET, "triplets", published=True)
DIRECTION = Encoding(Kind.PAIR, PAIR, "pairs")  # asked among others, to tell which end is high
_TABLE = (
    DEFAULT,
    DIRECTION,
    Encoding(Kind.SORT, TRIPLET, from_bins=True),
    Encoding(Kind.RANKING, PAIR, "rankings", whole_set=True),
    Encoding(Kind.RANKING, PAIR, "best-worst", whole_set=True, ends_only=True),
    Encoding(Kind.ODD, TRIPLET),
)
BY_CODE = {kind.code: kind for kind in _TABLE if not kind.ends_only}
BY_NAME = {kind.name: kind for kind in _TABLE if kind.name}


def kind_named(name: str, method: str = "auto") -> Encoding:
    """The kind with this public name, if `method` can fit it."""
    if name not in BY_NAME:
        raise InputError(f"Unknown kind {name!r}: choose from {', '.join(BY_NAME)}.")
    if method != "auto" and not BY_NAME[name].published:
        raise InputError(f'The {method} method takes only triplets. Fit {name} by "auto".')
    return BY_NAME[name]


def kinds_of(term: Term) -> list[Kind]:
    return [code for code, kind in BY_CODE.items() if kind.term is term]


@helper
def margins(kind: int, work: Singles, size: int, slope: Any, growth: Any) -> None:
    """Call the kernel of this kind's term. It repeats the table, which a kernel cannot read."""
    if kind == Kind.PAIR.value or kind == Kind.RANKING.value:
        pair_margins(work, size, slope)
    else:
        triplet_margins(work, size, slope, growth)
