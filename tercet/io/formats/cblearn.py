"""Triplets for cblearn: an (m, 3) array of reference, nearer and farther."""

from typing import BinaryIO

import numpy as np

from tercet.io.formats.csv_out import write_columns
from tercet.io.formats.exports import Content
from tercet.study import triplet_rows


def write(file: BinaryIO, content: Content) -> None:
    """As a NumPy file, or as CSV with no header for `numpy.loadtxt`."""
    triplets = triplet_rows(content.answers)
    if content.suffix == ".npy":
        np.save(file, triplets)
    else:
        write_columns(file, list(triplets.T))
