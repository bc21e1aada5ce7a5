"""A block in the study file for the latest answers, so that saving one does not rewrite the rest.

It is a write-ahead log of fixed-size slots. The first holds random bytes, which tell this version
of the file from any other. Each later slot holds a checksum, a change's number and a piece of it.
"""

import os
import struct
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tercet.io.atomic import flush_to_disk
from tercet.io.study.tables import name_in_file
from tercet.study import Table, joined

NAME = "recent"
TABLES = ("answers", "members", "retractions")  # a change adds rows to these

_SLOT = 72
_HEAD = struct.Struct("<II")  # the checksum, and the change's number from 1
_PIECE = _SLOT - _HEAD.size
_COUNTS = struct.Struct("<HHH")
_FEWEST_SLOTS = 256
# The block is this share of the other tables' size, so the amortised cost of an answer is constant.
_SHARE = 1 / 32


def new_block(beside_bytes: int) -> bytes:
    n_slots = max(_FEWEST_SLOTS, int(beside_bytes * _SHARE / _SLOT))
    return os.urandom(_SLOT).ljust(n_slots * _SLOT, b"\0")


@dataclass
class Block:
    """Where a file's block is, and what we know it to hold."""

    offset: int
    written: bytes
    size: int = 0  # 0: nothing may be added, so the next change rewrites the file
    n_changes: int = 0

    @classmethod
    def found(cls, offset: int, content: bytes) -> Block:
        is_empty = len(content.rstrip(b"\0")) <= _SLOT
        return cls(offset, content[:_SLOT], len(content)) if is_empty else cls(offset, content)

    @property
    def holds_changes(self) -> bool:
        return self.offset > 0 and len(self.written) > _SLOT

    def is_in(self, file: BinaryIO) -> bool:
        """Whether this is still the file that we read or wrote, with nothing added by others."""
        expected = self.written.ljust(min(len(self.written) + _SLOT, self.size), b"\0")
        file.seek(self.offset)
        return file.read(len(expected)) == expected

    def add(self, path: Path, rows: Sequence[Table]) -> bool:
        """Put one change on disk, or say that the file has to be rewritten for it."""
        n_bytes = _COUNTS.size + sum(table.nbytes for table in rows)
        room = (self.size - len(self.written)) // _SLOT * _PIECE
        if n_bytes > min(room, 1 << 16):
            return False
        change = _COUNTS.pack(*map(len, rows)) + b"".join(table.tobytes() for table in rows)
        first, number = len(self.written) // _SLOT, self.n_changes + 1
        pieces = (change[at : at + _PIECE] for at in range(0, n_bytes, _PIECE))
        slots = b"".join(_slot(place, number, piece) for place, piece in enumerate(pieces, first))
        try:
            file = path.open("r+b")
        except PermissionError:  # another user's file, in a folder that is shared
            return False
        with file:
            # A file with a second hard link is someone's snapshot, which must not change.
            if os.fstat(file.fileno()).st_nlink > 1 or not self.is_in(file):
                return False
            try:
                self._write(file, slots)
            except OSError:
                with suppress(OSError):
                    self._write(file, bytes(len(slots)))
                raise
        self.written, self.n_changes = self.written + slots, number
        return True

    def _write(self, file: BinaryIO, slots: bytes) -> None:
        file.seek(self.offset + len(self.written))
        file.write(slots)
        flush_to_disk(file)


def with_recent(tables: Mapping[str, Any], block: bytes) -> dict[str, Any]:
    """The tables, as the file lays them out, with the rows of every change that is whole."""
    slots = (block[at : at + _SLOT] for at in range(0, len(block.rstrip(b"\0")), _SLOT))
    changes: dict[int, bytes] = {}
    unbroken, last = True, 0
    for place, slot in islice(enumerate(slots), 1, None):
        number, piece = _HEAD.unpack_from(slot)[1], slot[_HEAD.size :]
        if slot == _slot(place, number, piece):
            last = number
        else:
            unbroken = False
        if unbroken:
            changes[number] = changes.get(number, b"") + piece
    names = [name_in_file(name) for name in TABLES]
    layouts = [tables[name].dtype for name in names]
    parts: list[list[Table]] = [[tables[name]] for name in names]
    for change in changes.values():
        counts = _COUNTS.unpack_from(change)
        sizes = (count * layout.itemsize for count, layout in zip(counts, layouts, strict=True))
        starts = list(accumulate(sizes, initial=_COUNTS.size))
        if starts[-1] > len(change):
            break
        for part, layout, count, start in zip(parts, layouts, counts, starts, strict=False):
            part.append(np.frombuffer(change, layout, count, start))
    if last > len(parts[0]):
        raise ValueError("only the last change can have been cut short")
    return {**tables, **{name: joined(*part) for name, part in zip(names, parts, strict=True)}}


def _slot(place: int, number: int, piece: bytes) -> bytes:
    piece = piece.ljust(_PIECE, b"\0")
    return _HEAD.pack(zlib.crc32(_HEAD.pack(place, number) + piece), number) + piece
