"""Answers as Tercet writes them for other programs. `layouts.py` reads them back."""

from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

import numpy as np

from tercet.arrays import Ints
from tercet.io.formats import outputs
from tercet.io.formats.csv_out import Cells, write_table
from tercet.io.formats.exports import Content
from tercet.study import triplet_rows

type Writer = tuple[Callable[[BinaryIO, Content], None], outputs.Output]


def choices(what: str, *columns: str) -> Writer:
    """A row an answer: its items, counted from 0, with the chosen option before the other."""

    def write(file: BinaryIO, content: Content) -> None:
        items = dict(zip(columns, triplet_rows(content.answers).T[-len(columns) :], strict=True))
        table = {**items, "annotator": _people(content)} | _beside(content, items)
        write_table(file, table, content.progress)

    return write, _output(what, ",".join([*columns, "annotator"]), *columns)


def groups(what: str, answer: str, level: str) -> Writer:
    """A row for each item of each answer, in the order shown, with its bin or place from 1."""

    def write(file: BinaryIO, content: Content) -> None:
        members, sizes = content.study.members_of(content.answers)
        which, items = np.repeat(np.arange(len(sizes)), sizes), {"item": members["item"]}
        table = {answer: which + 1, **items, level: members["bin"] + 1}
        table["annotator"] = _people(content)[which]
        table["response_s"] = content.answers["response_s"][which]
        write_table(file, table | _beside(content, items), content.progress)

    return write, _output(what, f"{answer},item,{level},annotator,response_s", "item")


def _people(content: Content) -> Any:
    names = np.array([person.name for person in content.study.annotators], object)
    return names[content.answers["annotator"]]


def _beside(content: Content, items: Mapping[str, Ints]) -> dict[str, Cells]:
    ways = {"name": content.study.item_names, "frame": content.frames}
    return {
        f"{column}_{way}": np.array(names, object)[numbers]
        for way, names in ways.items()
        for column, numbers in items.items()
        if names
    }


def _output(what: str, start: str, *items: str) -> outputs.Output:
    names, frames = ("".join(f",{item}_{way}" for item in items) for way in ("name", "frame"))
    return outputs.table(f"export of {what}", f"{start}({names})?{frames}")
