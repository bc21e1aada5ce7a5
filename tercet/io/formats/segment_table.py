"""Segments from any table: text with or without a header, a workbook, or JSON."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.errors import InputError
from tercet.io.formats import boris
from tercet.io.formats.cells import (
    HEAD_ROWS,
    WORKBOOKS,
    IsHeader,
    Row,
    Sheet,
    json_sheets,
    open_sheets,
    read_json,
    read_text,
    sheet_of,
)
from tercet.io.formats.columns import Column, Rows, column_key, given_key, quoted, rows_in_words
from tercet.io.formats.roles import Roles
from tercet.io.formats.segment import Segment, SegmentFile, Track
from tercet.io.formats.segment_columns import (
    UNIT,
    check_times,
    elan_tiers,
    has_times,
    roles_by_name,
    roles_by_place,
    seconds_in,
    unit_of,
)
from tercet.io.formats.table import NoHeaderError, OpenTable, no_header, tables_in
from tercet.io.formats.trace_table import groups_of, milliseconds, to_seconds
from tercet.study import name_key

_EXPECTED = 'the columns "start_s" and "end_s", or others that --columns names'
_ELAN_OFFSET = re.compile(r"#file.*offset: ([1-9]\d*)")
_FILE_OFFSET = "fileoffsets"  # Raven's times run on through all the files that it opened together
_WHOSE = ("file", "tier", "speaker")  # in the order of a Track
_WORD_LISTS = ("words", "word_segments", "tokens")


def read(path: Path, given: Roles) -> SegmentFile:
    """If `given` has a start and only column numbers, the file needs no header."""
    found, roles = SegmentFile(path.name), dict(given)
    unit = roles.pop(UNIT, None)
    is_first_row = partial(_is_first_row, roles)
    with _sheets(path, is_first_row) as sheets:
        tables = list(tables_in(path, sheets, is_first_row, _EXPECTED))
        # Beside a sheet whose header names times, other sheets of numbers are no segments.
        tables = [each for each in tables if has_times(_roles_of(roles, each.header))] or tables
        for table in tables:
            tier = table.sheet_name if len(tables) > 1 else ""
            _add(found, *_with_roles(path, table, roles), unit, tier)
            found.notes += table.notes
    return found


@contextmanager
def _sheets(path: Path, is_first_row: IsHeader) -> Iterator[Iterable[Sheet]]:
    suffix = path.suffix.lower()
    if suffix == ".json":
        yield json_sheets(path, read_json(path, _without_words))
        return
    lines = [] if suffix in WORKBOOKS else read_text(path).split("\n")
    if any(is_first_row(_tabbed([line])[0]) for line in lines[:HEAD_ROWS] if "\t" in line):
        yield [sheet_of(_tabbed(lines), separator="\t")]
    elif suffix == ".lab":
        yield [sheet_of([line.split(maxsplit=2) for line in lines], separator=" ")]
    else:
        with open_sheets(path, is_first_row) as sheets:
            yield sheets


def _tabbed(lines: list[str]) -> list[Row]:
    """Spreadsheets quote cells, but in Whisper's and Audacity's files a quotation mark is text."""
    with suppress(csv.Error):
        rows = list(csv.reader((f"{line}\n" for line in lines), delimiter="\t", strict=True))
        # A cell with both a line break and a tab has swallowed the next row.
        if not any("\n" in cell and "\t" in cell for row in rows for cell in row):
            return rows
    return [line.split("\t") for line in lines]


def _without_words(record: dict[str, Any]) -> dict[str, Any]:
    """Drop the words that speech recognisers list within their sentences, and beside them."""
    if not record.keys().isdisjoint(("start", "timestamps", "segments", "utterances")):
        for name in _WORD_LISTS:
            if isinstance(record.get(name), list):
                del record[name]
    return record


def _is_by_number(given: Roles) -> bool:
    return "start" in given and all(name.isdecimal() for name in given.values())


def _roles_of(given: Roles, header: Row) -> dict[str, str]:
    """The roles that were given, and those that the header shows for its other columns."""
    keys = list(map(column_key, header))
    taken = set(map(given_key, given.values()))
    roles = roles_by_name([key for key in keys if key not in taken])
    if boris.is_event_log(keys) and "start" not in given:
        roles |= {"start": "time", "end": "time"}
    if "duration" in given:
        roles.pop("end", None)
    return roles | dict(given)


def _is_first_row(given: Roles, row: Row) -> bool:
    """Whether this is the header, or the first row of a table that has none."""
    row = [cell.strip() for cell in row]
    if _is_by_number(given):
        return to_seconds("".join(row[int(given["start"]) - 1 :][:1])) is not None
    roles, keys = _roles_of(given, row), set(map(column_key, row))
    # A header that lacks one of its times is still a header, so that the error can name it.
    times = [roles[role] for role in ("start", "end", "duration") if role in roles]
    if has_times(roles) and not keys.isdisjoint(map(given_key, times)):
        return True
    return "start" not in given and bool(roles_by_place(row))


def _with_roles(path: Path, table: OpenTable, given: Roles) -> tuple[OpenTable, dict[str, str]]:
    """The table, with numbers for its columns if it has no header, and each role's column."""
    above = [row for row in table.above if sum(map(bool, row)) > 1 and row[0][:5] != "#file"]
    roles = _roles_of(given, table.header)
    if _is_by_number(given):
        roles = dict(given)
    elif not has_times(roles):
        # A row of words is a header that Tercet does not know, and one with a time is a slip.
        if above[1:] or (above and all(to_seconds(cell) is None for cell in above[0])):
            raise no_header(path, _EXPECTED, above[0])
        places = roles_by_place(table.header).items()
        roles = {role: place for role, place in places if place not in given.values()} | dict(given)
    check_times(roles)
    if all(roles[role].isdecimal() for role in ("start", "end", "duration") if role in roles):
        if above:
            table.notes.append(
                f"{table.source}: left out {quoted(', '.join(above[0]))} at its top."
            )
        # Audacity's first label may have no text, and then no cell for it.
        table = table.without_header(least_width=3)
        if roles.get("text") not in table.keys and "text" not in given:
            roles.pop("text", None)
    if lacking := [name for name in roles.values() if given_key(name) not in table.keys]:
        raise NoHeaderError(path, f"{table.source} has no column {quoted(lacking[0])}.")
    for row in table.above:
        if offset := _ELAN_OFFSET.match(" ".join(row)):
            table.notes.append(
                f"{table.source}: its recording has an offset of {offset[1]} ms, which ELAN adds "
                "to an export only if asked to. The .eaf file itself leaves no doubt."
            )
    tiers_are_columns = elan_tiers(table.keys) and given.keys().isdisjoint(("text", "tier"))
    if tiers_are_columns:  # a tier may be called "text" or "speaker"
        roles = {r: n for r, n in roles.items() if r in given or n not in elan_tiers(table.keys)}
    return table, roles


def _add(found: SegmentFile, table: OpenTable, roles: Roles, unit: str | None, sheet: str) -> None:
    """Add a table's rows. `sheet` is their tier, where the file has several tables."""
    keys = table.keys
    used = list(map(given_key, roles.values()))
    tiers = [] if "text" in roles or "tier" in roles else elan_tiers(keys)
    tiers = [key for key in tiers if key not in used]
    special = boris.columns(keys) if boris.recognises(keys) else [_FILE_OFFSET]
    rows = table.read([*used, *tiers, *special])
    if not table.headed:  # Audacity puts a label's frequencies on a line of their own
        rows = rows.take(~rows.given(roles["start"]).where(lambda text: text == "\\"))
    columns = {role: rows.given(name) for role, name in roles.items()}
    columns |= {role: _spelled_alike(columns[role]) for role in _WHOSE if role in columns}
    starts, ends, usable = _times(table, rows, columns, unit)
    if not (unit or unit_of(given_key(roles["start"])) or _has_clocks(columns["start"]).any()):
        found.states_unit = False
        are_whole = not (starts[usable] % 1).any()
        found.like_whisper = are_whole and {"start", "end", "text"} <= set(keys)
    if (files := columns.get("file")) and len(set(files.texts) - {""}) > 1:
        unnamed = files.where(lambda text: not text)
        files.tolerate(unnamed, "names no recording", optional=True)
        usable &= ~unnamed
    whose = [columns.get(role) for role in _WHOSE]
    layers = _layers(table, rows, columns.get("text"), tiers)
    times = np.column_stack([starts, ends]).tolist()
    for (recording, tier, speaker), which in groups_of(whose, len(rows)):
        for name, texts, has_segment in layers:
            track = Track(recording, name or tier or sheet, speaker)
            for row in which[usable[which] & has_segment[which]].tolist():
                start_s, end_s = times[row]
                found.add(track, Segment(start_s, end_s, texts[row] if texts else ""))


def _spelled_alike(column: Column) -> Column:
    """Each name as it was first written, whatever its case. A placeholder for nobody is blank."""
    spellings = dict.fromkeys((boris.NO_SUBJECT, "n/a", "nan", "<na>"), "")
    return column.mapped(lambda text: spellings.setdefault(name_key(text), text))


def _layers(
    table: OpenTable, rows: Rows, texts: Column | None, tiers: list[str]
) -> list[tuple[str, Column | None, Mask]]:
    """For each column that is a tier: its name, its texts, and the rows that it has."""
    every = np.ones(len(rows), bool)
    if len(tiers) < 2:
        return [(rows[tiers[0]].name, rows[tiers[0]], every) if tiers else ("", texts, every)]
    filled = [rows[tier].where(bool) for tier in tiers]
    if len(empty := rows.row_numbers[~np.any(filled, axis=0)]):
        problem = f"left out {len(empty):,} with no text in any tier ({rows_in_words(empty)})"
        table.notes.append(f"{table.source}: {problem}.")
    return [(rows[tier].name, rows[tier], own) for tier, own in zip(tiers, filled, strict=True)]


def _times(
    table: OpenTable, rows: Rows, columns: Mapping[str, Column], unit: str | None
) -> tuple[Floats, Floats, Mask]:
    """Each row's start and end in its own recording, and whether the row is to be read."""
    usual = unit or unit_of(column_key(columns["start"].name)) or "s"

    def seconds(column: Column) -> Floats:
        return _seconds(column, unit or unit_of(column_key(column.name)) or usual)

    starts, files = seconds(columns["start"]), columns.get("file")
    if boris.is_event_log(table.keys) and columns["start"] is columns.get("end"):
        ends, usable = boris.paired(rows, starts)
    else:
        ends = (
            seconds(columns["end"]) if "end" in columns else starts + seconds(columns["duration"])
        )
        usable = np.isfinite(ends)
    shifts = np.zeros(len(rows))
    if boris.recognises(table.keys):
        shifts = -boris.offsets(table, rows)
        usable &= boris.in_one_recording(rows, files) if files else True
    elif files and column_key(files.name) in ("beginfile", "beginpath"):
        if within := rows.get(_FILE_OFFSET):
            shifts = within.numbers() - starts
        elif len(files.texts) > 1:
            raise InputError(
                f"The times of {table.source} run on through several recordings. In Raven, add "
                'the measurement "File Offset", and save the table again.'
            )
    return starts + shifts, ends + shifts, usable & np.isfinite(starts + shifts)


def _has_clocks(column: Column) -> Mask:
    return column.where(lambda text: ":" in text)


def _seconds(column: Column, unit: str) -> Floats:
    """The cells as times: numbers of this unit, or as on a clock. A bad one is noted, and NaN."""
    is_clock = _has_clocks(column)
    plain = column.mapped(lambda text: "0" if ":" in text else text) if is_clock.any() else column
    length_s = seconds_in(unit)
    numbers = milliseconds(plain) if length_s == 0.001 else plain.numbers() * length_s
    clocks = [to_seconds(text) if ":" in text else 0 for text in column.texts]
    seconds = np.array(clocks, float)[column.codes]
    column.tolerate(np.isnan(seconds), "is not a time")
    return np.where(is_clock, seconds, numbers)
