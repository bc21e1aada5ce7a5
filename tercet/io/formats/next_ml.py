"""Answers from NEXT: its current export numbers the items, and the older one names them."""

from functools import partial

from tercet.io.formats.answers import (
    AnswerFormat,
    FileAnswers,
    ItemCells,
    durations,
    moments,
    reasons,
    side_of,
    without_unanswered,
)
from tercet.io.formats.table import Rows

_NUMBERED = ("center_id", "left_id", "right_id", "winner_id")
_NAMED = ("Center", "Left", "Right", "Answer")
_ANNOTATOR = ("participant_uid", "Participant ID")
_TIME = ("timestamp_answer_received", "timestamp_query_generated", "Timestamp")
_RESPONSE = ("response_time", "Response Time (s)")
_OTHERS = (*_ANNOTATOR, *_TIME, *_RESPONSE, "alg_label")


def _read(names: tuple[str, ...], rows: Rows) -> FileAnswers:
    rows, left_out = without_unanswered(rows, names[-1])
    center, left, right, winner = (rows[name] for name in names)
    cells = [center, left, right]
    return FileAnswers(
        ItemCells((), cells) if names is _NUMBERED else ItemCells(cells),
        side_of(winner, left, right),
        annotators=rows.get(*_ANNOTATOR),
        times=moments(rows.get(*_TIME)),
        response_s=durations(rows.get(*_RESPONSE)),
        reason=reasons(rows.get("alg_label")),
        left_out=left_out,
    )


NEXT = AnswerFormat("NEXT responses", _NUMBERED, _OTHERS, partial(_read, _NUMBERED))
OLDER_NEXT = AnswerFormat("NEXT responses, older layout", _NAMED, _OTHERS, partial(_read, _NAMED))
