"""What a column of answers can be, and which question a set of such roles describes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Shape:
    kind: Kind
    items: tuple[str, ...]  # roles; one of SEVERAL stands for all its columns
    answer: tuple[str, ...] = ()


_SHAPES = (
    Shape(Kind.TRIPLET, ("reference", "nearer", "farther")),
    Shape(Kind.TRIPLET, ("reference", "left", "right"), ("choice",)),
    Shape(Kind.PAIR, ("more", "less")),
    Shape(Kind.PAIR, ("left", "right"), ("choice",)),
    Shape(Kind.RANKING, ("rank",)),
    Shape(Kind.RANKING, ("item",), ("best", "worst")),
    Shape(Kind.RANKING, ("item",), ("best",)),
    Shape(Kind.RANKING, ("item",), ("place",)),
    Shape(Kind.ODD, ("item",), ("odd",)),
    Shape(Kind.SORT, ("item",), ("bin",)),
)
_OF_A_QUESTION = {role for shape in _SHAPES for role in shape.items + shape.answer}


def base(role: str) -> str:
    return re.sub(r"_\d+$", "", role)


def numbered(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Roles and columns as a user gave them, checked."""
    roles, seen = {}, Counter[str]()
    for given, column in pairs:
        role = given.strip().lower()
        if role in SEVERAL:
            seen[role] += 1
            role = f"{role}_{seen[role]}"
        elif role not in (*ROLES, FIRST) and base(role) not in SEVERAL:
            raise InputError(f'"{given}" is not one of the roles: {", ".join([*ROLES, FIRST])}.')
        if role in roles:
            raise InputError(f'Two columns have the role "{role}".')
        roles[role] = str(column).strip()
    return roles


def parsed_roles(text: str) -> dict[str, str]:
    """Of "ROLE=COLUMN,ROLE=COLUMN". A column's name may hold commas."""
    parts = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", text.strip(", "))]
    if not all(column.strip() for _, _, column in parts):
        raise InputError(f'Columns are given as ROLE=COLUMN,ROLE=COLUMN, and "{text}" is not.')
    return numbered((role, column) for role, _, column in parts)


def describes_a_question(roles: Iterable[str]) -> bool:
    return not _OF_A_QUESTION.isdisjoint(map(base, roles))


def shape_of(roles: Iterable[str], words: Callable[[str], str] = str) -> Shape:
    """With the roles of its items as they are numbered. `words` names roles in a refusal."""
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
    elif shape.kind == Kind.ODD:
        fits, needs = len(items) == 3, "three columns of items"
    else:
        fits, needs = len(items) > 1, "a column for each item that was shown"
    if not fits:
        raise InputError(f"Answers of that kind need {needs}.")
    return Shape(shape.kind, items, shape.answer)
