"""Plain answers: `reference,nearer,farther[,annotator]`, with items counted from 0."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from tercet.io.formats import outputs
from tercet.io.formats.answers import AnswerFormat, FileAnswers, ItemCells, durations
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import Content
from tercet.io.formats.table import Column, Rows
from tercet.study import Choice, triplet_rows

_ITEMS = ("reference", "nearer", "farther")
_NAMES = tuple(f"{column}_name" for column in _ITEMS)
_FRAMES = tuple(f"{column}_frame" for column in _ITEMS)
OUTPUT = outputs.table(
    "export of answers", f"{','.join(_ITEMS)},annotator(,{','.join(_NAMES)})?,{','.join(_FRAMES)}"
)
ANNOTATOR = ("annotator", "annotator_id", "rater", "participant", "worker")
RESPONSE = ("response_s", "response_time", "response_time_s")


def own_items(rows: Rows, columns: Sequence[str]) -> ItemCells:
    """Columns of numbers from 0, with those that Tercet writes beside them where they are whole."""

    def beside(ending: str) -> list[Column]:
        found = [rows.get(f"{name}_{ending}") for name in columns]
        whole = [column for column in found if column and "" not in column.texts]
        return whole if len(whole) == len(columns) else []

    numbers, names, frames = [rows[name] for name in columns], beside("name"), beside("frame")
    if names:
        return ItemCells(names, numbers, frames=frames)
    return ItemCells(numbers, counts_from=0, frames=frames)


def _read(rows: Rows) -> FileAnswers:
    return FileAnswers(
        own_items(rows, _ITEMS),
        np.full(len(rows), Choice.LEFT, np.int8),
        sides_known=False,
        annotators=rows.get(*ANNOTATOR),
        response_s=durations(rows.get(*RESPONSE)),
    )


PLAIN = AnswerFormat("plain answers", _ITEMS, (*_NAMES, *_FRAMES, *ANNOTATOR, *RESPONSE), _read)


def write(file: BinaryIO, content: Content) -> None:
    study, answers = content.study, content.answers
    triplets = triplet_rows(answers).T
    people = np.array([person.name for person in study.annotators], object)
    table = dict(zip(_ITEMS, triplets, strict=True)) | {"annotator": people[answers["annotator"]]}
    if study.item_names:
        table |= zip(_NAMES, np.array(study.item_names, object)[triplets], strict=True)
    table |= zip(_FRAMES, np.array(content.frames, object)[triplets], strict=True)
    write_table(file, table, content.progress)
