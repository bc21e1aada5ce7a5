"""One video's label for one construct, as every label writer takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.study import Construct, Video


@dataclass(frozen=True, eq=False)
class Series:
    video: Video
    construct: Construct
    direction_known: bool
    times: Floats  # NaN for items that are in no order
    # label, lower, upper and n_answers; then label_2... for a map, derivative, and item.
    columns: dict[str, NDArray[Any]]


def stacked(series: Sequence[Series]) -> dict[str, NDArray[Any]]:
    """The label table: all series, one below the other."""
    lengths = [len(one.times) for one in series]
    return {
        "video": np.repeat(np.array([one.video.name for one in series], object), lengths),
        "construct": np.repeat(np.array([one.construct.name for one in series], object), lengths),
        "time_s": np.concatenate([one.times for one in series]),
    } | {name: np.concatenate([one.columns[name] for one in series]) for name in series[0].columns}
