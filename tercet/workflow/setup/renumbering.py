"""Moving a study's references when its items, constructs or annotators change places."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.errors import InputError
from tercet.study import NONE, Construct, Study, Table, name_key

_TABLES = ("answers", "rulings", "sort_members", "adoptions")


@dataclass(frozen=True)
class Renumbering:
    """New numbers by old. Each array ends in NONE, which is where NONE (-1) looks itself up."""

    items: NDArray[np.int_]
    constructs: NDArray[np.int_]
    annotators: NDArray[np.int_]
    n_items: int

    @classmethod
    def of(
        cls, copy: Study, whole: Study, constructs: list[str], people: list[str]
    ) -> "Renumbering":
        starts = {video.key: whole.items_of(at).start for at, video in enumerate(whole.videos)}
        items = [
            starts[video.key] + np.arange(len(copy.items_of(index)))
            if video.key in starts
            else np.full(len(copy.items_of(index)), NONE)
            for index, video in enumerate(copy.videos)
        ]
        person_at = {name: index for index, name in enumerate(people)}
        return cls(
            np.concatenate([*items, [NONE]]),
            np.array([*(constructs.index(c.key) for c in copy.constructs), NONE]),
            np.array([*(person_at[name_key(person.name)] for person in copy.annotators), NONE]),
            whole.n_items,
        )

    def apply(self, study: Study) -> Study:
        return replace(
            study,
            constructs=tuple(map(self._construct, study.constructs)),
            labels=tuple(self._series(each, "values", "lower", "upper") for each in study.labels),
            curves=tuple(self._series(each, "values") for each in study.curves),
            **{name: self._table(getattr(study, name)) for name in _TABLES},
        )

    def _table(self, rows: Table) -> Any:
        lookups = dict.fromkeys(("item", "reference", "left", "right"), self.items)
        lookups |= {"construct": self.constructs, "annotator": self.annotators}
        rows = rows.copy()
        for column in lookups.keys() & set(rows.dtype.names or ()):
            rows[column] = lookups[column][rows[column]]
        return rows

    def _construct(self, construct: Construct) -> Construct:
        first, last = self.items[[construct.focus_first, construct.focus_last]].tolist()
        until = 0 if NONE in (first, last) else construct.focus_until
        return replace(construct, focus_first=first, focus_last=last, focus_until=until)

    def _series(self, record: Any, *fields: str) -> Any:
        moved = {name: np.full(self.n_items, np.nan) for name in fields}
        for name, values in moved.items():
            old = getattr(record, name)
            places = self.items[: len(old)]
            values[places[places != NONE]] = old[places != NONE]
        return replace(record, construct=int(self.constructs[record.construct]), **moved)


def without_video(study: Study, index: int) -> Study:
    """Take out a video that was added by mistake. No answer is ever deleted."""
    video, run = study.videos[index], study.items_of(index)
    if len(study.videos) == 1:
        raise InputError(f'"{video.name}" is all that the study has. Start a new study instead.')
    shown = [study.sort_members["item"]]
    for rows in (study.answers, study.rulings):
        shown += [rows["reference"], rows["left"], rows["right"]]
    if any(((run.start <= items) & (items < run.stop)).any() for items in shown):
        raise InputError(f'There are answers about "{video.name}", so it stays in the study.')
    items = np.delete(study.items, run)
    items["video"] -= items["video"] > index
    rest = replace(
        study,
        videos=study.videos[:index] + study.videos[index + 1 :],
        items=items,
        item_names=study.item_names[: run.start] + study.item_names[run.stop :],
    )
    constructs = [construct.key for construct in study.constructs]
    people = [name_key(person.name) for person in study.annotators]
    return Renumbering.of(study, rest, constructs, people).apply(rest)
