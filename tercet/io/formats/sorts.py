"""Sorts: `sort,item,bin[,annotator]`, a row for each item of each sort, items counted from 0."""

from typing import BinaryIO

import numpy as np

from tercet.io.formats import outputs
from tercet.io.formats.answers import AnswerFormat, FileSorts, durations
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import Content
from tercet.io.formats.plain import ANNOTATOR, RESPONSE, own_items
from tercet.io.formats.table import Rows

_COLUMNS = ("sort", "item", "bin")
_NAME, _FRAME = "item_name", "item_frame"
OUTPUT = outputs.table("export of sorts", f"sort,item,bin,annotator,response_s(,{_NAME})?,{_FRAME}")


def _read(rows: Rows) -> FileSorts:
    for name in ("sort", "bin"):
        rows[name].refuse(rows[name].where(lambda text: not text), f"names no {name}")
    return FileSorts(
        own_items(rows, ["item"]),
        rows["sort"],
        rows["bin"],
        rows.get(*ANNOTATOR),
        durations(rows.get(*RESPONSE)),
    )


SORTS = AnswerFormat("sorts", _COLUMNS, (_NAME, _FRAME, *ANNOTATOR, *RESPONSE), _read)


def write(file: BinaryIO, content: Content) -> None:
    """Items come in the order shown, and bins have the numbers that were shown."""
    study, sorts = content.study, content.answers
    members, sizes = study.members_of(sorts)
    people = np.array([person.name for person in study.annotators], object)
    sort = np.repeat(np.arange(len(sorts)), sizes)
    table = dict(zip(_COLUMNS, (sort + 1, members["item"], members["bin"] + 1), strict=True))
    table |= {
        "annotator": people[sorts["annotator"][sort]],
        "response_s": sorts["response_s"][sort],
    }
    if study.item_names:
        table[_NAME] = np.array(study.item_names, object)[members["item"]]
    table[_FRAME] = np.array(content.frames, object)[members["item"]]
    write_table(file, table, content.progress)
