"""Discovered attributes as tables for other programs."""

from pathlib import Path

import numpy as np

from tercet.io.formats import outputs
from tercet.io.formats.csv_out import Cells, write_csv
from tercet.study import Kind, Study
from tercet.workflow.results.attributes import Attributes

ATTRIBUTES = outputs.table("table of attributes", r"video,time_s(,item)?(,attribute_\d(_[xy])?)+")
FOLLOWED = outputs.table(
    "table of who sorted by what", r"answer,kind,annotator(,attribute_\d)+,none"
)


def write_attributes(path: Path, study: Study, found: Attributes, replace: bool = False) -> None:
    """A row an item and a column an attribute; for a map, a column for each of its axes."""
    videos = np.array([video.name for video in study.videos], object)
    table: dict[str, Cells] = {
        "video": videos[study.items["video"]],
        "time_s": study.items["time_s"],
    }
    if study.item_names:
        table["item"] = study.item_names
    for number, points in enumerate(found.maps, 1):
        endings = ("",) if points.shape[1] == 1 else ("_x", "_y")
        for ending, values in zip(endings, points.T, strict=True):
            table[f"attribute_{number}{ending}"] = values.round(6)
    write_csv(path, ATTRIBUTES, table, replace)


def write_followed(path: Path, study: Study, found: Attributes, replace: bool = False) -> None:
    """A row an answer: the chance that it followed each attribute, or none."""
    people = np.array([person.name for person in study.annotators], object)
    answers, fit = found.answers, found.fit
    table: dict[str, Cells] = {
        "answer": np.arange(len(answers)) + 1,
        "kind": [Kind(kind).exported_name for kind in answers["kind"]],
        "annotator": people[answers["annotator"]],
    }
    for number, weights in enumerate(fit.weights.T, 1):
        table[f"attribute_{number}"] = (weights * (1 - fit.strays)).round(4)
    write_csv(path, FOLLOWED, table | {"none": fit.strays.round(4)}, replace)
