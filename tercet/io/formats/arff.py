"""The gold standard files of the AVEC challenges and RECOLA."""

import csv
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.cells import MAX_BYTES
from tercet.io.formats.columns import column_key
from tercet.io.formats.exports import Content
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import label_traces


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


def read(path: Path) -> list[Trace]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is too large.")
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = (line.strip() for line in file if line.strip()[:1] not in ("", "%"))
            names = []
            while (line := next(lines, "@data")).lower() != "@data":
                if line.lower().startswith("@attribute"):
                    names.append(column_key(line.split()[1]))
            wanted = [names.index(name) for name in ("instancename", "frametime", "goldstandard")]
            rows = csv.reader(lines, quotechar="'", escapechar="\\", skipinitialspace=True)
            videos, *numbers = zip(*([row[place] for place in wanted] for row in rows), strict=True)
        times, values = (np.array([cell.replace("?", "nan") for cell in c], float) for c in numbers)
        return label_traces(list(videos), [""] * len(videos), times, values)
    except (ValueError, IndexError, csv.Error) as error:
        raise InputError(
            f"{path.name} does not hold rows of Instance_name, frameTime and GoldStandard."
        ) from error
