"""What can be exported, and how."""

import math
from dataclasses import dataclass
from pathlib import Path

from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.io.formats.exports import ExportFormat
from tercet.io.formats.writers import WRITERS

RATE_WORDS = ("samples", "frames")
MAX_RATE = 1000.0


@dataclass(frozen=True)
class ExportOptions:
    format: str | None = None  # by default, what the file's extension means
    method: Method | None = None  # by default, the study's
    construct: str | None = None  # by default, all that have answers
    scale: str | None = None  # by default, that of the construct's examples, or else "standard"
    # Values a second, "samples" or "frames". By default the samples, or the format's usual rate.
    rate: float | str | None = None
    derivative: bool = False
    per_video: bool = False
    codes: bool = False
    like: str | Path | None = None  # a CARMA file, whose axis and bins to take
    replace: bool = False  # even a file that is not an earlier export of this kind

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in WRITERS:
            raise InputError(f"Unknown format {self.format!r}: choose from {', '.join(WRITERS)}.")
        rate = math.nan if isinstance(self.rate, str) else self.rate
        if self.rate not in RATE_WORDS and rate is not None and not 0 < rate <= MAX_RATE:
            raise InputError(
                f'The rate must be "samples", "frames", or above 0 and at most {MAX_RATE:g} Hz.'
            )

    def format_for(self, out: Path) -> ExportFormat:
        suffix = "" if out.is_dir() else out.suffix.lower()
        if self.format is None:
            for candidate in WRITERS.values():
                if suffix in candidate.suffixes or out.is_dir():
                    return candidate
            raise InputError(f"{out.name} must end in .csv, .h5, .eaf, .TextGrid, .arff or .npy.")
        wanted = WRITERS[self.format]
        if suffix and suffix not in wanted.suffixes:
            raise InputError(f"{out.name} must end in {wanted.suffixes[0]} for {self.format}.")
        return wanted

    def rate_for(self, out: Path) -> float | str:
        return self.rate or self.format_for(out).rate or "samples"
