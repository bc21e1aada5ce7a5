"""Labels for ELAN: as a time series beside its video, or as a tier of annotations."""

import math
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np

from tercet.io.formats.exports import Content


def write_series(file: BinaryIO, content: Content) -> None:
    (series,) = content.series
    names = [name for name in ("label", "lower", "upper", "derivative") if name in series.columns]
    # ELAN takes a header without "#" for data, and a time without a point for milliseconds.
    file.write(f"#time,{','.join(names)}\n".encode())
    rows = np.column_stack([series.times, *(series.columns[name] for name in names)])
    for time_s, *values in rows[np.isfinite(series.columns["label"])]:
        cells = ",".join(f"{value:.6f}" for value in values).replace("nan", "NaN")
        file.write(f"{time_s:.3f},{cells}\n".encode())


def write_tier(file: BinaryIO, content: Content) -> None:
    from pympi import Eaf

    (series,) = content.series
    document = Eaf(author="Tercet")
    document.remove_tier("default")
    name = PurePosixPath(series.video.path).name
    kind = "audio/x-wav" if name.lower().endswith(".wav") else "unknown"
    document.add_linked_file(name, f"./{name}", kind)
    tiers: dict[str, int] = {}  # where each one's last annotation ends, as they must not overlap
    ranges = (series.columns[column].tolist() for column in ("start_s", "end_s", "label"))
    for start_s, end_s, value in zip(*ranges, strict=True):
        start, end = round(1000 * start_s), round(1000 * end_s)
        if math.isnan(value) or start == end:
            continue
        new = f"{series.construct.name} ({len(tiers) + 1})" if tiers else series.construct.name
        tier = next((tier for tier, free_from in tiers.items() if free_from <= start), new)
        if tier not in tiers:
            document.add_tier(tier)
        document.add_annotation(tier, start, end, f"{value:.4g}")
        tiers[tier] = end
    with TemporaryDirectory() as folder:  # the library writes only to a path
        document.to_file(str(path := Path(folder) / "label.eaf"))
        file.write(path.read_bytes())
