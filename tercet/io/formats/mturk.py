"""Mechanical Turk: a batch's input and template, and the dates in its results."""

import html
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from importlib.resources import files
from string import Template

import numpy as np

from tercet.study import Construct

_ZONES = {"PDT": "-0700", "PST": "-0800", "GMT": "+0000", "UTC": "+0000"}


def moment(text: str) -> float:
    """Of "Mon Jul 30 17:50:45 PDT 2018". Each day and each time of day is parsed only once."""
    return _midnight(text[:11] + text[20:]) + _seconds(text[11:19])


@lru_cache(maxsize=4096)
def _midnight(date: str) -> float:
    try:
        _, month, day, zone, year = date.split()
        # Not by %b, which follows the computer's language.
        number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
        return datetime.strptime(f"{year} {number} {day} {_ZONES[zone]}", "%Y %m %d %z").timestamp()
    except (ValueError, KeyError):
        return np.nan


@lru_cache(maxsize=86_400)
def _seconds(clock: str) -> float:
    try:
        hours, minutes, seconds = map(int, clock.split(":"))
    except ValueError:
        return np.nan
    return 3600 * hours + 60 * minutes + seconds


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
