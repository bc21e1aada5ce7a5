"""A folder of images as a study's frames."""

import functools
import hashlib
import math
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.media.frames import frame_path, write_frame
from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.study import Study, Video
from tercet.study.codes import digest
from tercet.workflow.sources.cache import has_all_frames, video_folder
from tercet.workflow.sources.items import check_count, natural_key, with_item_names, with_samples
from tercet.workflow.sources.source import Source

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"})


class Images(Source):
    name = "images"
    has_pictures = shows = True

    def takes(self, file: Path, segmented: bool) -> bool:
        return file.is_dir()

    def identified(self, file: Path, draft: Video) -> Video:
        if draft.crop or draft.channel or draft.segments:
            raise InputError(f"{file} is a folder of images: it has no box, channel or segments.")
        listing = _listing(checked_images(file))
        return Video(file.resolve().name, self.name, draft.path, listing, ordered=draft.ordered)

    def identities(self, study: Study, index: int) -> list[str]:
        contents = study.items["content"]
        return [
            digest(f"{study.item_names[item]} {contents[item]}")[:12]
            for item in study.items_of(index)
        ]

    def is_ready(self, study_path: Path, study: Study, index: int) -> bool:
        return has_all_frames(study_path, study, index)

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        """Keep each image as a frame. Known items keep their image by name."""
        from tercet.io.media.picture import read_image

        study = store.study
        video, known = study.videos[index], study.items_of(index)
        folder = (store.path.parent / video.path).resolve()
        if not folder.is_dir():
            raise InputError(
                f'The images of "{video.name}" are no longer in {folder}. Put them back.'
            )
        names = list(study.item_names[known.start : known.stop])
        names = names or [file.name for file in files_in(folder, IMAGE_SUFFIXES)]
        cache, contents = video_folder(store.path, study, index), []
        white = functools.cache(lambda: _white(folder, names, progress))
        for position, name in enumerate(names):
            progress(position / len(names))
            # Until the study has its items, a cached frame may be of another image.
            if known and frame_path(cache, position).is_file():
                continue
            contents.append(_content(folder / name))
            was = study.items["content"][known[position]] if known else 0
            if was and was != contents[-1]:
                raise _changed(folder / name)
            # Format 1 kept only the images' sizes.
            first_unknown = known and not was and len(contents) == 1
            if first_unknown and _listing([folder / each for each in names]) != video.fingerprint:
                raise _changed(f"An image in {folder}")
            write_frame(read_image(folder / name, white), frame_path(cache, position))
        if not video.complete:
            store.update(lambda old: _with_images(old, index, names, contents))
        return ()


def _white(folder: Path, names: list[str], progress: Progress) -> int:
    """The value of white in 16-bit images, which may use only 10, 12 or 14 of the bits."""
    from tercet.io.media.picture import brightest

    highest = 0
    for name in names:
        progress(math.nan)
        highest = max(highest, brightest(folder / name))
    return next(2**bits - 1 for bits in range(8, 17, 2) if highest < 2**bits)


def _changed(what: object) -> InputError:
    return InputError(
        f"{what} is not the picture that the study was made with, which its answers are about. "
        "Put the first one back. To use new pictures, add them in a folder of their own."
    )


def _listing(files: list[Path]) -> str:
    sizes = (file.stat().st_size if file.is_file() else None for file in files)
    return digest("\n".join(f"{f.name} {size}" for f, size in zip(files, sizes, strict=True)))[:32]


def _content(image: Path) -> int:
    try:
        with image.open("rb") as file:
            return int(hashlib.file_digest(file, "sha256").hexdigest()[:15], 16)
    except OSError as error:
        raise InputError(f"Cannot read {image}: {error.strerror}.") from error


def checked_images(folder: Path) -> list[Path]:
    files = files_in(folder, IMAGE_SUFFIXES)
    check_count(len(files), f"{folder} has {len(files):,} JPEG, PNG, TIFF, WebP or BMP images")
    return files


def files_in(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    """The folder's files with these suffixes, in natural order: 2.png before 10.png."""
    files = (
        file
        for file in folder.iterdir()
        # macOS leaves a hidden twin of each file on other systems' drives.
        if file.suffix.lower() in suffixes and not file.name.startswith(".") and file.is_file()
    )
    return sorted(files, key=lambda file: (natural_key(file.stem), file.name))


def _with_images(study: Study, index: int, names: list[str], contents: list[int]) -> Study:
    study = with_samples(study, index, np.full(len(names), np.nan), complete=True)
    run = study.items_of(index)
    study.items["content"][run.start : run.stop] = contents[: len(run)]
    return with_item_names(study, dict(zip(study.items_of(index), names, strict=False)))
