"""A study and its parts, as frozen records."""

import math
import time
import unicodedata
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.errors import InputError
from tercet.study.limits import MAX_ANSWERS
from tercet.study.tables import (
    ADOPTION,
    ANSWER,
    ITEM,
    NONE,
    RETRACTION,
    SORT_MEMBER,
    Choice,
    Kind,
    Reason,
    Table,
    joined,
    select,
)

UNNAMED = "unnamed"  # the annotator of imported answers that name nobody


@dataclass(frozen=True)
class Settings:
    rate: float = 1.0
    clip_s: float = 0.0  # 0 shows stills
    sampling: str = "active"
    method: str = "auto"
    target_reliability: float = 0.95  # the precision that is good enough, and the reliability
    annotators: int = 1  # how many the plan reckons with
    seed: int = 0
    instructions: str = ""
    practice: int = 3
    block: int = 100
    quota: int = 0  # 0, here and below: no limit
    time_limit_min: float = 0.0
    sentinel_share: float = 0.05
    sentinel_pass: float = 0.7
    repeat_share: float = 0.02
    shared: int = 20
    key_left: str = "Left"
    key_right: str = "Right"
    key_cant_tell: str = "Down"
    key_undo: str = "Backspace"
    sort_size: int = 20
    sort_bins: int = 5
    sort_sentinel_share: float = 0.2
    sort_sampling: str = "local"  # or "random"
    changed_at: float = 0.0  # in a merge, here and in other records, the later change wins


@dataclass(frozen=True)
class Video:
    """A source of items: a video file, a folder of images, or bare numbered or named items."""

    name: str
    source: str = "video"  # or "images" or "items"
    path: str = ""  # from the study's folder, with forward slashes
    fingerprint: str = ""
    start_s: float = 0.0
    end_s: float = math.inf
    duration_s: float = math.nan
    ordered: bool = True  # its items are in time order
    complete: bool = False  # sampling has reached its end
    notes: str = ""  # damage met while sampling, a line each
    added_at: float = field(default_factory=time.time)

    @property
    def key(self) -> str:
        """The same in every copy of the study, and safe as a folder name."""
        identity = f"{self.fingerprint or self.name} {self.start_s:.3f} {self.end_s:.3f}"
        return uuid.uuid5(uuid.NAMESPACE_OID, identity).hex[:12]


@dataclass(frozen=True)
class Construct:
    name: str
    low: str = ""
    high: str = ""
    instructions: str = ""
    first_name: str = ""  # once it has been renamed
    questions: str = "triplets"  # or "sorts" or "mixed"
    named: bool = True  # False: people sort by whatever they see
    n_attributes: int = 0  # how many to look for where it is not named; 0: as the answers suggest
    dimensions: int = 1  # of each attribute's map
    # "Ask more about this stretch": its items, until the construct has this many answers.
    focus_first: int = NONE
    focus_last: int = NONE
    focus_until: int = 0
    added_at: float = field(default_factory=time.time)
    changed_at: float = 0.0

    @property
    def key(self) -> str:
        """The same in every copy of the study, whatever the construct is called now."""
        return name_key(self.first_name or self.name)

    def focus(self, n_answers: int) -> range | None:
        """The items to ask about, if any are singled out when there are so many answers."""
        return (
            range(self.focus_first, self.focus_last + 1) if n_answers < self.focus_until else None
        )


@dataclass(frozen=True)
class Annotator:
    name: str
    excluded: bool = False
    share: int = NONE  # the part of all questions that is kept for this person's pack
    changed_at: float = 0.0


@dataclass(frozen=True, eq=False)
class SavedLabel:
    """A construct's last fitted label, which a new fit starts from."""

    construct: int
    method: str
    n_answers: int  # that it was fitted to
    values: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """A value per item from elsewhere, such as a truth file, to set beside a label."""

    name: str
    construct: int
    values: Floats
    changed_at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Question:
    """`items` as shown: (reference, left, right), (left, right), or the items of a sort."""

    construct: int
    kind: Kind
    reason: Reason
    items: tuple[int, ...]
    expected: "Response | None" = None


Response = Choice | tuple[int, ...]  # for a sort, each item's bin


@dataclass(frozen=True, eq=False)
class Study:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    name: str = ""
    packed_for: str = ""  # in a pack, its annotator's name
    settings: Settings = field(default_factory=Settings)
    videos: tuple[Video, ...] = ()
    constructs: tuple[Construct, ...] = ()
    annotators: tuple[Annotator, ...] = ()
    items: Table = field(default_factory=lambda: np.empty(0, ITEM))
    item_names: tuple[str, ...] = ()  # none, or one an item
    answers: Table = field(default_factory=lambda: np.empty(0, ANSWER))
    # The lead's own word, laid out as answers: sentinels' right answers, and which end is high.
    rulings: Table = field(default_factory=lambda: np.empty(0, ANSWER))
    sort_members: Table = field(default_factory=lambda: np.empty(0, SORT_MEMBER))
    retractions: Table = field(default_factory=lambda: np.empty(0, RETRACTION))
    # Answers that also count for another construct: a discovered attribute that was given a name.
    adoptions: Table = field(default_factory=lambda: np.empty(0, ADOPTION))
    labels: tuple[SavedLabel, ...] = ()
    curves: tuple[Curve, ...] = ()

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

    def evidence(self, construct: int) -> Table:
        """The answers that a construct's label rests on."""
        rows = self.standing
        excluded = np.array([person.excluded for person in self.annotators], dtype=bool)
        return select(
            rows,
            self.about(rows, construct)
            & ~excluded[rows["annotator"]]
            & (rows["choice"] != Choice.CANT_TELL)
            # These were picked for agreeing with the label, or say the same thing again.
            & ~np.isin(rows["reason"], (Reason.PRACTICE, Reason.SENTINEL, Reason.REPEAT)),
        )

    @property
    def real_answers(self) -> Table:
        """The answers that every count means: not undone, and not practice."""
        return select(self.standing, self.standing["reason"] != Reason.PRACTICE)

    def answer_count(self, construct: int) -> int:
        rows = self.standing
        return int(np.sum(self.about(rows, construct) & (rows["reason"] != Reason.PRACTICE)))

    def members_of(self, sorts: Table) -> tuple[Table, Ints]:
        """The members of these sorts, sort after sort, and how many each has."""
        members = self.sort_members
        order = np.argsort(members["answer"], kind="stable")
        first, last = (
            np.searchsorted(members["answer"][order], sorts["id"], side)
            for side in ("left", "right")
        )
        sizes = last - first
        places = np.repeat(last - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return select(members, order[places]), sizes

    def construct_index(self, name: str | None) -> int:
        """The construct of that name; with no name, the only one."""
        if name is None and len(self.constructs) > 1:
            names = ", ".join(construct.name for construct in self.constructs)
            raise InputError(f"The study has several constructs ({names}): name one of them.")
        return 0 if name is None else index_of(self.constructs, name, "construct")

    def with_annotators(self, names: Iterable[str]) -> tuple[Self, list[int]]:
        """Each name's position, adding the people who are new."""
        people = list(self.annotators)
        known = {name_key(person.name): index for index, person in enumerate(people)}
        positions = []
        for name in names:
            positions.append(known.setdefault(name_key(name), len(people)))
            if positions[-1] == len(people):
                people.append(Annotator(name.strip()))
        return replace(self, annotators=tuple(people)), positions

    def with_answers(self, answers: Table, sort_members: Table | None = None) -> Self:
        if len(self.answers) + len(answers) > MAX_ANSWERS:
            raise InputError(f"A study holds at most {MAX_ANSWERS:,} answers.")
        members = self.sort_members
        if sort_members is not None:
            members = joined(members, sort_members)
        return replace(self, answers=joined(self.answers, answers), sort_members=members)

    def with_retraction(self, answer_id: int) -> Self:
        row = np.array([(answer_id, time.time())], RETRACTION)
        return replace(self, retractions=joined(self.retractions, row))

    def with_curve(self, curve: Curve) -> Self:
        """Add a curve, in place of the construct's curve of that name."""
        key = (curve.construct, curve.name)
        others = (old for old in self.curves if (old.construct, old.name) != key)
        return replace(self, curves=(*others, curve))

    def with_construct_changed(self, index: int, **changes: Any) -> Self:
        return replace(self, constructs=_changed(self.constructs, index, changes))

    def with_annotator_changed(self, index: int, **changes: Any) -> Self:
        return replace(self, annotators=_changed(self.annotators, index, changes))


def _changed(records: tuple[Any, ...], index: int, changes: dict[str, Any]) -> tuple[Any, ...]:
    record = replace(records[index], **changes, changed_at=time.time())
    return (*records[:index], record, *records[index + 1 :])


def name_key(name: str) -> str:
    """Names that differ only in letter case, spacing or how an accent is stored are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def index_of(records: Sequence[Video | Construct | Annotator | Curve], name: str, what: str) -> int:
    for index, record in enumerate(records):
        if name_key(record.name) == name_key(name):
            return index
    known = ", ".join(record.name for record in records[:12]) or "none"
    raise InputError(f'The study has no {what} called "{name}". It has: {known}.')
