"""A label as annotations in an ELAN file: one for each item, over its range."""

import math
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from tercet.io.formats.exports import Content
from tercet.io.formats.outputs import Output

OUTPUT = Output("ELAN file", None)


def write(file: BinaryIO, content: Content) -> None:
    from pympi import Eaf

    (series,), document = content.series, Eaf(author="Tercet")
    document.remove_tier("default")
    name = PurePosixPath(series.video.path).name
    kind = "audio/x-wav" if name.lower().endswith(".wav") else "unknown"
    document.add_linked_file(name, f"./{name}", kind)
    tiers: dict[str, int] = {}  # and where each is free from: a tier cannot hold overlaps
    ranges = (series.columns[column].tolist() for column in ("start_s", "end_s", "label"))
    for start_s, end_s, value in zip(*ranges, strict=True):
        start, end = round(1000 * start_s), round(1000 * end_s)
        if math.isnan(value) or start == end:
            continue
        new = series.construct.name + f" ({len(tiers) + 1})" * bool(tiers)
        tier = next((tier for tier, free_from in tiers.items() if free_from <= start), new)
        if tier not in tiers:
            document.add_tier(tier)
        document.add_annotation(tier, start, end, f"{value:.4g}")
        tiers[tier] = end
    with TemporaryDirectory() as folder:  # the library writes only to a path
        document.to_file(str(path := Path(folder) / "label.eaf"))
        file.write(path.read_bytes())
