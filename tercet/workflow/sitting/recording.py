"""From what a person did to the rows that a study keeps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tercet.study import (
    CHANNELS,
    MARK,
    MIN_ITEMS,
    Choice,
    Question,
    Response,
    Study,
    Table,
    Unratable,
    blank_answers,
)
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sources.table import source_of


class Given(NamedTuple):
    answers: Table
    members: Table | None
    marks: Table


def as_rows(
    study: Study, question: Question, response: Response | Unratable, answer_id: int | None = None
) -> Given:
    """The caller fills in who answered, and when."""
    row, settings = blank_answers(1), study.settings
    row["id"] = row["id"] if answer_id is None else answer_id
    row["construct"], row["kind"] = question.construct, question.kind
    row["reason"], row["sides_known"] = question.reason, True
    videos = study.items["video"][list(question.items)]
    row["clip_s"] = settings.clip_s if any(source_of(study.videos[v]).plays for v in videos) else 0
    row["channels"] = CHANNELS.index(settings.channels)
    marks = np.empty(0, MARK)
    if isinstance(response, Unratable):
        marks = np.array([(row["id"][0], question.items[at]) for at in response.places], MARK)
        question, response = _without_marked(question, response)
    return Given(row, ASKED[question.kind].store(row, question, response), marks)


def _without_marked(question: Question, marked: Unratable) -> tuple[Question, Response]:
    """A sort goes on without the items that were marked. Any other answer is "can't tell"."""
    kept = [place for place in range(len(marked.bins)) if place not in marked.places]
    if len(kept) < MIN_ITEMS:
        return question, Choice.CANT_TELL

    def rest(each: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(each[place] for place in kept)

    expected = rest(question.expected) if isinstance(question.expected, tuple) else None
    return replace(question, items=rest(question.items), expected=expected), rest(marked.bins)
