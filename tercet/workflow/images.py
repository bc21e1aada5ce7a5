"""A folder of images as a study's frames."""

from pathlib import Path

from tercet.errors import InputError
from tercet.io.frames import cache_image, frame_path
from tercet.progress import Progress
from tercet.study import Study
from tercet.workflow.exchange.item_names import natural_key
from tercet.workflow.media import IMAGE_SUFFIXES, video_folder


def image_files(folder: Path) -> list[Path]:
    """In the order in which people count: 2.png before 10.png."""
    files = (
        file
        for file in folder.iterdir()
        # macOS leaves a hidden twin of each file on other systems' drives.
        if file.suffix.lower() in IMAGE_SUFFIXES
        and not file.name.startswith(".")
        and file.is_file()
    )
    return sorted(files, key=lambda file: (natural_key(file.stem), file.name))


def cache_images(study_path: Path, study: Study, index: int, progress: Progress) -> list[str]:
    """Keep each image as a frame, and return their names. Known items keep their image by name."""
    source, known = study.videos[index], study.items_of(index)
    folder = (study_path.parent / source.path).resolve()
    if not folder.is_dir():
        raise InputError(f'The images of "{source.name}" are no longer in {folder}. Put them back.')
    names = list(study.item_names[known.start : known.stop])
    names = names or [file.name for file in image_files(folder)]
    cache = video_folder(study_path, study, index)
    for position, name in enumerate(names):
        progress(position / len(names))
        # Before the items are fixed, a cached frame may be of another image.
        if not known or not frame_path(cache, position).is_file():
            cache_image(folder / name, frame_path(cache, position))
    return names
