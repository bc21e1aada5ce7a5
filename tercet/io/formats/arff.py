"""The gold standard files of the AVEC challenges and RECOLA."""

import re
from typing import BinaryIO

import numpy as np

from tercet.io.formats.exports import Content


def write(file: BinaryIO, content: Content) -> None:
    (series,) = content.series
    columns = {"frameTime": series.times, "GoldStandard": series.columns["label"]}
    if "derivative" in series.columns:
        columns["Derivative"] = series.columns["derivative"]
    attributes = "".join(f"@attribute {name} numeric\n" for name in columns)
    file.write(
        f"@relation GOLDSTANDARD\n@attribute Instance_name string\n{attributes}@data\n".encode()
    )
    instance = _text(series.video.name)
    for row in np.column_stack(list(columns.values())).round(6):
        cells = ",".join(map(repr, row.tolist())).replace("nan", "?")
        file.write(f"{instance},{cells}\n".encode(errors="replace"))


def _text(name: str) -> str:
    if re.fullmatch(r"\w[\w.-]*", name):
        return name
    return "'" + re.sub(r"['\\]", r"\\\g<0>", " ".join(name.split())) + "'"
