"""A whole study."""

# ruff: noqa: RUF009 (`_no_rows` returns a dataclass field)

import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tercet.arrays import Ints, Mask
from tercet.errors import InputError
from tercet.study import tables
from tercet.study.codes import code_for, number_for, public_id
from tercet.study.history import edited, in_force
from tercet.study.records import (
    MAX_ANSWERS,
    Annotator,
    Construct,
    Curve,
    Import,
    Join,
    Phrase,
    Round,
    SavedLabel,
    Settings,
    Video,
    Visit,
    index_of,
    name_key,
)
from tercet.study.tables import NONE, Choice, Reason, Removed, Table, joined, select


def _no_rows(layout: np.dtype[np.void]) -> Table:
    return field(default_factory=lambda: np.empty(0, layout))


@dataclass(frozen=True, eq=False)
class Study:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    name: str = ""
    packed_for: str = ""  # in a pack, its annotator's name
    settings: Settings = field(default_factory=Settings)
    videos: tuple[Video, ...] = ()
    constructs: tuple[Construct, ...] = ()
    annotators: tuple[Annotator, ...] = ()
    items: Table = _no_rows(tables.ITEM)
    item_names: tuple[str, ...] = ()  # none, or one an item
    answers: Table = _no_rows(tables.ANSWER)
    # Answers that the study's lead gave: the right answers to sentinels, and which end is high.
    gold_answers: Table = _no_rows(tables.ANSWER)
    members: Table = _no_rows(tables.MEMBER)
    retractions: Table = _no_rows(tables.RETRACTION)
    # Answers that also count for another construct: a discovered attribute that was given a name.
    adoptions: Table = _no_rows(tables.ADOPTION)
    marks: Table = _no_rows(tables.MARK)  # items that an annotator could not rate
    skips: Table = _no_rows(tables.SKIP)  # items that the lead took out of the questions
    examples: Table = _no_rows(tables.EXAMPLE)  # items with given values, which set a scale
    phrases: tuple[Phrase, ...] = ()
    labels: tuple[SavedLabel, ...] = ()
    curves: tuple[Curve, ...] = ()
    exclusions: Table = _no_rows(tables.EXCLUSION)  # annotators who are left out of one construct
    imports: tuple[Import, ...] = ()
    rounds: tuple[Round, ...] = ()
    visits: tuple[Visit, ...] = ()
    # Tombstones for what was removed or joined, so that no older copy brings it back.
    removals: Table = _no_rows(tables.REMOVAL)
    joins: tuple[Join, ...] = ()

    @property
    def public_id(self) -> str:
        """An id that is the same for all copies and packs, and is safe to publish."""
        return public_id(self.id)

    @property
    def n_items(self) -> int:
        return len(self.items)

    def items_of(self, video: int) -> range:
        return range(*np.searchsorted(self.items["video"], [video, video + 1]).tolist())

    def not_retracted(self, rows: Table) -> Table:
        if not len(self.retractions):
            return rows
        return select(rows, ~np.isin(rows["id"], self.retractions["answer"]))

    @cached_property
    def standing(self) -> Table:
        """The answers that were not undone."""
        return self.not_retracted(self.answers)

    def about(self, rows: Table, construct: int) -> NDArray[np.bool_]:
        """Which of these answers were given about a construct, or adopted by it."""
        own = rows["construct"] == construct
        adopted = self.adoptions["answer"][self.adoptions["construct"] == construct]
        return own | np.isin(rows["id"], adopted) if len(adopted) else own

    def excluded(self, construct: int) -> Mask:
        """For each annotator, whether their answers are left out of this construct's label."""
        excluded = np.array([person.excluded for person in self.annotators], dtype=bool)
        rows = self.exclusions[in_force(self.exclusions)]
        excluded[rows["annotator"][rows["construct"] == construct]] = True
        return excluded

    @property
    def skipped(self) -> Ints:
        return self.skips["item"][in_force(self.skips)].astype(np.int64)

    def examples_of(self, construct: int) -> Table:
        """A construct's examples, from the lowest value to the highest."""
        rows = self.examples
        rows = rows[(rows["construct"] == construct) & in_force(rows)]
        return rows[np.argsort(rows["value"], kind="stable")]

    def removed(self, what: Removed) -> Ints:
        """The keys of the tombstones in force: answers' ids, or `number_for` of records' keys."""
        rows = self.removals
        return rows["key"][(rows["what"] == what) & in_force(rows)]

    def was_removed(self, what: Removed, key: str) -> bool:
        return len(self.removals) > 0 and number_for(key) in self.removed(what)

    def evidence(self, construct: int) -> Table:
        """The answers that a construct's label rests on."""
        rows = self.standing
        return select(
            rows,
            self.about(rows, construct)
            & ~self.excluded(construct)[rows["annotator"]]
            & (rows["choice"] != Choice.CANT_TELL)
            & self.in_scope(rows)
            # These were picked for agreeing with the label, or say the same thing again.
            & ~np.isin(rows["reason"], (Reason.PRACTICE, Reason.SENTINEL, Reason.REPEAT)),
        )

    def in_scope(self, answers: Table) -> Mask:
        """False for a choice that holds a skipped item, or mixes videos that have separate scales.

        A sort or ranking still says something of its other items.
        """
        if not len(self.skips) and self.settings.scope == "study":
            return np.ones(len(answers), bool)
        scales = self.items["video"] * (self.settings.scope == "video")
        scales[self.skipped] = NONE
        left, right = scales[answers["left"]], scales[answers["right"]]
        reference = np.where(answers["reference"] == NONE, left, scales[answers["reference"]])
        return (answers["left"] == NONE) | ((left != NONE) & (left == right) & (left == reference))

    @property
    def real_answers(self) -> Table:
        """The answers that every count means: not undone, and not practice."""
        return select(self.standing, self.standing["reason"] != Reason.PRACTICE)

    def answer_count(self, construct: int) -> int:
        rows = self.standing
        return int(np.sum(self.about(rows, construct) & (rows["reason"] != Reason.PRACTICE)))

    def members_of(self, sorts: Table) -> tuple[Table, Ints]:
        """The members of these sorts, sort after sort, and how many each has."""
        members = self.members
        order = np.argsort(members["answer"], kind="stable")
        first, last = (
            np.searchsorted(members["answer"][order], sorts["id"], side)
            for side in ("left", "right")
        )
        sizes = last - first
        places = np.repeat(last - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return select(members, order[places]), sizes

    def items_in(self, answers: Table) -> tuple[Ints, Ints]:
        """Every item that these answers showed, and which of them it was in."""
        sets = np.flatnonzero(answers["left"] == NONE)
        members, sizes = self.members_of(select(answers, sets))
        sides = (answers[column] for column in ("reference", "left", "right"))
        items = np.concatenate([members["item"], *sides], dtype=np.int64)
        source = np.append(np.repeat(sets, sizes), np.tile(np.arange(len(answers)), 3))
        return items[items != NONE], source[items != NONE]

    def times_shown(self, answers: Table) -> Ints:
        """How many of these answers each item is in."""
        return np.bincount(self.items_in(answers)[0], minlength=self.n_items)

    def construct_index(self, name: str | None) -> int:
        """The construct of that name; with no name, the only one."""
        if name is None and len(self.constructs) > 1:
            names = ", ".join(construct.name for construct in self.constructs)
            raise InputError(f"The study has several constructs ({names}): name one of them.")
        return 0 if name is None else index_of(self.constructs, name, "construct")

    def with_annotators(self, names: Iterable[str]) -> tuple[Self, list[int]]:
        """Add the people who are new. Also returns the position of each name or code given."""
        people = list(self.annotators)
        known = {name_key(person.code): index for index, person in enumerate(people)}
        known |= {name_key(person.name): index for index, person in enumerate(people)}
        taken = {record.code for record in people} | {join.code for join in self.joins}
        deleted = set(self.removals["key"][self.removals["what"] == Removed.ANNOTATOR].tolist())
        positions = []
        for name in names:
            key = name_key(name)
            positions.append(known.setdefault(key, len(people)))
            if positions[-1] == len(people):
                # A code never passes to whoever has the name next.
                while (code := code_for(self.id, key)) in taken or number_for(code) in deleted:
                    key += " again"
                taken.add(code)
                people.append(Annotator(name.strip(), code))
        return replace(self, annotators=tuple(people)), positions

    def with_answers(
        self, answers: Table, members: Table | None = None, marks: Table | None = None
    ) -> Self:
        if len(self.answers) + len(answers) > MAX_ANSWERS:
            raise InputError(f"A study holds at most {MAX_ANSWERS:,} answers.")
        members = self.members if members is None else joined(self.members, members)
        marks = self.marks if marks is None or not len(marks) else joined(self.marks, marks)
        return replace(self, answers=joined(self.answers, answers), members=members, marks=marks)

    def with_retraction(self, ids: ArrayLike) -> Self:
        """Undo the answers or gold answers with these ids."""
        rows = np.empty(np.size(ids), tables.RETRACTION)
        rows["answer"], rows["time"] = ids, time.time()
        return replace(self, retractions=joined(self.retractions, rows))

    def with_curve(self, curve: Curve) -> Self:
        """Add a curve, in place of the construct's curve of that name."""
        curves = {(old.construct, old.key): old for old in self.curves}
        old = curves.pop((curve.construct, curve.key), replace(curve, values=curve.values[:0]))
        new = replace(edited(old, values=curve.values), name=curve.name)
        return replace(self, curves=(*curves.values(), nameless_if_empty(new)))

    def with_video_changed(self, index: int, **changes: Any) -> Self:
        return replace(self, videos=_changed(self.videos, index, changes))

    def with_construct_changed(self, index: int, **changes: Any) -> Self:
        return replace(self, constructs=_changed(self.constructs, index, changes))

    def with_annotator_changed(self, index: int, **changes: Any) -> Self:
        return replace(self, annotators=_changed(self.annotators, index, changes))


def nameless_if_empty(curve: Curve) -> Curve:
    """A curve with no values stays as a tombstone, which keeps only a hash of its name."""
    return curve if np.isfinite(curve.values).any() else replace(curve, name=curve.key)


def _changed(records: tuple[Any, ...], index: int, changes: dict[str, Any]) -> tuple[Any, ...]:
    return (*records[:index], edited(records[index], **changes), *records[index + 1 :])
