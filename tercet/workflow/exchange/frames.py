"""Writing out the frames as annotators saw them."""

import re
import shutil
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors
from tercet.io.formats.csv_out import Cells, write_csv
from tercet.io.formats.outputs import table
from tercet.progress import Progress, no_progress
from tercet.study import Study
from tercet.workflow.exchange.frame_names import frame_names
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import has_frames

FRAME_LIST = "frames.csv"
_FRAME_FILE = re.compile(r"item_\d{6}_[0-9a-f]{8,12}(_\d+ms)?\.jpg")
_LIST = table("list of frames", "file,video,time_s,source_time_s")


def write_frames(
    study_path: Path,
    study: Study,
    folder: Path,
    progress: Progress = no_progress,
    replace: bool = False,
) -> None:
    """Copy every cached frame into `folder`, in place of all that were written there before.

    The list comes last, to show that all is there.
    """
    if not has_frames(study):
        raise InputError(f"{study_path} has items with no pictures, so there are no frames.")
    if folder.is_dir():
        _LIST.check(folder / FRAME_LIST, replace)
    files = [f"{name}.jpg" for name in frame_names(study)]
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # Earlier frames that the study no longer has may be of a video that was erased.
        for name in {file.name for file in folder.iterdir()}.difference(files):
            if _FRAME_FILE.fullmatch(name):
                (folder / name).unlink()
        for item, name in enumerate(files):
            progress(item / study.n_items)
            (folder / name).unlink(missing_ok=True)  # a file of this name shows the same frame
            shutil.copyfile(frame_file(study_path, study, item), folder / name)
    columns: dict[str, Cells] = {
        "file": files,
        "video": [study.videos[video].name for video in study.items["video"].tolist()],
        "time_s": study.items["time_s"],
        "source_time_s": study.items["source_time_s"],
    }
    write_csv(folder / FRAME_LIST, _LIST, columns, replace)
