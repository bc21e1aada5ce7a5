"""Moving a study's references when its items, constructs or annotators change places, or go."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.study.contents import Study, nameless_if_empty
from tercet.study.records import MIN_ITEMS, Construct
from tercet.study.tables import NONE, Table, select

_GONE = -2
_NO_IDS = np.empty(0, np.int64)
_ITEM_COLUMNS = ("item", "reference", "left", "right")


class Renumbering:
    """Maps a copy's numbers to those of a target, which has the final items and records."""

    def __init__(
        self,
        copy: Study,
        target: Study,
        codes: Sequence[str] | None = None,
        places: Ints | None = None,
    ) -> None:
        """`codes` says who each of the copy's annotators is in the target, if someone else, and
        `places` which item each of its items is, or NONE, if the videos are sampled differently.
        """
        self._copy = copy
        self._target = target
        starts = {video.key: target.items_of(at).start for at, video in enumerate(target.videos)}
        sizes = np.bincount(copy.items["video"], minlength=len(copy.videos))
        items = [
            starts[video.key] + np.arange(size) if video.key in starts else np.full(size, _GONE)
            for video, size in zip(copy.videos, sizes, strict=True)
        ]
        items = items if places is None else [np.where(places == NONE, _GONE, places)]
        # Each lookup ends in NONE, which is where NONE (-1) looks itself up.
        self._lookups = dict.fromkeys(_ITEM_COLUMNS, np.concatenate([*items, [NONE]]))
        self._lookups["construct"] = _places([c.key for c in copy.constructs], target.constructs)
        own_codes = [person.code for person in copy.annotators]
        self._lookups["annotator"] = _places(codes or own_codes, target.annotators)

    def construct(self, construct: Construct) -> Construct:
        first, last = self._lookups["item"][[construct.focus_first, construct.focus_last]].tolist()
        if _GONE in (first, last):
            return replace(construct, focus_first=NONE, focus_last=NONE, focus_until=0)
        return replace(construct, focus_first=first, focus_last=last)

    def contents(self, without: Ints = _NO_IDS) -> Study:
        """The target, with all that the copy holds about it except the answers with these ids."""
        copy = self._copy
        members, lost_from = self._rows(copy.members), copy.members["answer"]
        if len(members) < len(lost_from):
            # A sort still says how its other items belong together.
            ids, sizes = np.unique(members["answer"], return_counts=True)
            without = np.union1d(without, np.setdiff1d(lost_from, ids[sizes >= MIN_ITEMS]))
        answers, gold_answers = (
            _kept(rows, ~np.isin(rows["id"], without))
            for rows in map(self._rows, (copy.answers, copy.gold_answers))
        )
        attached: dict[str, Any] = {
            "members": members,
            "retractions": copy.retractions,
            "adoptions": self._rows(copy.adoptions),
            "marks": self._rows(copy.marks),
        }
        if len(answers) + len(gold_answers) < len(copy.answers) + len(copy.gold_answers):
            ids = np.append(answers["id"], gold_answers["id"])
            attached = {
                name: _kept(rows, np.isin(rows["answer"], ids)) for name, rows in attached.items()
            }
        return replace(
            self._target,
            answers=answers,
            gold_answers=gold_answers,
            exclusions=self._rows(copy.exclusions),
            skips=self._rows(copy.skips),
            examples=self._rows(copy.examples),
            labels=self._series(copy.labels, "values", "lower", "upper"),
            curves=tuple(map(nameless_if_empty, self._series(copy.curves, "values"))),
            **attached,
        )

    def _rows(self, rows: Table) -> Table:
        rows, stays = rows.copy(), np.ones(len(rows), bool)
        for column in self._lookups.keys() & set(rows.dtype.names or ()):
            rows[column] = self._lookups[column][rows[column]]
            stays &= rows[column] != _GONE
        return _kept(rows, stays)

    def _series(self, records: Sequence[Any], *fields: str) -> tuple[Any, ...]:
        kept = []
        for record in records:
            moved = {name: np.full(self._target.n_items, np.nan) for name in fields}
            for name, values in moved.items():
                old = getattr(record, name)
                places = self._lookups["item"][: len(old)]
                values[places[places >= 0]] = old[places >= 0]
            if (construct := int(self._lookups["construct"][record.construct])) != _GONE:
                kept.append(replace(record, construct=construct, **moved))
        return tuple(kept)


def _places(keys: Sequence[str], records: Sequence[Any]) -> Ints:
    places = {record.key: place for place, record in enumerate(records)}
    return np.array([*(places.get(key, _GONE) for key in keys), NONE])


def _kept(rows: Table, which: Mask) -> Table:
    return rows if which.all() else select(rows, which)
