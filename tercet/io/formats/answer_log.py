"""The log: a row for every question that was answered, for a lab's own analysis."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats import outputs
from tercet.io.formats.csv_out import Cells, write_table
from tercet.io.formats.exports import Content
from tercet.study import Choice, Kind, Reason, Study, Table

_SHOWN = ("reference", "left", "right")
_LAST_COLUMNS = "in_label|right_time_s|not_ratable"  # in each release so far
OUTPUT = outputs.table("log of answers", rf"construct,annotator,kind,[\w,]*,({_LAST_COLUMNS})")


def write(file: BinaryIO, content: Content) -> None:
    """Scripts read the columns by name or by place, so new ones go at the end."""
    study, answers = content.study, content.answers
    used = [study.evidence(each)["id"] for each in range(len(study.constructs))]

    def named(column: str, names: Iterable[object]) -> NDArray[Any]:
        return np.array([*names, ""], object)[answers[column]]  # NONE picks the last

    excluded = np.array([study.excluded(each) for each in range(len(study.constructs))], np.int8)
    videos = [study.videos[video].name for video in study.items["video"].tolist()]
    table: dict[str, Cells] = {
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
    table |= _sets(study, answers, videos)
    table["not_ratable"] = _marked(study, answers)
    write_table(file, table, content.progress)


def _sets(study: Study, answers: Table, videos: Sequence[str]) -> dict[str, Cells]:
    """The items of each ranking or sort in the order shown, and where each was put."""
    members, sizes = study.members_of(answers)
    items, edges = members["item"], [0, *np.cumsum(sizes).tolist()]

    def lists(cells: list[Any]) -> list[str]:
        return [_as_list(cells[start:stop]) for start, stop in pairwise(edges)]

    given = zip(lists((members["bin"] + 1).tolist()), answers["choice"].tolist(), strict=True)
    return {
        "shown": lists(items.tolist()),
        "placed": ["" if choice == Choice.CANT_TELL else places for places, choice in given],
        "shown_video": lists([videos[item] for item in items.tolist()]),
        "shown_time_s": lists(study.items["time_s"][items].round(6).tolist()),
    }


def _marked(study: Study, answers: Table) -> Cells:
    marked: dict[int, list[int]] = {}
    for answer, item in study.marks.tolist():
        marked.setdefault(answer, []).append(item)
    return [_as_list(marked.get(answer, [])) for answer in answers["id"].tolist()]


def _as_list(cells: Sequence[Any]) -> str:
    """JSON, since a video's name may hold any character that could separate the entries."""
    return json.dumps(cells, ensure_ascii=False) if cells else ""
