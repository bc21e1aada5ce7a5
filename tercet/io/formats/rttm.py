"""RTTM, in which pyannote and other diarisation tools say who speaks when."""

import re
from pathlib import Path

from tercet.io.formats.cells import read_text
from tercet.io.formats.columns import to_number
from tercet.io.formats.segment import Segment, SegmentFile, Track, lines_in_words

# Its fields are separated by spaces, but some tools let the names hold spaces too.
_TURN = re.compile(
    r"SPEAKER (?P<file>.+?) \S+ (?P<start>\S+) (?P<duration>\S+) <?NA>? \S+ (?P<speaker>.+?)"
    r"(?: (?:<?NA>?|[\d.]+)(?: (?:<?NA>?|[\d.]+))?)?",
    re.IGNORECASE,
)
# Comments, and the kinds of record that are no turns.
_OTHER = re.compile(
    r"$|;|#|(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU"
    r"|CB|A/P) "
)
_NO_NAME = ("<NA>", "NA", "waveform")  # pyannote calls any sound that is in memory "waveform"


def read(path: Path) -> SegmentFile:
    found, bad = SegmentFile(path.name), []
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        line = " ".join(raw.split())
        turn = _TURN.fullmatch(line)
        start_s, duration_s = (turn and to_number(turn[name]) for name in ("start", "duration"))
        if turn and start_s is not None and duration_s is not None:
            file, speaker = ("" if n in _NO_NAME else n for n in turn.group("file", "speaker"))
            found.add(Track(file, speaker=speaker), Segment(start_s, start_s + duration_s))
        elif not _OTHER.match(line):
            bad.append(number)
    if bad:
        found.note(lines_in_words(bad))
    return found
