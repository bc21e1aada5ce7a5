"""What is special about the events that BORIS exports, aggregated or as a row an event."""

import re
from collections.abc import Sequence

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.io.formats.columns import Column, Rows, column_key, to_number
from tercet.io.formats.table import OpenTable
from tercet.io.formats.trace_table import groups_of

NO_SUBJECT = "no focal subject"
_STATUS = ("status", "behaviortype")
_OFFSET = "timeoffsets"
_OF_A_STATE = re.compile(r"observationid|subject|behavior|modifier\w*")


def recognises(keys: Sequence[str]) -> bool:
    return "behavior" in keys and any(key in keys for key in ("observationid", *_STATUS))


def is_event_log(keys: Sequence[str]) -> bool:
    """Whether a state has one row for its start, and another for its stop."""
    return {"behavior", "time"} <= set(keys) and any(key in keys for key in _STATUS)


def columns(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key in (*_STATUS, _OFFSET) or _OF_A_STATE.fullmatch(key)]


def paired(rows: Rows, times: Floats) -> tuple[Floats, Mask]:
    """Each row's end, and which rows are events. The end is NaN where there is no pair."""
    status = rows.get(*_STATUS)
    assert status is not None
    starts, stops = (status.where(lambda t, w=word: t.upper() == w) for word in ("START", "STOP"))  # type: ignore[misc]
    ends, is_event = np.where(starts | stops, np.nan, times), np.ones(len(rows), bool)
    state = [column for key, column in rows.columns.items() if _OF_A_STATE.fullmatch(key)]
    for _, which in groups_of(state):
        which = which[np.argsort(times[which], kind="stable")]
        closed = starts[which[:-1]] & stops[which[1:]]
        ends[which[:-1][closed]] = times[which[1:][closed]]
        is_event[which[1:][closed]] = False
    return ends, is_event


def offsets(table: OpenTable, rows: Rows) -> Floats:
    """What BORIS added to each row's time in the recording. Early versions say it above."""
    above = (row[1] for row in table.above if len(row) > 1 and column_key(row[0]) == _OFFSET)
    seconds = np.full(len(rows), to_number(next(above, "")) or 0.0)
    if column := rows.get(_OFFSET):
        seconds = np.nan_to_num(column.numbers(allow_missing=True))
    if seconds.any():
        table.notes.append(f"{table.source}: its time offset was subtracted from its times.")
    return seconds


def in_one_recording(rows: Rows, files: Column) -> Mask:
    """False for the rows of an observation whose times run on through several recordings."""
    several = np.zeros(len(rows), bool)
    for _, which in groups_of([rows.get("observationid")], len(rows)):
        several[which] = len(np.unique(files.codes[which])) > 1
    several |= files.where(lambda text: ";" in text)
    problem = "is one of several recordings of an observation, whose times run on through them all"
    files.tolerate(several, problem, optional=True)
    return ~several
