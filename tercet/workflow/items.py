"""Items that are not video: a folder of images, or bare items that imported answers refer to."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.study import MAX_ITEMS, Study, Video
from tercet.workflow.images import image_files
from tercet.workflow.media import path_from_study
from tercet.workflow.sampling import MIN_ITEMS, sampled_items


def with_bare_items(study: Study, count: int, ordered: bool) -> Study:
    """For a study with no items yet. In time order, item k stands for k / rate seconds."""
    _check_count(count, f"That is {count:,}")
    source = Video("items", source="items", ordered=ordered, complete=True)
    items = sampled_items(0, np.arange(count) / study.settings.rate, study.settings.rate)
    return replace(study, videos=(source,), items=items)


def images_source(study_path: Path, folder: Path, name: str, ordered: bool) -> Video:
    """Its items join the study in `sampling.prepare`, like a video's."""
    files = checked_images(folder)
    listing = "\n".join(f"{file.name} {file.stat().st_size}" for file in files)
    return Video(
        name=name,
        source="images",
        path=path_from_study(study_path, folder),
        fingerprint=hashlib.sha256(listing.encode(errors="replace")).hexdigest()[:32],
        ordered=ordered,
    )


def checked_images(folder: Path) -> list[Path]:
    files = image_files(folder)
    _check_count(len(files), f"{folder} has {len(files):,} JPEG, PNG, TIFF, WebP or BMP images")
    return files


def _check_count(count: int, found: str) -> None:
    if not MIN_ITEMS <= count <= MAX_ITEMS:
        raise InputError(f"{found}, and a study holds from {MIN_ITEMS} to {MAX_ITEMS:,} items.")
