"""A time series that ELAN shows beside its video."""

from typing import BinaryIO

import numpy as np

from tercet.io.formats.exports import Content


def write(file: BinaryIO, content: Content) -> None:
    (series,) = content.series
    names = [name for name in ("label", "lower", "upper", "derivative") if name in series.columns]
    # ELAN takes a header without "#" for data, and a time without a point for milliseconds.
    file.write(f"#time,{','.join(names)}\n".encode())
    rows = np.column_stack([series.times, *(series.columns[name] for name in names)])
    for time_s, *values in rows[np.isfinite(series.columns["label"])]:
        cells = ",".join(f"{value:.6f}" for value in values).replace("nan", "NaN")
        file.write(f"{time_s:.3f},{cells}\n".encode())
