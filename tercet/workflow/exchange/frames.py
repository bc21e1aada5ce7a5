"""Writing out the frames as annotators saw them."""

import shutil
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors
from tercet.io.formats.csv_out import Cells, write_csv
from tercet.io.media.frames import frame_path
from tercet.progress import Progress, no_progress
from tercet.study import Study
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import has_pictures

FRAME_LIST = "frames.csv"


def frame_name(item: int) -> str:
    """An item's file name outside the study. It holds the item's number, counted from 0."""
    return f"item_{item:06d}{frame_path(Path(), 0).suffix}"


def write_frames(
    study_path: Path, study: Study, folder: Path, progress: Progress = no_progress
) -> None:
    """Copy every cached frame into `folder`. The list comes last, so it vouches for them."""
    if not has_pictures(study):
        raise InputError(f"{study_path} has items with no pictures, so there are no frames.")
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for item in range(study.n_items):
            progress(item / study.n_items)
            shutil.copyfile(frame_file(study_path, study, item), folder / frame_name(item))
    columns: dict[str, Cells] = {
        "file": [frame_name(item) for item in range(study.n_items)],
        "video": [study.videos[video].name for video in study.items["video"].tolist()],
        "time_s": study.items["time_s"],
        "source_time_s": study.items["source_time_s"],
    }
    write_csv(folder / FRAME_LIST, columns)
