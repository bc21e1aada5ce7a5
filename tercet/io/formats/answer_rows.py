"""Answers as a file gives them, and the one reader that takes them from columns with roles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Mask
from tercet.io.formats.cell_meanings import UNDECIDED, chosen, moments, reasons, value_codes
from tercet.io.formats.columns import Column, Indices, to_number, too_many
from tercet.io.formats.layouts import Layout
from tercet.io.formats.roles import Shape, shape_of
from tercet.study import MAX_NAME_LENGTH, NONE, Choice, Kind, Reason, name_key

type LeftOut = dict[str, Indices]  # the numbers of the rows that were left out, by reason


@dataclass(frozen=True, eq=False)
class ItemCells:
    """The columns that say which items were shown: by name, by number, or both ways."""

    shown: Sequence[Column]  # names or numbers, as the tool's user chose
    positions: Sequence[Column] = ()  # in the tool's own list, from 0
    counts_from: int | None = None  # where the format says how `shown` is numbered
    study_id: str = ""  # of the study that made the questions, where the file says
    frames: Sequence[Column] = ()  # the names that Tercet gave them, beside `shown`
    videos: Column | None = None


@dataclass(frozen=True, eq=False)
class FileAnswers:
    """Each array has an entry for each answer, or for each item of a sort or ranking."""

    kind: Kind
    items: ItemCells  # as a study has them: reference, left and right; left and right; or one
    choice: NDArray[np.int8]
    sides_known: bool  # if False, the chosen option is given as the left one
    annotators: Column | None
    times: Floats
    response_s: Floats
    reason: NDArray[np.int8]
    answer_ids: Column | None  # the tool's own name for each answer
    rejected: Mask
    construct: str = ""
    groups: Indices | None = None  # equal within one of an annotator's sorts or rankings
    levels: Floats | None = None  # equal within a bin; in a ranking, lower for more
    left_out: LeftOut = field(default_factory=dict)

    @property
    def row_numbers(self) -> Indices:
        return (self.items.shown or self.items.positions)[0].row_numbers


class _Table:
    """Columns by role, which lose their bad rows together."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.columns = columns
        self.left_out: LeftOut = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def __getitem__(self, role: str) -> Column:
        return self.columns[role]

    def keep(self, which: Mask | Indices) -> None:
        self.columns = {role: column.take(which) for role, column in self.columns.items()}

    def drop(self, rows: Mask, why: str) -> None:
        if rows.any():
            numbers = next(iter(self.columns.values())).row_numbers[rows]
            self.left_out[why] = np.union1d(self.left_out.get(why, numbers), numbers)
            self.keep(~rows)

    def drop_bad(self, role: str, bad: Mask, problem: str) -> None:
        if too_many(int(bad.sum()), len(bad)):
            self[role].tolerate(bad, problem)
        self.drop(bad, f'"{self[role].name}" {problem}')

    def beside(self, roles: Sequence[str], ending: str) -> list[str]:
        """The roles ROLE_ENDING, if the file has them all and they are mostly filled in."""
        found = [f"{role}_{ending}" for role in roles]
        if not all(role in self.columns for role in found):
            return []
        return found if all(2 * self[role].blank.sum() < len(self) for role in found) else []


def read_answers(columns: dict[str, Column], layout: Layout, first: str | None) -> FileAnswers:
    shape, table = shape_of(columns), _Table(columns)
    blank = np.array([table[role].blank for role in shape.answer or shape.items])
    table.drop(np.logical_and.reduce(blank), "not answered")
    names, frames = (table.beside(shape.items, ending) for ending in ("name", "frame"))
    for role in () if shape.ranks_in_a_row else (*shape.items, *names, *frames):
        table.drop_bad(role, table[role].blank, "names no item")
    if "annotator" in table.columns:
        long = table["annotator"].where(lambda name: len(name) > MAX_NAME_LENGTH)
        table.drop_bad("annotator", long, "is too long for a name")

    groups = levels = None
    choice, items = np.full(len(table), Choice.LEFT, np.int8), shape.items
    if shape.ranks_in_a_row:
        groups, levels = _unpivot(table, shape, first)
        items = items[:1]
    elif shape.answer == ("odd",):
        _put_first(table, items, _chosen(table, "odd", [items], first))
    elif shape.answer == ("choice",):
        places = _chosen(table, "choice", [way[-2:] for way in (items, names) if way], first)
        choice = np.where(places == UNDECIDED, Choice.CANT_TELL, places).astype(np.int8)
    elif shape.answer:
        groups, levels = _in_groups(table, shape)
    if shape.answer != ("choice",):
        choice = np.full(len(table), Choice.LEFT if groups is None else NONE, np.int8)

    get, unknown = table.columns.get, np.full(len(table), np.nan)
    numbers, named = [table[role] for role in items], [table[role] for role in names]
    if named or layout.indices:
        cells = ItemCells(named, positions=numbers)
    else:
        cells = ItemCells(numbers, counts_from=layout.counts_from)
    cells = replace(cells, study_id=_only_value(get("study")), videos=get("video"))
    taken = get("response_s") or get("response_ms")
    status, sampler, time = get("status"), get("sampler"), get("time")
    return FileAnswers(
        shape.kind,
        replace(cells, frames=[table[role] for role in frames]),
        choice,
        shape.answer == ("choice",),
        get("annotator"),
        moments(time) if time else unknown,
        taken.numbers(optional=True) / (1 if get("response_s") else 1000) if taken else unknown,
        reasons(sampler) if sampler else np.full(len(table), Reason.IMPORTED, np.int8),
        get("id"),
        status.where(lambda text: text.casefold() == "rejected") if status else unknown == 0,
        _only_value(get("construct")),
        groups,
        levels,
        table.left_out,
    )


def _chosen(table: _Table, role: str, ways: Sequence[Sequence[str]], first: str | None) -> Indices:
    """Each row's option, after the rows that name none have been left out."""
    places = chosen(table[role], [[table[each] for each in way] for way in ways], first)
    bad = places == NONE if role == "choice" else places < 0  # only a choice may be UNDECIDED
    table.drop_bad(role, bad, "is none of the items shown")
    return places[~bad]


def _put_first(table: _Table, roles: Sequence[str], places: Indices) -> None:
    cells, width = Column.interleaved([table[role] for role in roles]), len(roles)
    order = np.argsort(np.arange(width) != places[:, None], axis=1, kind="stable")
    for role, column in zip(roles, order.T, strict=True):
        table.columns[role] = cells.take(np.arange(len(places)) * width + column)


def _unpivot(table: _Table, shape: Shape, first: str | None) -> tuple[Indices, np.ndarray]:
    """Turn a row a ranking into a row an item. Returns each new row's ranking and level."""
    width, ends = len(shape.items), np.empty((len(table), 0), np.int32)
    for role in shape.answer:
        before = table[role].row_numbers
        places = _chosen(table, role, [shape.items], first)
        ends = np.column_stack([ends[np.isin(before, table[role].row_numbers)], places])
    if "worst" in shape.answer:
        table.drop(same := ends[:, 0] == ends[:, 1], "one item as both the most and the least")
        ends = ends[~same]
    levels = np.ones((len(table), width)) * (1 if shape.answer else np.arange(width))
    for end, level in zip(ends.T, (0, 2), strict=False):
        levels[np.arange(len(table)), end] = level
    cells = Column.interleaved([table[role] for role in shape.items])
    there = ~cells.blank  # some rankings may be shorter
    groups = np.repeat(np.arange(len(table), dtype=np.int32), width)[there]
    table.keep(groups)
    table.columns[shape.items[0]] = cells.take(there)
    return groups, levels.ravel()[there]


def _in_groups(table: _Table, shape: Shape) -> tuple[Indices, np.ndarray]:
    """Each row's sort and level. With no column for the sort, each person gave one answer."""
    (role,) = shape.answer
    if "sort" in table.columns:
        table.drop_bad("sort", table["sort"].blank, "names no sort")
    if role == "place":
        table.drop_bad(role, table[role].where(lambda t: to_number(t) is None), "is not a number")
    numbers = np.array(list(map(to_number, table[role].texts)), float)[table[role].codes]
    if np.isnan(numbers).any():
        numbers = -1.0 - value_codes(table[role].mapped(name_key))[0]
    if "sort" not in table.columns:
        return np.zeros(len(table), np.int32), numbers
    return value_codes(table["sort"].mapped(name_key))[0], numbers


def _only_value(column: Column | None) -> str:
    """The text that all the column's filled cells must hold."""
    if column is None:
        return ""
    first = next(filter(None, column.texts), "")
    other = column.where(lambda text: text not in ("", first))
    column.refuse(other, "differs from the rows above. Import each batch from its own file")
    return first
