"""Salmon's responses.csv."""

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
from tercet.io.formats.table import MISSING, Column, Rows
from tercet.study import Choice

_FILES = ("head_filename", "winner_filename", "loser_filename")


def _read(rows: Rows) -> FileAnswers:
    rows, left_out = without_unanswered(rows, "winner")
    choice = side_of(rows["winner"], rows["left"], rows["right"])
    positions = [rows["head"], rows["left"], rows["right"]]
    files: list[Column] = [
        column
        for column in map(rows.get, _FILES)
        if column and MISSING.isdisjoint(map(str.casefold, column.texts))
    ]
    shown = []
    if len(files) == len(_FILES):
        head, winner, loser = files
        left_won = choice == Choice.LEFT
        shown = [head, winner.mixed(loser, left_won), loser.mixed(winner, left_won)]
    return FileAnswers(
        ItemCells(shown, positions),
        choice,
        annotators=rows.get("puid"),
        times=moments(rows.get("time_received")),
        response_s=durations(rows.get("response_time")),
        reason=reasons(rows.get("sampler")),
        left_out=left_out,
    )


SALMON = AnswerFormat(
    "Salmon responses",
    ("head", "left", "right", "winner"),
    (*_FILES, "puid", "time_received", "response_time", "sampler"),
    _read,
)
