"""What can be exported, and how. Light to import, for the command line's help."""

import math
from dataclasses import dataclass
from pathlib import Path

from tercet.engine.method import Method
from tercet.errors import InputError


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffixes: tuple[str, ...]
    holds_labels: bool = True
    one_series: bool = False  # a file holds one video's label for one construct, over time


# The first format with an extension is the one that the extension means.
FORMATS = {
    "csv": ExportFormat("Label table (CSV)", (".csv", ".txt")),
    "h5": ExportFormat("Label with answers and settings (HDF5)", (".h5", ".hdf5")),
    "elan": ExportFormat("ELAN time series", (".csv", ".txt"), one_series=True),
    "carma": ExportFormat("CARMA ratings", (".csv", ".txt"), one_series=True),
    "arff": ExportFormat("AVEC gold standard (ARFF)", (".arff",), one_series=True),
    "answers": ExportFormat("Answers (plain CSV)", (".csv", ".txt"), holds_labels=False),
    "sorts": ExportFormat("Sorts (CSV)", (".csv", ".txt"), holds_labels=False),
    "log": ExportFormat("Answers in full detail (CSV)", (".csv", ".txt"), holds_labels=False),
    "cblearn": ExportFormat("Answers for cblearn", (".npy", ".csv", ".txt"), holds_labels=False),
}
RATE_WORDS = ("samples", "frames")
MAX_RATE = 1000.0
AVEC_RATE = 25.0


@dataclass(frozen=True)
class ExportOptions:
    format: str | None = None  # by default, what the file's extension means
    method: Method | None = None  # by default, the study's
    construct: str | None = None  # by default, all that have answers
    scale: str = "standard"
    # Values a second, "samples" or "frames". By default the samples, but 25 Hz for ARFF.
    rate: float | str | None = None
    derivative: bool = False
    per_video: bool = False
    codes: bool = False

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise InputError(f"Unknown format {self.format!r}: choose from {', '.join(FORMATS)}.")
        rate = math.nan if isinstance(self.rate, str) else self.rate
        if self.rate not in RATE_WORDS and rate is not None and not 0 < rate <= MAX_RATE:
            raise InputError(
                f'The rate must be "samples", "frames", or above 0 and at most {MAX_RATE:g} Hz.'
            )

    def format_for(self, out: Path) -> str:
        suffix = "" if out.is_dir() else out.suffix.lower()
        if self.format is None:
            for name, candidate in FORMATS.items():
                if suffix in candidate.suffixes or out.is_dir():
                    return name
            raise InputError(f"{out.name} must end in .csv, .h5, .arff or .npy.")
        wanted = FORMATS[self.format]
        if suffix and suffix not in wanted.suffixes:
            raise InputError(f"{out.name} must end in {wanted.suffixes[0]} for {self.format}.")
        return self.format

    def rate_for(self, out: Path) -> float | str:
        return self.rate or (AVEC_RATE if self.format_for(out) == "arff" else "samples")
