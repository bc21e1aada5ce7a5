"""Read segments from any file that holds them, whichever tool wrote it."""

from pathlib import Path

from tercet.errors import InputError
from tercet.io.formats import elan, praat, rttm, segment_table, subtitles
from tercet.io.formats.cells import TABLE_SUFFIXES
from tercet.io.formats.roles import Roles
from tercet.io.formats.segment import SegmentFile
from tercet.io.formats.segment_columns import RECORDING
from tercet.io.media.streams import check_readable

MAX_BYTES = 200_000_000

_READERS = {
    ".eaf": elan.read,
    ".textgrid": praat.read,
    ".rttm": rttm.read,
    **dict.fromkeys((".srt", ".vtt", ".sbv"), subtitles.read),
    **dict.fromkeys((".ass", ".ssa"), subtitles.read_substation),
}
SEGMENT_SUFFIXES = (*_READERS, ".TextGrid", ".aud", ".lab", *sorted(TABLE_SUFFIXES))


def read_segments(path: Path, given: Roles | None = None) -> SegmentFile:
    """`given` says what the columns of a table are, where its header does not."""
    check_readable(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB.")
    roles = {role: name for role, name in (given or {}).items() if role != RECORDING}
    read = _READERS.get(path.suffix.lower())
    if read and roles:
        raise InputError(f"{path.name} is not a table, so it has no columns to name.")
    found = read(path) if read else segment_table.read(path, roles)
    if not found.tracks:
        raise InputError(" ".join([f"{path.name} holds no segments.", *found.notes]))
    return found
