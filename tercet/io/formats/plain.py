"""Answers as Tercet writes them for other programs. `layouts.py` reads the plain tables back."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints
from tercet.io.formats import outputs
from tercet.io.formats.csv_out import Cells, write_columns, write_table
from tercet.io.formats.exports import TABLE, Content, ExportFormat
from tercet.io.formats.roles import Export
from tercet.study import Choice, Kind, Reason, triplet_rows

_SHOWN = ("reference", "left", "right")
LOG = outputs.table("log of answers", r"construct,annotator,kind,[\w,]*,(in_label|right_time_s)")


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


def write_log(file: BinaryIO, content: Content) -> None:
    """Write every choice with all that is known about it, for a lab's own analysis."""
    study, answers = content.study, content.answers
    used = [study.evidence(each)["id"] for each in range(len(study.constructs))]

    def named(column: str, names: Iterable[object]) -> NDArray[Any]:
        return np.array([*names, ""], object)[answers[column]]  # NONE picks the last

    excluded = np.array([study.excluded(each) for each in range(len(study.constructs))], np.int8)
    videos = [study.videos[video].name for video in study.items["video"].tolist()]
    table = {
        "construct": named("construct", (construct.name for construct in study.constructs)),
        "annotator": named("annotator", (person.name for person in study.annotators)),
        "kind": named("kind", (kind.exported_name for kind in Kind)),
        "reason": named("reason", (reason.name.lower() for reason in Reason)),
        **{item: named(item, range(study.n_items)) for item in _SHOWN},
        "choice": named("choice", (choice.name.lower() for choice in Choice)),
        "sides_known": answers["sides_known"],
        "time": answers["time"].round(2),
        "response_s": answers["response_s"],
        "excluded": excluded[answers["construct"], answers["annotator"]],
        "in_label": np.isin(answers["id"], np.concatenate(used)).astype(np.int8),
        "clip_s": answers["clip_s"],
    }
    for item in _SHOWN:
        table[f"{item}_video"] = named(item, videos)
        table[f"{item}_time_s"] = named(item, study.items["time_s"].tolist())
    write_table(file, table, content.progress)


def write_cblearn(file: BinaryIO, content: Content) -> None:
    """Write reference, nearer and farther as an (m, 3) NumPy file, or CSV with no header."""
    triplets = triplet_rows(content.answers)
    if content.suffix == ".npy":
        np.save(file, triplets)
    else:
        write_columns(file, list(triplets.T))
