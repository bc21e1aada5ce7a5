"""The roles of a file's columns, and the one table of how files lay out each kind of question."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from tercet.errors import InputError
from tercet.study import Kind

type Roles = Mapping[str, str]  # each role's column

ROLES = {
    "reference": "Reference",
    "nearer": "More like the reference",
    "farther": "Less like the reference",
    "left": "First option",
    "right": "Second option",
    "choice": "Which option was chosen",
    "more": "Shows more",
    "less": "Shows less",
    "rank": "Ranked, from most to least",
    "item": "An item that was shown",
    "best": "Chosen as the most",
    "worst": "Chosen as the least",
    "odd": "Chosen as the odd one out",
    "sort": "Which sort or ranking",
    "bin": "The item's bin",
    "place": "The item's place, 1 for the most",
    "annotator": "Annotator",
    "video": "Video",
    "response_s": "Seconds taken",
    "response_ms": "Milliseconds taken",
    "time": "Date and time",
    "id": "The answer's id",
}
FIRST = "first"  # no column, but the value of a choice that means the first option
SEVERAL = ("rank", "item")  # these are numbered: rank_1, rank_2, ...


class Columns(NamedTuple):
    """The roles of the columns that make up an answer, in one way of writing it down."""

    items: tuple[str, ...]  # one of SEVERAL stands for all its columns
    answer: tuple[str, ...] = ()  # none, where the order of the items is the answer


class Export(NamedTuple):
    """The plain CSV format that Tercet writes a kind of answer in."""

    name: str
    title: str
    columns: tuple[str, ...]
    row_an_item: bool = False  # otherwise it has a row an answer


@dataclass(frozen=True)
class KindLayout:
    written_as: Export
    read_from: list[Columns]


TRIPLET_EXPORT = Export("answers", "Answers (plain CSV)", ("reference", "nearer", "farther"))
KIND_LAYOUTS = {
    Kind.TRIPLET: KindLayout(
        TRIPLET_EXPORT,
        [Columns(TRIPLET_EXPORT.columns), Columns(("reference", "left", "right"), ("choice",))],
    ),
    Kind.PAIR: KindLayout(
        Export("pairs", "Pairs (CSV)", ("more", "less")),
        [Columns(("more", "less")), Columns(("left", "right"), ("choice",))],
    ),
    Kind.RANKING: KindLayout(
        Export("rankings", "Rankings (CSV)", ("ranking", "item", "place"), row_an_item=True),
        [
            Columns(("rank",)),
            Columns(("item",), ("best", "worst")),
            Columns(("item",), ("best",)),
            Columns(("item",), ("place",)),
        ],
    ),
    Kind.ODD: KindLayout(TRIPLET_EXPORT, [Columns(("item",), ("odd",))]),
    Kind.SORT: KindLayout(
        Export("sorts", "Sorts (CSV)", ("sort", "item", "bin"), row_an_item=True),
        [Columns(("item",), ("bin",))],
    ),
}


@dataclass(frozen=True)
class Shape:
    """The kind of question that a file holds, and its `Columns`."""

    kind: Kind
    items: tuple[str, ...]
    answer: tuple[str, ...]

    @property
    def ranks_in_a_row(self) -> bool:
        """Whether each row holds a whole ranking, which has to be unpivoted to a row an item."""
        return KIND_LAYOUTS[self.kind].written_as.row_an_item and len(self.items) > 1


_SHAPES = [Shape(kind, *way) for kind, layout in KIND_LAYOUTS.items() for way in layout.read_from]
_OF_A_QUESTION = {role for shape in _SHAPES for role in shape.items + shape.answer}


def base(role: str) -> str:
    return re.sub(r"_\d+$", "", role)


def numbered(
    pairs: Iterable[tuple[str, str]], known: Collection[str] = (*ROLES, FIRST)
) -> dict[str, str]:
    """Check the roles and columns that a user gave, and number the roles in SEVERAL."""
    roles, seen = {}, Counter[str]()
    for given, column in pairs:
        role = given.strip().lower()
        if (base(role) if base(role) in SEVERAL else role) not in known:
            raise InputError(f'"{given}" is not one of the roles: {", ".join(known)}.')
        if role in SEVERAL:
            seen[role] += 1
            role = f"{role}_{seen[role]}"
        if role in roles:
            raise InputError(f'Two columns have the role "{role}".')
        roles[role] = str(column).strip()
    return roles


def parsed_roles(text: str, known: Collection[str] = (*ROLES, FIRST)) -> dict[str, str]:
    """Parse "ROLE=COLUMN,ROLE=COLUMN". A column's name may hold commas."""
    parts = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", text.strip(", "))]
    if not all(column.strip() for _, _, column in parts):
        raise InputError(f'Columns are given as ROLE=COLUMN,ROLE=COLUMN, and "{text}" is not.')
    return numbered(((role, column) for role, _, column in parts), known)


def describes_a_question(roles: Iterable[str]) -> bool:
    return not _OF_A_QUESTION.isdisjoint(map(base, roles))


def shape_of(roles: Iterable[str], words: Callable[[str], str] = str) -> Shape:
    """The shape that these roles make, with its items numbered. `words` names roles in errors."""
    roles = list(roles)
    present = set(map(base, roles)) & _OF_A_QUESTION
    shape = next((each for each in _SHAPES if {*each.items, *each.answer} == present), None)
    if shape is None:
        nearest = min(
            (s.items + s.answer for s in _SHAPES),
            key=lambda way: len(present ^ set(way)) - len(present & set(way)),
        )
        needed = ", ".join(f'"{words(role)}"' for role in nearest)
        raise InputError(
            f"Those columns make no question. The nearest one has just these: {needed}."
        )
    if shape.items[0] not in SEVERAL:
        return shape
    several = [role for role in roles if role != base(role) == shape.items[0]]
    items = tuple(sorted(several, key=lambda role: int(role.rpartition("_")[2])))
    if shape.answer in (("bin",), ("place",)):
        fits, needs = len(items) == 1, "one column of items, with a row for each"
    elif shape.answer == ("odd",):
        fits, needs = len(items) == 3, "three columns of items"
    else:
        fits, needs = len(items) > 1, "a column for each item that was shown"
    if not fits:
        raise InputError(f"Answers of that kind need {needs}.")
    return replace(shape, items=items)
