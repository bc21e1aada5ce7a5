"""Labels with all that they rest on, as HDF5 that explains itself. See docs/exporting.md."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO

import h5py
import numpy as np

from tercet.errors import InputError
from tercet.io.formats.exports import Content, FitFacts, stacked
from tercet.io.formats.trace import Trace
from tercet.io.formats.trace_table import label_traces
from tercet.io.study.file import hdf5_image, write_tables
from tercet.io.study.tables import decoded, text_array, write_array, write_records, write_text
from tercet.study import Choice, Kind, Reason

FORMAT = "tercet-labels"
FORMAT_VERSION = 1


def _legend(codes: type[IntEnum]) -> str:
    names = (code.exported_name if isinstance(code, Kind) else code.name.lower() for code in codes)
    return ", ".join(f"{value} {name}" for value, name in enumerate(names))


_MEANINGS = {
    "video": "The video of each row.",
    "construct": "What each row's label measures.",
    "time_s": "Seconds after the video's first frame. NaN for items that are in no order.",
    "label": "The label. NaN where the answers support no value.",
    "lower": "The lower edge of the 90% band. NaN where the method gives none.",
    "upper": "The upper edge of the 90% band. NaN where the method gives none.",
    "n_answers": "How many answers hold the nearest sampled item.",
    "derivative": "The label's change per second.",
    "item": "The item's name, or a segment's text.",
    "speaker": "Whose segment it is.",
    "start_s": "Where the item's range starts.",
    "end_s": "Where it ends.",
    "fits": "A row a construct. Where direction_known is 0, the label may be upside down.",
    "study": "The study's tables. Rows refer to each other by position, counted from 0.",
    "study/answers": (
        f"Every answer given. kind: {_legend(Kind)}. reason: {_legend(Reason)}. "
        f"choice: {_legend(Choice)}. -1 means none. The label leaves out excluded annotators, "
        "retractions, cant_tell, and practice, sentinel and repeat questions."
    ),
}


def write(file: BinaryIO, content: Content) -> None:
    image = io.BytesIO()
    with hdf5_image(image, FORMAT, FORMAT_VERSION) as root:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        for name, text in {**content.remarks, "exported_at": now}.items():
            write_text(root, name, text)
        root.attrs["direction_known"] = int(all(fit.direction_known for fit in content.fits))
        for name, column in stacked(content.series).items():
            is_text = column.dtype == object
            write_array(root, name, text_array(column.tolist()) if is_text else column)
        write_records(root, "fits", FitFacts, content.fits)
        # The study's last label would be mistaken for this one.
        write_tables(root.create_group("study"), replace(content.study, labels=()))
        for name, meaning in _MEANINGS.items():
            if name in root:
                write_text(root[name], "description", meaning)
    file.write(image.getbuffer())


def read(path: Path) -> list[Trace]:
    try:
        with path.open("rb") as source, h5py.File(source, "r") as file:
            videos = list(map(decoded, file["video"][()]))
            constructs = list(map(decoded, file["construct"][()]))
            times, values = file["time_s"][()], file["label"][()]
            ranges = np.array([file["start_s"], file["end_s"]]) if "end_s" in file else None
        return label_traces(videos, constructs, times, values, ranges)
    except (OSError, KeyError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path.name} is not a label over time that Tercet exported. Export a study first."
        ) from error
