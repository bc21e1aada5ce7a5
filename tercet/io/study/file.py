"""The study file, as described in docs/technical/file-format.md, and the folders beside it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

import h5py
import numpy as np
from numpy.typing import NDArray

from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors, open_patiently, replacing
from tercet.io.study import recent
from tercet.io.study.tables import (
    as_records,
    as_rows,
    columns_of,
    decoded,
    name_in_file,
    text_array,
    write_array,
    write_records,
    write_text,
)
from tercet.io.study.upgrades import FORMAT_VERSION, upgraded
from tercet.study import (
    NONE,
    WITH_MEMBERS,
    WITH_REFERENCE,
    Choice,
    Kind,
    Reason,
    Settings,
    Study,
    Table,
)
from tercet.study.codes import public_id
from tercet.version import __version__

FORMAT = "tercet-study"
SUFFIX = ".h5"
SUFFIXES = (SUFFIX, ".hdf5")

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_TEXTS = ("id", "name", "packed_for")
# Each of the study's tuples of records, and each of its tables, is a dataset of the file.
_RECORDS = {
    field.name: get_args(field.type)[0]
    for field in fields(Study)
    if any(map(is_dataclass, get_args(field.type)))
}
_TABLES = {name: rows.dtype for name, rows in vars(Study()).items() if isinstance(rows, np.ndarray)}
_FIELDS = {field.name for field in fields(Study)} - {"labels"}
# What h5py raises for a damaged file depends on where the damage lies.
_DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError)


class DamagedStudyError(InputError):
    """The study's file is damaged or missing. Either way, a backup may help."""

    def __init__(self, path: Path) -> None:
        self.path, self.lost = path, not path.exists()
        fault = f"{path} is damaged, or is not a Tercet study."
        advice = " `tercet restore STUDY` brings back its newest backup."
        advice = advice if path.name and backups_folder(path).is_dir() else ""
        super().__init__((f"There is no study at {path}." if self.lost else fault) + advice)


@dataclass
class SavedStudy:
    """A study, and the file that holds it."""

    path: Path
    study: Study
    block: recent.Block
    version: int = FORMAT_VERSION
    restore_point: bool = False  # it was kept for a user to go back to

    def is_at(self, path: Path) -> bool:
        """Whether the file at `path` is still this one, unchanged by anyone else."""
        with open_patiently(path) as file:
            return self.block.is_in(file)

    def catch_up(self, study: Study) -> bool:
        """Save `study` in place, if all that it adds is a few answers, or undoes them.

        The last label is then saved with the next rewrite, since it is only a fit's warm start.
        """
        old = vars(self.study)
        for name, new in vars(study).items():
            if name in recent.TABLES:
                known = new[: len(old[name])]
                if new is not old[name] and not np.array_equal(_bytes(known), _bytes(old[name])):
                    return False
            elif name in _FIELDS and not _same(new, old[name]):
                return False
        rows = [getattr(study, name)[len(old[name]) :] for name in recent.TABLES]
        with explaining_write_errors(self.path):
            if not any(map(len, rows)) or not self.block.add(self.path, rows):
                return False
        self.study = study
        return True


def _same(new: object, old: object) -> bool:
    return new is old or (not isinstance(new, np.ndarray) and new == old)


def _bytes(rows: Table) -> NDArray[np.uint8]:
    return np.ascontiguousarray(rows).view(np.uint8)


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
        write_array(group, name_in_file(name), getattr(study, name))
    write_array(group, "item_names", text_array(study.item_names))


def write_study(path: Path, study: Study, restore_point: bool = False) -> SavedStudy:
    """When this returns, the study is on disk."""
    image = io.BytesIO()
    with hdf5_image(image, FORMAT, FORMAT_VERSION) as file:
        write_tables(file, study)
        file.attrs["restore_point"] = int(restore_point)
        block = recent.new_block(sum(table.nbytes for table in file.values()))
        dataset = file.create_dataset(recent.NAME, data=np.frombuffer(block, np.uint8))
        offset = dataset.id.get_offset()
    with replacing(path) as output:
        output.write(image.getbuffer())
    return SavedStudy(path, study, recent.Block.found(offset, block))


def read_study(path: Path) -> Study:
    """Read a study of any released format, and upgrade it in memory."""
    return read_saved(path).study


def read_saved(path: Path) -> SavedStudy:
    try:
        source = open_patiently(path)
    except FileNotFoundError:
        raise DamagedStudyError(path) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with source, h5py.File(source, "r") as file:
            version, restore_point = _checked_version(path, file), file.attrs.get("restore_point")
            tables = {name: node[()] for name, node in file.items()}
            if recent.NAME in tables:
                content = tables.pop(recent.NAME).tobytes()
                block = recent.Block.found(file[recent.NAME].id.get_offset(), content)
                tables = recent.with_recent(tables, content)
            else:
                source.seek(0)
                block = recent.Block(0, source.read())  # only all its bytes say which file it is
            study = _as_study(tables, {name: decoded(file.attrs[name]) for name in _TEXTS}, version)
    except InputError:
        raise
    except _DAMAGE as error:
        raise DamagedStudyError(path) from error
    _refuse_the_unknown(path, study)
    if not _references_hold(study):
        raise DamagedStudyError(path)
    return SavedStudy(path, study, block, version, bool(restore_point))


def public_id_of(path: Path) -> str:
    """Which study a file is a copy of, read quickly. Empty where that cannot be told."""
    with suppress(*_DAMAGE), path.open("rb") as source, h5py.File(source, "r") as file:
        return public_id(decoded(file.attrs["id"]))
    return ""


def answer_ids_of(path: Path) -> NDArray[np.int64]:
    """The ids in a file's table of answers, read quickly. None of a file that cannot be read."""
    with suppress(*_DAMAGE), path.open("rb") as source, h5py.File(source, "r") as file:
        return file["answers"][()]["id"]
    return np.empty(0, np.int64)


def saved_version(path: Path) -> int:
    """The format of the study's file, or today's format if the file cannot be read."""
    with suppress(*_DAMAGE), path.open("rb") as source, h5py.File(source, "r") as file:
        return int(file.attrs["format_version"])
    return FORMAT_VERSION


def hdf5_format(path: Path) -> str:
    """What an HDF5 file says that it is. One too damaged to say may be a study."""
    if not path.is_file():
        return ""
    with path.open("rb") as source:
        if source.read(len(_SIGNATURE)) != _SIGNATURE:
            return ""
        try:
            with h5py.File(source, "r") as file:
                return _format_of(file)
        except _DAMAGE:
            return FORMAT


def is_study(path: Path) -> bool:
    return hdf5_format(path) == FORMAT


def looks_like_a_study(path: Path) -> bool:
    """Whether to open `path` as a study, and not as a video."""
    return path.suffix.lower() in SUFFIXES or is_study(path)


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


def _as_study(saved: dict[str, Any], parts: dict[str, Any], version: int) -> Study:
    columns = {name: columns_of(rows) for name, rows in saved.items()}
    tables = upgraded(columns, version, parts["id"])
    (parts["settings"],) = as_records(tables, "settings", Settings)
    parts |= {name: as_records(tables, name, kind) for name, kind in _RECORDS.items()}
    parts |= {name: as_rows(tables[name_in_file(name)], layout) for name, layout in _TABLES.items()}
    return Study(**parts, item_names=tuple(map(decoded, tables["item_names"][""])))


def _refuse_the_unknown(path: Path, study: Study) -> None:
    """Refuse answers that this release cannot read, since a label without them would be wrong."""
    for rows in (study.answers, study.gold_answers):
        for column, known in (("kind", Kind), ("reason", Reason), ("choice", (NONE, *Choice))):
            unknown = rows[column][(rows[column] < min(known)) | (rows[column] > max(known))]
            if len(unknown):
                raise InputError(
                    f"{path} holds answers of a {column} ({unknown[0]}) that this Tercet does "
                    "not know. Update Tercet to open it."
                )


def _references_hold(study: Study) -> bool:
    """Whether all indices are in range. Kernels do not check bounds, and files get edited."""
    counts = {
        "video": len(study.videos),
        "annotator": len(study.annotators),
        "construct": len(study.constructs),
        "item": study.n_items,
    }
    checks = []
    for name in _TABLES:
        rows = getattr(study, name)
        for column in counts.keys() & rows.dtype.names:
            if (name, column) != ("gold_answers", "annotator"):  # no annotator gave these
                checks.append((rows[column] >= 0) & (rows[column] < counts[column]))
    for rows in (study.answers, study.gold_answers):
        lowest_side = np.where(np.isin(rows["kind"], WITH_MEMBERS), NONE, 0)
        checks += [rows["left"] >= lowest_side, rows["right"] >= lowest_side]
        checks.append(rows["reference"] >= np.where(np.isin(rows["kind"], WITH_REFERENCE), 0, NONE))
        checks += [rows[column] < study.n_items for column in ("reference", "left", "right")]
    return bool(study.constructs) and all(map(np.all, checks))


def media_folder(study_path: Path) -> Path:
    return study_path.with_suffix(".media")


def backups_folder(study_path: Path) -> Path:
    return study_path.with_suffix(".backups")


def cached_for(study_path: Path, video_key: str) -> list[Path]:
    """A video's folders of frames and playback copies, at whatever rate it was sampled."""
    return list(media_folder(study_path).glob(f"{video_key}-*"))
