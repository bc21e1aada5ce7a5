"""What a kind of question offers besides, if Tercet asks it and does not only import it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.uniform import Allowed
from tercet.engine.simulation.annotators import Annotator
from tercet.study import Construct, Question, Reason, Response, Settings, Study, Table, select
from tercet.workflow.kinds.stored import StoredKind
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text

CLEAR_MARGIN_SD = 0.75  # by which the right answer must lead, for a question to be obvious
SENTINEL_CANDIDATES = 300


def pool_of(study: Study) -> Pool:
    """Which items may be asked about together, as the lead has set it."""
    pool = Pool.of_all(study.n_items)
    if study.settings.scope == "video":
        videos = study.items["video"]
        pool = Pool(np.cumsum(np.diff(videos, prepend=videos[:1]) > 0), pool.barred)
    return pool.without(study.skipped)


@dataclass(frozen=True, eq=False)
class Context:
    """All that one person's next question may depend on."""

    study: Study
    construct: int
    rng: np.random.Generator
    label: Label | None = None
    maps: Floats | None = None  # (attributes, items, dimensions): the label, or what was discovered
    trusted: bool = False  # whether sentinels may rest on the maps
    barred: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # not to be shown
    n_answers: int = 0  # by everyone

    @cached_property
    def pool(self) -> Pool:
        return pool_of(self.study).without(self.barred)


class Known(NamedTuple):
    """A question's items, with the right answer to them in that order."""

    items: tuple[int, ...]
    expected: Response


class ItemKeys(NamedTuple):
    """The usual keys that act on a question's items, a character for each item."""

    pick: str = ""
    replay: str = "123"
    mark: str = "ZXC"
    first: int = 0  # the items take the keys from this one on


class AskedKind(StoredKind):
    feedback: ClassVar[Text]  # in practice, why the right answer is right
    captions: ClassVar[Sentences] = ()  # of its items, unless their keys name them
    item_keys: ClassVar[ItemKeys] = ItemKeys()
    length: ClassVar[int] = 1  # how many quick answers it counts for, towards a break
    most_practice: ClassVar[int] = 50
    in_bins: ClassVar[bool] = False  # people file many items at once, and compare no few
    in_browser: ClassVar[bool] = True
    # There are so many such questions that one which anybody has had is not asked again.
    once_for_all: ClassVar[bool] = False
    needs_direction: ClassVar[bool] = True  # its right answer depends on which end is high
    # Between other kinds it only serves to orient the label, so it has no practice or checks.
    only_orients: ClassVar[bool] = False
    row_layout: ClassVar[str] = "most,...,least"  # of its items, as the sentinel command lists them
    sentinel_advice: ClassVar[str] = (
        "Answer only where nobody who is looking could disagree. Ten to twenty are plenty."
    )

    # What annotators read.

    @abstractmethod
    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        """The question, and the hints under it."""

    @abstractmethod
    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        """Paragraphs that explain it."""

    @abstractmethod
    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        """For each item, whether practice marks it as right, as wrong, or not at all."""

    # What it costs.

    @abstractmethod
    def width(self, settings: Settings) -> int:
        """How many items a question shows."""

    def seconds(self, settings: Settings) -> float:
        """The pace to expect before anyone has answered."""
        return self.width(settings) * (1 + settings.clip_s)

    def worth(self, settings: Settings) -> float:
        """How many triplets tell as much as one such answer."""
        return 1.0

    # Choosing questions.

    @abstractmethod
    def draw(
        self, context: Context, count: int, allowed: Allowed | None, within: range | None = None
    ) -> Ints:
        """Different random questions, or fewer if they run out. Each has an item of `within`."""

    @abstractmethod
    def keys(self, rows: Ints) -> Ints:
        """A number for each question, however its items are laid out."""

    @abstractmethod
    def shuffled(self, question: Question, rng: np.random.Generator) -> Question: ...

    def is_chosen_by_engine(self, settings: Settings) -> bool:
        return settings.method == "auto"

    def own_choice(self, context: Context) -> tuple[Ints, Reason] | None:
        """The next question's items, for a kind that the engine does not choose."""
        return None

    def random_items(self, context: Context, allowed: Allowed) -> Ints | None:
        return next(iter(self.draw(context, 1, allowed)), None)

    # Answers.

    @abstractmethod
    def store(self, row: Table, question: Question, response: Response) -> Table | None:
        """Fill in an answer's row. Returns its members, if it has any."""

    @abstractmethod
    def shown(self, study: Study, answers: Table) -> Ints:
        """The items of those answers whose questions could be asked again, as laid out."""

    @abstractmethod
    def as_known(self, study: Study, answers: Table) -> list[Known]:
        """Each answer as the right one, with its items in the order of a plain file."""

    @abstractmethod
    def said_in_order(self, count: int) -> Response:
        """The response that a plain file means by a row of so many items."""

    @abstractmethod
    def responses(self, count: int) -> list[Response]:
        """All that a browser may send back, apart from "can't tell"."""

    @abstractmethod
    def simulated(
        self,
        items: tuple[int, ...],
        truths: Floats,
        annotator: Annotator,
        settings: Settings,
        rng: np.random.Generator,
    ) -> Response:
        """A simulated response. `truths` has a row for each signal that the items vary in."""

    # Sentinels and other checks of care.

    @abstractmethod
    def clearness(self, values: Floats) -> Floats:
        """How plain each question is, given a row of its items' values."""

    @abstractmethod
    def obvious(self, context: Context, allowed: Allowed) -> Known | None:
        """A question whose right answer is beyond doubt by now, if one is found."""

    @abstractmethod
    def passes(self, response: Any, expected: Any) -> bool: ...

    @abstractmethod
    def sentinel_results(
        self, study: Study, sentinels: Table, view: Label, maps: Floats
    ) -> tuple[Mask, Mask]:
        """Which of a person's sentinels they passed, and which their own view bears out."""

    def sentinel_chance(self, settings: Settings, mine: Table) -> float:
        """The chance that the next question is a sentinel, after these answers of this kind."""
        return settings.sentinel_share

    def sentinel_keys(self, study: Study, answers: Table) -> Ints:
        """Numbers that match an answer to the gold answer which it was tested by."""
        return self.keys_of(study, answers)

    def sentinel_sizes(self, settings: Settings) -> range:
        return range(self.width(settings), self.width(settings) + 1)

    def as_gold(self, study: Study, known: Known) -> Known:
        """The part of the lead's own answer that a sentinel tests."""
        return known

    def disguised(self, context: Context, known: Known) -> Known:
        """A sentinel, made to look like any other question."""
        return known

    def true_order(self, values: Floats) -> Ints:
        """The order in which a plain file would list items that have these values."""
        return np.argsort(-values, kind="stable")

    def easy_results(self, study: Study, answers: Table, view: Label) -> Mask:
        """For those answers that the person's own view puts beyond doubt: which are right."""
        return np.empty(0, bool)

    def chose_first(self, study: Study, answers: Table) -> Mask:
        """For answers that could show a bias towards one side: which favour the first item."""
        return np.empty(0, bool)

    def can_judge_by(self, label: Label) -> bool:
        return label.trusted and (label.direction_known or not self.needs_direction)

    def gold_answers(self, study: Study, construct: int) -> Table:
        """The lead's sentinels of this kind, without those that were removed."""
        gold = self.among(study.not_retracted(study.gold_answers))
        return select(gold, (gold["reason"] == Reason.SENTINEL) & (gold["construct"] == construct))


def ends_hint(construct: Construct) -> Sentences:
    ends = ((Text.LOW, construct.low), (Text.HIGH, construct.high))
    return tuple(text for text, words in ends if words)


def ends_sentence(construct: Construct) -> Sentences:
    return (Text.ENDS,) if construct.low and construct.high else ()
