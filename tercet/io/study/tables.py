"""Records as flat HDF5 tables that h5py, MATLAB and R read alike."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.study import Table

type Columns = dict[str, NDArray[Any]]

_NUMBERS: dict[object, str] = {int: "<i8", float: "<f8", bool: "i1"}
_CHUNK_BYTES = 1 << 19
# The names in the file are promised to users, so they stay when the code's names change.
_NAMES_IN_FILE = {"gold_answers": "rulings", "members": "sort_members", "shard": "share"}


def name_in_file(name: str) -> str:
    """The dataset or column that holds a field of the study, or of one of its records."""
    return _NAMES_IN_FILE.get(name, name)


def text_array(texts: Sequence[str]) -> NDArray[np.bytes_]:
    """Fixed-length UTF-8: variable-length text lives in a heap that no checksum covers."""
    encoded = [text.encode(errors="surrogateescape") for text in texts]
    width = max(map(len, encoded), default=0) + 1
    return np.array(encoded, dtype=h5py.string_dtype("utf-8", width))


def decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def write_text(node: h5py.Group, name: str, text: str) -> None:
    encoded = text_array([text])
    node.attrs.create(name, encoded[0], dtype=encoded.dtype)


def write_array(group: h5py.Group, name: str, array: NDArray[Any]) -> None:
    """Write a dataset with a checksum, so that damage is an error and never a wrong answer."""
    if not array.size:
        group.create_dataset(name, data=array)
        return
    n_chunks = -(-array.nbytes // _CHUNK_BYTES)
    chunk = (-(-len(array) // n_chunks), *array.shape[1:])
    group.create_dataset(name, data=array, chunks=chunk, fletcher32=True)


def write_records(group: h5py.Group, name: str, kind: Any, records: Sequence[Any]) -> None:
    """One row a record. A field that holds an array goes to NAME_FIELD, again a row a record."""
    columns: dict[str, NDArray[Any]] = {}
    for column in fields(kind):
        values = [getattr(record, column.name) for record in records]
        if column.type is str:
            columns[name_in_file(column.name)] = text_array(values)
        elif column.type in _NUMBERS:
            columns[name_in_file(column.name)] = np.array(values, _NUMBERS[column.type])
        else:
            write_array(group, f"{name}_{column.name}", _stacked(values))
    table = np.empty(len(records), [(key, array.dtype) for key, array in columns.items()])
    for key, array in columns.items():
        table[key] = array
    write_array(group, name, table)


def columns_of(rows: NDArray[Any]) -> Columns:
    """A plain array counts as one column with no name."""
    return {name: rows[name] for name in rows.dtype.names} if rows.dtype.names else {"": rows}


def as_rows(columns: Columns, layout: np.dtype[np.void]) -> Table:
    """Fill a table by column name, so that neither the columns' order nor extra ones matter."""
    rows = np.empty(len(next(iter(columns.values()))), layout)
    for name in layout.names or ():
        rows[name] = columns[name]
    return rows


def as_records(tables: Mapping[str, Columns], name: str, kind: Any) -> tuple[Any, ...]:
    """A field that the file lacks takes its default."""
    table, columns = tables[name], {}
    for column in fields(kind):
        saved = table.get(name_in_file(column.name))
        if f"{name}_{column.name}" in tables:
            columns[column.name] = list(tables[f"{name}_{column.name}"][""])
        elif saved is not None and column.type is str:
            columns[column.name] = [decoded(text) for text in saved]
        elif saved is not None:
            columns[column.name] = saved.astype(column.type).tolist()
    return tuple(
        kind(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    )


def _stacked(rows: Sequence[Floats]) -> Floats:
    stack = np.full((len(rows), max(map(len, rows), default=0)), np.nan)
    for target, row in zip(stack, rows, strict=True):
        target[: len(row)] = row
    return stack
