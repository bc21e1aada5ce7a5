"""What every kind of question offers: its answers are stored, described, and give evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.results.fit import Fit
from tercet.study import Kind, Reason, Study, Table, select

NO_REFERENCE = 2**21 - 1  # in place of an item, in a judgement of two
_ORIGINS = {
    Reason.ACTIVE: "chosen adaptively",
    Reason.RANDOM: "drawn at random",
    Reason.SHARED: "from a set shared between annotators",
    Reason.IMPORTED: "collected with another tool",
}


class Evidence(NamedTuple):
    """The triplets or pairs that answers give or imply, as the likelihood takes them."""

    rows: Ints
    answer: Ints  # which of the answers each row comes from
    weights: Floats


class Judgements(NamedTuple):
    """Independent choices between two items, by which repeats and shared questions are compared."""

    rows: Ints  # the reference, the item that was chosen, and the other
    answer: Ints


class StoredKind(ABC):
    code: ClassVar[Kind]
    noun: ClassVar[str] = "answer"
    gives_triplets: ClassVar[bool] = False  # which is all that the published methods can fit
    compares_methods: ClassVar[bool] = False  # its rows are independent, so they can be held out
    implies_rows: ClassVar[bool] = False  # one answer gives several rows of evidence
    sides_alike: ClassVar[bool] = False  # A and B may change places, and the answer is the same
    model_note: ClassVar[str] = ""  # for the methods text: how such answers enter the model

    @abstractmethod
    def evidence(self, study: Study, answers: Table) -> Evidence: ...

    @abstractmethod
    def judgements(self, study: Study, answers: Table) -> Judgements: ...

    @abstractmethod
    def keys_of(self, study: Study, answers: Table) -> Ints:
        """A number for each answer's question, however its items were laid out."""

    @abstractmethod
    def in_words(self, study: Study, answer: Table, name_of: Callable[[int], str]) -> str:
        """What one answer says, for the preview of an import."""

    @abstractmethod
    def described(self, study: Study, used: Table) -> str:
        """For the methods text: how many of the `used` answers are of this kind."""

    def adjusted(self, study: Study, construct: int, fit: Fit) -> tuple[Fit, bool]:
        """The fit with any doubt that the likelihood misses, and whether its label has a gap."""
        return fit, False

    def among(self, answers: Table) -> Table:
        return select(answers, answers["kind"] == self.code)


def origins_in_words(answers: Table) -> str:
    """How many of the questions were chosen in each way."""
    reasons = np.where(answers["reason"] == Reason.DIRECTION, Reason.ACTIVE, answers["reason"])
    counts = ((np.sum(reasons == why), words) for why, words in _ORIGINS.items())
    return ", ".join(f"{count:,} {words}" for count, words in counts if count)
