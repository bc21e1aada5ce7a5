"""Every triplet and direction answer with all that is known about it, for a lab's own analysis."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats import outputs
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import Content
from tercet.study import Choice, Kind, Reason

_ITEMS = ("reference", "left", "right")
OUTPUT = outputs.table("log of answers", r"construct,annotator,kind,[\w,]*,(in_label|right_time_s)")


def write(file: BinaryIO, content: Content) -> None:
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
        **{item: named(item, range(study.n_items)) for item in _ITEMS},
        "choice": named("choice", (choice.name.lower() for choice in Choice)),
        "sides_known": answers["sides_known"],
        "time": answers["time"].round(2),
        "response_s": answers["response_s"],
        "excluded": excluded[answers["construct"], answers["annotator"]],
        "in_label": np.isin(answers["id"], np.concatenate(used)).astype(np.int8),
        "clip_s": answers["clip_s"],
    }
    for item in _ITEMS:
        table[f"{item}_video"] = named(item, videos)
        table[f"{item}_time_s"] = named(item, study.items["time_s"].tolist())
    write_table(file, table, content.progress)
