"""Triplets for cblearn: an (m, 3) array of reference, nearer and farther."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats.csv_out import write_columns


def write(file: BinaryIO, triplets: NDArray[np.int64], suffix: str) -> None:
    """As a NumPy file, or as CSV with no header for `numpy.loadtxt`."""
    if suffix == ".npy":
        np.save(file, triplets.astype(np.int64))
    else:
        write_columns(file, list(triplets.T))
