"""Labels that are no text table: Tercet's HDF5 export, and AVEC's gold standard (ARFF)."""

import csv
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.formats.cells import MAX_BYTES
from tercet.io.formats.columns import column_key
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import MAX_TIME_S


def read_hdf5(path: Path) -> list[Trace]:
    import h5py

    from tercet.io.study.tables import decoded

    try:
        with path.open("rb") as source, h5py.File(source, "r") as file:
            videos, constructs = (
                list(map(decoded, file[key][()])) for key in ("video", "construct")
            )
            times, values = file["time_s"][()], file["label"][()]
        return _traces(videos, constructs, times, values)
    except (OSError, KeyError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path.name} is not a label over time that Tercet exported. Export a study first."
        ) from error


def read_arff(path: Path) -> list[Trace]:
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
        return _traces(list(videos), [""] * len(videos), times, values)
    except (ValueError, IndexError, csv.Error) as error:
        raise InputError(
            f"{path.name} does not hold rows of Instance_name, frameTime and GoldStandard."
        ) from error


def _traces(videos: list[str], constructs: list[str], times: Floats, values: Floats) -> list[Trace]:
    rows_of: dict[tuple[str, str], list[int]] = {}
    for row, whose in enumerate(zip(videos, constructs, strict=True)):
        rows_of.setdefault(whose, []).append(row)
    rising = all((np.diff(times[rows]) > 0).all() for rows in rows_of.values())
    if not (rising and (np.abs(times) <= MAX_TIME_S).all()) or np.isinf(values).any():
        raise ValueError("not values over time")
    return [
        Trace("label", times[rows], values[rows], False, *whose) for whose, rows in rows_of.items()
    ]
