"""Answers as a file gives them, before their items are found in a study."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Mask
from tercet.io.formats.columns import Column, Indices
from tercet.study import Kind

type LeftOut = dict[str, Indices]  # the numbers of the rows that were left out, by reason


@dataclass(frozen=True, eq=False)
class ItemCells:
    """The columns that say which items were shown: by name, by number, or both ways."""

    shown: Sequence[Column]  # names or numbers, as the tool's user chose
    positions: Sequence[Column] = ()  # in the tool's own list, from 0
    counts_from: int | None = None  # where the format says how `shown` is numbered
    study_id: str = ""  # of the study that made the questions, where the file says
    frames: Sequence[Column] = ()  # the names that Tercet gave them, beside `shown`
    videos: Column | None = None


@dataclass(frozen=True, eq=False)
class FileAnswers:
    """Each array has an entry for each answer, or for each item of a sort or ranking."""

    kind: Kind
    items: ItemCells  # as a study has them: reference, left and right; left and right; or one
    choice: NDArray[np.int8]
    sides_known: bool  # if False, the chosen option is given as the left one
    annotators: Column | None
    times: Floats
    response_s: Floats
    reason: NDArray[np.int8]
    answer_ids: Column | None  # the tool's own name for each answer
    rejected: Mask
    construct: str = ""
    groups: Indices | None = None  # equal within one of an annotator's sorts or rankings
    levels: Floats | None = None  # equal within a bin; in a ranking, lower for more
    left_out: LeftOut = field(default_factory=dict)

    @property
    def row_numbers(self) -> Indices:
        return (self.items.shown or self.items.positions)[0].row_numbers
