"""Read answers from any table: by a layout that its header shows, or by the roles given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.answer_rows import FileAnswers, read_answers
from tercet.io.formats.cell_meanings import value_codes
from tercet.io.formats.cells import Row
from tercet.io.formats.columns import Rows, column_key, given_key, list_in, quoted, to_number
from tercet.io.formats.layouts import GIVEN, LAYOUTS, Layout
from tercet.io.formats.roles import FIRST, Roles, describes_a_question, shape_of
from tercet.io.formats.table import NoHeaderError, OpenTable, open_table
from tercet.progress import Progress, no_progress

_ADVICE = "Say what each column is with --columns"
_EXPECTED = (
    "reference, nearer and farther, or other columns of answers that Tercet knows. "
    f"{_ADVICE}; for slider ratings, use the fuse command"
)


@dataclass(frozen=True, eq=False)
class AnswerFile:
    path: Path
    format: str
    n_rows: int
    answers: FileAnswers
    notes: list[str]


def read_answer_file(
    path: Path, given: Roles | None = None, progress: Progress = no_progress
) -> AnswerFile:
    """Read a file's answers. If `given` has only column numbers, the file has no header."""
    roles = dict(given or {})
    first = roles.pop(FIRST, None)
    keys = {given_key(name) for name in roles.values()}
    explicit = describes_a_question(roles)
    by_number = explicit and all(map(str.isdecimal, keys))

    def is_header(found: Sequence[str]) -> bool:
        if by_number:
            return sum(map(bool, found)) > 1 and len(found) >= max(map(int, keys))
        # One that lacks a column is still a header, so that the error can name the column.
        return len(keys & set(found)) > len(keys) // 2 if explicit else bool(_nearest(found))

    if explicit:
        shape_of(roles)
    with open_table(path, is_header, ", ".join(roles.values()) if explicit else _EXPECTED) as table:
        table = table.without_header() if by_number else table
        layouts = [GIVEN] if explicit else _nearest(table.keys)
        lacking = [name for name in roles.values() if given_key(name) not in table.keys]
        if lacking := lacking or layouts[0].lacking(table.keys):
            advice = "" if roles else f" {_ADVICE}."
            raise NoHeaderError(path, f"{table.source} has no column {quoted(lacking[0])}.{advice}")
        mappings = [layout.roles(table.keys) | roles for layout in layouts]
        if explicit:  # a column that has a role already has no second one by its name
            mappings = [
                {r: n for r, n in mappings[0].items() if r in roles or given_key(n) not in keys}
            ]
        wanted = {given_key(name) for mapping in mappings for name in mapping.values()}
        guessed_pairs = not explicit and "more" in mappings[0]
        rows = table.read(_unique(table) if guessed_pairs else wanted, progress)
    if not len(rows):
        raise InputError(f"{table.source} has a header, but no answers.")
    layout, answers = _best_reading(rows, layouts, mappings, first)
    if guessed_pairs:
        _refuse_a_third_item(path, rows, mappings[0])
    others = [name for name, key in zip(table.header, table.keys, strict=True) if key not in wanted]
    if answers.annotators is None and any(others) and table.headed:
        table.notes.append("If a column says who answered, name it: --columns annotator=COLUMN.")
    return AnswerFile(path, layout.title, len(rows), answers, list(dict.fromkeys(table.notes)))


def first_rows(path: Path, headed: bool, count: int) -> tuple[Row, list[Row]]:
    """The columns as `read_answer_file` takes their names, and some rows, to show to a user."""
    with open_table(path, lambda keys: sum(map(bool, keys)) > 1, "two columns or more") as table:
        table = table if headed else table.without_header()
        rows = table.first_rows(100)
    names, columns = [], []
    for place, name in enumerate(table.header):
        cells = [row[place] for row in rows]
        lists = list(map(list_in, cells))
        n_entries = min(max(map(len, lists), default=0), 12)
        names += [f"{name}[{entry}]" for entry in range(n_entries)] or [name]
        entries = [["".join(each[k : k + 1]) for each in lists] for k in range(n_entries)]
        columns += entries or [cells]
    shown = [list(row) for row in zip(*columns, strict=True)]
    # Experiments also log their instructions and pauses, which are rows with few cells.
    fullest = sorted(range(len(shown)), key=lambda row: -sum(map(bool, shown[row])))[:count]
    return names, [shown[row] for row in sorted(fullest)]


def _unique(table: OpenTable) -> list[str]:
    """The columns that can be read: those that a layout wants, and those whose name is unique."""
    wanted = {column_key(n) for layout in LAYOUTS for n in layout.roles(table.keys).values()}
    return [key for key in table.keys if key in wanted or table.keys.count(key) == 1]


def _nearest(keys: Sequence[str]) -> list[Layout]:
    """The layouts whose columns are all there, or else one that lacks just one of several."""
    whole = [layout for layout in LAYOUTS if not layout.lacking(keys)]
    kinds = [shape_of(layout.roles(keys)).kind for layout in whole]
    nearly = [each for each in LAYOUTS if len(each.lacking(keys)) == 1 and len(each.needs) > 2]
    return [each for each, kind in zip(whole, kinds, strict=True) if kind == kinds[0]] or nearly[:1]


def _best_reading(
    rows: Rows, layouts: Sequence[Layout], mappings: Sequence[Roles], first: str | None
) -> tuple[Layout, FileAnswers]:
    """Of the layouts that fit a file, prefer one that names its items, and then the first."""
    readings, errors = [], []
    for layout, mapping in zip(layouts, mappings, strict=True):
        columns = {role: rows.given(name) for role, name in mapping.items()}
        try:
            readings.append((layout, read_answers(columns, layout, first)))
        except InputError as error:
            errors.append(error)
            continue
        if readings[-1][1].items.shown and not any(r[1].items.shown for r in readings[:-1]):
            named = any(to_number(text) is None for text in readings[-1][1].items.shown[0].texts)
            if named or len(readings) == 1:
                return readings[-1]
    if not readings:
        raise errors[0]
    return readings[0]


def _refuse_a_third_item(path: Path, rows: Rows, roles: Roles) -> None:
    """Refuse a winner and a loser if another column may be the reference of a triplet."""
    used = [rows[name] for name in roles.values()]
    for column in rows.columns.values():
        if column in used or len(column.texts) > 2 * (len(rows[roles["more"]].texts) + 2):
            continue
        third, more, less = value_codes(column, rows[roles["more"]], rows[roles["less"]])
        among_items = np.isin(third, np.append(more, less)).mean() > 0.5
        if len(column.texts) > 2 and among_items and ((third != more) & (third != less)).all():
            raise NoHeaderError(
                path,
                f"{column.source} may hold pairs, or triplets whose reference is in column "
                f"{quoted(column.name)}. {_ADVICE}.",
            )
