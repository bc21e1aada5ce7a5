"""Mechanical Turk: a batch's input and template, and its results."""

import html
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from string import Template

import numpy as np

from tercet.arrays import Floats
from tercet.io.formats.answers import (
    AnswerFormat,
    FileAnswers,
    ItemCells,
    durations,
    without_unanswered,
)
from tercet.io.formats.table import Column, Rows, column_key
from tercet.study import NONE, Choice, Construct, Reason

_ITEMS = ("Input.Reference", "Input.A", "Input.B")
_CHOICES = {"optiona": Choice.LEFT, "optionb": Choice.RIGHT, "optionc": Choice.CANT_TELL}
_ZONES = {"PDT": "-0700", "PST": "-0800", "GMT": "+0000", "UTC": "+0000"}
# Hidden fields of our template, which come back with every answer.
_STUDY, _CONSTRUCT, _SAMPLING = "Answer.study", "Answer.construct", "Answer.sampling"


def _read(rows: Rows) -> FileAnswers:
    rows, left_out = without_unanswered(rows, "Answer.choice")
    answer = rows["Answer.choice"]
    choices = [_CHOICES.get(column_key(text), NONE) for text in answer.texts]
    choice = np.array(choices, np.int8)[answer.codes]
    answer.refuse(choice == NONE, "is not optionA, optionB or optionC")
    status, sampling = rows.get("AssignmentStatus"), rows.get(_SAMPLING)
    return FileAnswers(
        ItemCells([rows[name] for name in _ITEMS], study_id=_the_one(rows, _STUDY)),
        choice,
        annotators=rows.get("WorkerId"),
        times=_moments(rows.get("SubmitTime")),
        response_s=durations(rows.get("WorkTimeInSeconds")),
        reason=np.where(sampling.where("active".__eq__), Reason.ACTIVE, Reason.IMPORTED)
        if sampling
        else Reason.IMPORTED,
        answer_ids=rows.get("AssignmentId"),
        rejected=status.where(lambda text: text.casefold() == "rejected") if status else False,
        construct=_the_one(rows, _CONSTRUCT),
        left_out=left_out,
    )


def _the_one(rows: Rows, name: str) -> str:
    column = rows.get(name)
    first = next(filter(None, column.texts), "") if column else ""
    if column:
        other = column.where(lambda text: text not in ("", first))
        column.refuse(other, "differs from the rows above. Import each batch from its own file")
    return first


def _moments(column: Column | None) -> Floats | float:
    """Of "Mon Jul 30 17:50:45 PDT 2018". Each day and each time of day is parsed only once."""
    if column is None:
        return np.nan
    midnight, clock = cache(_midnight), cache(_seconds)
    moments = (midnight(text[:11] + text[20:]) + clock(text[11:19]) for text in column.texts)
    return np.fromiter(moments, float)[column.codes]


def _midnight(date: str) -> float:
    try:
        _, month, day, zone, year = date.split()
        # Not by %b, which follows the computer's language.
        number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
        return datetime.strptime(f"{year} {number} {day} {_ZONES[zone]}", "%Y %m %d %z").timestamp()
    except (ValueError, KeyError):
        return np.nan


def _seconds(clock: str) -> float:
    try:
        hours, minutes, seconds = map(int, clock.split(":"))
    except ValueError:
        return np.nan
    return 3600 * hours + 60 * minutes + seconds


MTURK = AnswerFormat(
    "Mechanical Turk results",
    (*_ITEMS, "Answer.choice"),
    (
        *("WorkerId", "AssignmentId", "AssignmentStatus", "SubmitTime", "WorkTimeInSeconds"),
        *(_STUDY, _CONSTRUCT, _SAMPLING),
    ),
    _read,
)


def input_columns(url: str, questions: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    reference, a, b = zip(*questions, strict=True)
    return {"url": [url] * len(questions), "Reference": reference, "A": a, "B": b}


def template(study_id: str, construct: Construct, instructions: str, sampling: str) -> str:
    """The page of one question. Mechanical Turk fills in ${url}, ${Reference}, ${A} and ${B}."""
    ends = (
        f"Low: {construct.low}. High: {construct.high}." if construct.low and construct.high else ""
    )
    texts = {
        "study": study_id,
        "construct": construct.name,
        "ends": ends,
        "instructions": instructions,
        "sampling": sampling,
    }
    page = (files("tercet") / "resources" / "mturk.html").read_text(encoding="utf-8")
    # A "$" of the user's must not start one of Mechanical Turk's variables.
    escaped = {name: html.escape(text).replace("$", "&#36;") for name, text in texts.items()}
    return Template(page).safe_substitute(escaped)
