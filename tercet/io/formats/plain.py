"""Answers as Tercet writes them for other programs. `layouts.py` reads the plain tables back."""

from collections.abc import Mapping
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from tercet.arrays import Ints
from tercet.io.formats import outputs
from tercet.io.formats.csv_out import Cells, write_columns, write_table
from tercet.io.formats.exports import TABLE, Content, ExportFormat
from tercet.io.formats.roles import Export
from tercet.study import Kind, triplet_rows


def answer_format(export: Export, kinds: tuple[Kind, ...]) -> ExportFormat:
    if export.row_an_item:
        write, others, items = _write_members, "annotator,response_s", export.columns[1:2]
    else:
        write, others, items = _write_choices, "annotator", export.columns
    names, frames = ("".join(f",{item}_{way}" for item in items) for way in ("name", "frame"))
    header = f"{','.join(export.columns)},{others}({names})?{frames}"
    output = outputs.table(f"export of {export.name}", header)
    writer = partial(write, export.columns)
    return ExportFormat(export.title, TABLE, writer, output, kinds, names_people=True)


def _write_choices(columns: tuple[str, ...], file: BinaryIO, content: Content) -> None:
    """Write a row an answer: its items, counted from 0, with the chosen option before the other."""
    items = dict(zip(columns, triplet_rows(content.answers).T[-len(columns) :], strict=True))
    table = {**items, "annotator": _people(content)} | _item_names(content, items)
    write_table(file, table, content.progress)


def _write_members(columns: tuple[str, ...], file: BinaryIO, content: Content) -> None:
    """Write a row for each item of each answer, in the order shown, with its bin or place."""
    answer, item, level = columns
    members, sizes = content.study.members_of(content.answers)
    which = np.repeat(np.arange(len(sizes)), sizes)
    table = {answer: which + 1, item: members["item"], level: members["bin"] + 1}
    table["annotator"] = _people(content)[which]
    table["response_s"] = content.answers["response_s"][which]
    write_table(file, table | _item_names(content, {item: members["item"]}), content.progress)


def _people(content: Content) -> Any:
    names = np.array([person.name for person in content.study.annotators], object)
    return names[content.answers["annotator"]]


def _item_names(content: Content, items: Mapping[str, Ints]) -> dict[str, Cells]:
    ways = {"name": content.study.item_names, "frame": content.frames}
    return {
        f"{column}_{way}": np.array(names, object)[numbers]
        for way, names in ways.items()
        for column, numbers in items.items()
        if names
    }


def write_cblearn(file: BinaryIO, content: Content) -> None:
    """Write reference, nearer and farther as an (m, 3) NumPy file, or CSV with no header."""
    triplets = triplet_rows(content.answers)
    if content.suffix == ".npy":
        np.save(file, triplets)
    else:
        write_columns(file, list(triplets.T))
