"""frames.csv, which says what moment of which video each picture shows."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.io.formats.columns import Column
from tercet.io.formats.table import OpenTable, open_table


@dataclass(frozen=True, eq=False)
class FrameList:
    files: Column
    videos: Column | None
    times: Floats


def is_frame_list(path: Path) -> bool:
    try:
        with _open(path):
            return True
    except InputError:
        return False


def read_frame_list(path: Path) -> FrameList:
    with _open(path) as table:
        rows = table.read(["file", "video", "time_s"])
    rows = rows.take(np.isfinite(rows["time_s"].numbers()))
    return FrameList(rows["file"], rows.get("video"), rows["time_s"].numbers())


def _open(path: Path) -> AbstractContextManager[OpenTable]:
    return open_table(path, lambda keys: {"file", "times"} <= set(keys), "file and time_s")
