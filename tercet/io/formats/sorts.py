"""Sorts: `sort,item,bin[,annotator]`, a row for each item of each sort, items counted from 0."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats.answers import AnswerFormat, ItemCells, durations
from tercet.io.formats.plain import ANNOTATOR, RESPONSE
from tercet.io.formats.table import Column, Rows
from tercet.study import Floats, Study, Table

_COLUMNS = ("sort", "item", "bin")
_NAME = "item_name"


@dataclass(frozen=True, eq=False)
class FileSorts:
    """Each column has an entry for every row of the file."""

    items: ItemCells
    sorts: Column  # any name, which need only differ from the same annotator's other sorts
    bins: Column  # any name
    annotators: Column | None
    response_s: Floats | float
    construct: str = ""
    # Sorts are told apart by what they say: "sort 7" of one file need not be that of the next.
    answer_ids: None = None
    times: float = np.nan


def _read(rows: Rows) -> FileSorts:
    for name in ("sort", "bin"):
        rows[name].refuse(rows[name].where(lambda text: not text), f"names no {name}")
    names, cells = rows.get(_NAME), [rows["item"]]
    named = names is not None and "" not in names.texts
    return FileSorts(
        ItemCells([names], cells) if names and named else ItemCells(cells, counts_from=0),
        rows["sort"],
        rows["bin"],
        rows.get(*ANNOTATOR),
        durations(rows.get(*RESPONSE)),
    )


SORTS = AnswerFormat("sorts", _COLUMNS, (_NAME, *ANNOTATOR, *RESPONSE), _read)


def columns(
    study: Study, sorts: Table, members: Table, sizes: NDArray[np.int64]
) -> dict[str, NDArray[Any]]:
    """For writing. Items come in the order shown, and bins have the numbers that were shown."""
    people = np.array([person.name for person in study.annotators], object)
    sort = np.repeat(np.arange(len(sorts)), sizes)
    table = dict(zip(_COLUMNS, (sort + 1, members["item"], members["bin"] + 1), strict=True))
    table |= {
        "annotator": people[sorts["annotator"][sort]],
        "response_s": sorts["response_s"][sort],
    }
    if study.item_names:
        table[_NAME] = np.array(study.item_names, object)[members["item"]]
    return table
