"""The study file, as described in docs/file-format.md."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from tercet.errors import InputError
from tercet.io.atomic import replacing
from tercet.io.media.streams import VIDEO_SUFFIXES
from tercet.io.study.tables import (
    as_records,
    as_rows,
    decoded,
    read_table,
    text_array,
    write_array,
    write_records,
    write_text,
)
from tercet.io.study.upgrades import FORMAT_VERSION, upgraded
from tercet.study import (
    ADOPTION,
    ANSWER,
    ITEM,
    NONE,
    RETRACTION,
    SORT_MEMBER,
    Annotator,
    Choice,
    Construct,
    Curve,
    Kind,
    Reason,
    SavedLabel,
    Settings,
    Study,
    Video,
)
from tercet.version import __version__

FORMAT = "tercet-study"
SUFFIX = ".h5"
SUFFIXES = (SUFFIX, ".hdf5")

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_TEXTS = ("id", "name", "packed_for")
_RECORDS = {
    "videos": Video,
    "constructs": Construct,
    "annotators": Annotator,
    "labels": SavedLabel,
    "curves": Curve,
}
_TABLES = {
    "items": ITEM,
    "answers": ANSWER,
    "rulings": ANSWER,
    "sort_members": SORT_MEMBER,
    "retractions": RETRACTION,
    "adoptions": ADOPTION,
}
# What h5py raises for a damaged file depends on where the damage lies.
_DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError)


class DamagedStudyError(InputError):
    def __init__(self, path: Path) -> None:
        advice = " `tercet restore STUDY` brings back its newest backup."
        advice = advice if path.with_suffix(".backups").is_dir() else ""
        super().__init__(f"{path} is damaged, or is not a Tercet study.{advice}")
        self.path = path


@contextmanager
def hdf5_image(image: io.BytesIO, file_format: str, version: int) -> Iterator[h5py.File]:
    """An HDF5 file built in memory: on a full disk, HDF5's own writing crashes the process."""
    # The 1.8 layout has checksums on its metadata, and every MATLAB and R reads it.
    with h5py.File(image, "w", libver=("v108", "v108")) as file:
        write_text(file, "format", file_format)
        file.attrs["format_version"] = version
        write_text(file, "tercet_version", __version__)
        yield file


def write_tables(group: h5py.Group, study: Study) -> None:
    for name in _TEXTS:
        write_text(group, name, getattr(study, name))
    write_records(group, "settings", Settings, [study.settings])
    for name, kind in _RECORDS.items():
        write_records(group, name, kind, getattr(study, name))
    for name in _TABLES:
        write_array(group, name, getattr(study, name))
    write_array(group, "item_names", text_array(study.item_names))


def write_study(path: Path, study: Study) -> None:
    """When this returns, the study is on disk."""
    image = io.BytesIO()
    with hdf5_image(image, FORMAT, FORMAT_VERSION) as file:
        write_tables(file, study)
    with replacing(path) as output:
        output.write(image.getbuffer())


def read_study(path: Path) -> Study:
    """In today's format, whichever version the file has."""
    try:
        source = path.open("rb")
    except FileNotFoundError:
        raise InputError(f"There is no study at {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with source, h5py.File(source, "r") as file:
            study = _read_tables(file, _checked_version(path, file))
    except InputError:
        raise
    except _DAMAGE as error:
        raise DamagedStudyError(path) from error
    _refuse_the_unknown(path, study)
    if not _references_hold(study):
        raise DamagedStudyError(path)
    return study


def saved_version(path: Path) -> int:
    """Of a study that has been read. With its file gone, the one that it would be saved in."""
    with suppress(*_DAMAGE), path.open("rb") as source, h5py.File(source, "r") as file:
        return int(file.attrs["format_version"])
    return FORMAT_VERSION


def is_study(path: Path) -> bool:
    """Whether `path` is a study, counting HDF5 too damaged to tell, which may hold answers."""
    if not path.is_file():
        return False
    with path.open("rb") as source:
        if source.read(len(_SIGNATURE)) != _SIGNATURE:
            return False
        try:
            with h5py.File(source, "r") as file:
                return _format_of(file) == FORMAT
        except _DAMAGE:
            return True


def looks_like_a_study(path: Path) -> bool:
    """Whether to open `path` as a study, and not as a video."""
    return path.suffix.lower() in SUFFIXES or is_study(path)


def check_output(path: Path) -> None:
    """Call before a long job, so that it does not fail at its end."""
    if is_study(path):
        raise InputError(f"{path} is a study, and Tercet never overwrites one. Use another name.")
    if path.suffix.lower() in VIDEO_SUFFIXES:
        raise InputError(f"{path} is the name of a video, and Tercet never overwrites one.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


@contextmanager
def writing_output(path: Path) -> Iterator[BinaryIO]:
    """How every export, plot and report is written: whole, and never over a study."""
    check_output(path)
    with replacing(path) as file:
        yield file


def _format_of(file: h5py.File) -> str:
    if "format" not in file.attrs:
        return ""
    name = file.attrs["format"]
    return decoded(name) if isinstance(name, bytes) else str(name)


def _checked_version(path: Path, file: h5py.File) -> int:
    found = _format_of(file)
    if found != FORMAT:
        what = "an export from Tercet" if found.startswith("tercet") else "another program's file"
        raise InputError(f"{path} is not a Tercet study: it is {what}.")
    version = int(file.attrs["format_version"])
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was saved by a newer Tercet (format {version}; this one reads "
            f"up to {FORMAT_VERSION}). Update Tercet to open it."
        )
    return version


def _read_tables(file: h5py.File, version: int) -> Study:
    tables = upgraded({name: read_table(node) for name, node in file.items()}, version)
    parts: dict[str, Any] = {name: decoded(file.attrs[name]) for name in _TEXTS}
    (parts["settings"],) = as_records(tables, "settings", Settings)
    parts |= {name: as_records(tables, name, kind) for name, kind in _RECORDS.items()}
    parts |= {name: as_rows(tables[name], layout) for name, layout in _TABLES.items()}
    return Study(**parts, item_names=tuple(map(decoded, tables["item_names"][""])))


def _refuse_the_unknown(path: Path, study: Study) -> None:
    """A label that passed over answers which this release cannot read would be wrong."""
    for rows in (study.answers, study.rulings):
        for column, known in (("kind", Kind), ("reason", Reason), ("choice", (NONE, *Choice))):
            if len(
                unknown := rows[column][(rows[column] < min(known)) | (rows[column] > max(known))]
            ):
                raise InputError(
                    f"{path} holds answers of a {column} ({unknown[0]}) that this Tercet does "
                    "not know. Update Tercet to open it."
                )


def _references_hold(study: Study) -> bool:
    """Kernels do not check bounds, so a file edited by hand must not reach them."""
    answers, n_items = study.answers, study.n_items
    limits: list[tuple[Any, Any, int]] = [
        (study.items["video"], 0, len(study.videos)),
        (answers["annotator"], 0, len(study.annotators)),
        (study.sort_members["item"], 0, n_items),
        (study.adoptions["construct"], 0, len(study.constructs)),
    ]
    for rows in (answers, study.rulings):
        side_floor = np.where(rows["kind"] == Kind.SORT, NONE, 0)
        limits += [
            (rows["construct"], 0, len(study.constructs)),
            (rows["reference"], np.where(rows["kind"] == Kind.TRIPLET, 0, NONE), n_items),
            (rows["left"], side_floor, n_items),
            (rows["right"], side_floor, n_items),
        ]
    return bool(study.constructs) and all(
        np.all((low <= column) & (column < high)) for column, low, high in limits
    )
