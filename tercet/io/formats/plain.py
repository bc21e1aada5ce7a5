"""Plain answers: `reference,nearer,farther[,annotator]`, with items counted from 0."""

from typing import BinaryIO

import numpy as np

from tercet.io.formats.answers import AnswerFormat, FileAnswers, ItemCells, durations
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import Content
from tercet.io.formats.table import Rows
from tercet.study import Choice, triplet_rows

_ITEMS = ("reference", "nearer", "farther")
_NAMES = tuple(f"{column}_name" for column in _ITEMS)
ANNOTATOR = ("annotator", "annotator_id", "rater", "participant", "worker")
RESPONSE = ("response_s", "response_time", "response_time_s")


def _read(rows: Rows) -> FileAnswers:
    cells = [rows[column] for column in _ITEMS]
    names = [column for column in map(rows.get, _NAMES) if column and "" not in column.texts]
    return FileAnswers(
        ItemCells(names, cells) if len(names) == 3 else ItemCells(cells, counts_from=0),
        np.full(len(rows), Choice.LEFT, np.int8),
        sides_known=False,
        annotators=rows.get(*ANNOTATOR),
        response_s=durations(rows.get(*RESPONSE)),
    )


PLAIN = AnswerFormat("plain answers", _ITEMS, (*_NAMES, *ANNOTATOR, *RESPONSE), _read)


def write(file: BinaryIO, content: Content) -> None:
    study, answers = content.study, content.answers
    triplets = triplet_rows(answers).T
    people = np.array([person.name for person in study.annotators], object)
    table = dict(zip(_ITEMS, triplets, strict=True)) | {"annotator": people[answers["annotator"]]}
    if study.item_names:
        table |= zip(_NAMES, np.array(study.item_names, object)[triplets], strict=True)
    write_table(file, table, content.progress)
