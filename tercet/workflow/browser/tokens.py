"""Signed tokens, which a browser pack holds in place of items, reasons and right answers.

They are HMACs keyed by the study's own id, which no pack has. The study need remember nothing of a
round, so its answers come home to any copy or backup, whatever was added or removed since.
"""

import hmac
import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from tercet.study import CHANNELS, NONE, RANKING_SIZES, Kind, Question, Reason, Response, Study
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sources.table import source_of

_WIDTH = 2 + RANKING_SIZES[-1]  # the kind, the reason and the right answer


def response_in(question: Question, numbers: list[int]) -> Response | None:
    """The response that a page means by these numbers, if the question has such a one."""
    responses = ASKED[question.kind].responses(len(question.items))
    return next((each for each in responses if numbers_of(each) == numbers), None)


def numbers_of(response: Response) -> list[int]:
    return list(response) if isinstance(response, tuple) else [int(response)]


class Tokens:
    """`title` is the round's key, its construct, and how items were shown, with a signature."""

    def __init__(self, study: Study, title: str) -> None:
        self._secret, self.title, self._study = study.id.encode(), title, study
        self.key = title.partition("-")[0]

    @classmethod
    def new(cls, study: Study, construct: int) -> Self:
        draft, settings = cls(study, uuid.uuid4().hex[:12]), study.settings
        tag = draft._hash(study.constructs[construct].key)
        channels = CHANNELS.index(settings.channels)
        title = f"{draft.key}-{tag}-{round(1000 * settings.clip_s)}-{channels}"
        return cls(study, f"{title}-{draft._hash(title)}")

    @property
    def is_ours(self) -> bool:
        title, _, signature = self.title.rpartition("-")
        return signature == self._hash(title)

    @cached_property
    def construct(self) -> int:
        """NONE if it has been deleted."""
        tags = [self._hash(each.key) for each in self._study.constructs]
        return tags.index(tag) if (tag := self.title.split("-")[1]) in tags else NONE

    @cached_property
    def as_shown(self) -> Study:
        """The study with the clip settings that it had when the round was written."""
        clip_ms, channels = map(int, self.title.split("-")[2:4])
        settings = replace(self._study.settings, clip_s=clip_ms / 1000, channels=CHANNELS[channels])
        return replace(self._study, settings=settings)

    @cached_property
    def names(self) -> list[str]:
        """The name of each item's files."""
        study = self._study
        runs = (source_of(video).identities(study, at) for at, video in enumerate(study.videos))
        return [self._hash(identity) for run in runs for identity in run]

    @cached_property
    def items(self) -> dict[str, int]:
        return {name: item for item, name in reversed(list(enumerate(self.names)))}

    def token(self, question: Question, place: str) -> str:
        """`place` is different for each question of the round."""
        right = [] if question.expected is None else numbers_of(question.expected)
        facts = [question.kind, question.reason, *right, *[NONE] * _WIDTH][:_WIDTH]
        masked = self._masked(bytes(fact + 1 for fact in facts), place).hex()
        names = (self.names[item] for item in question.items)
        return f"{place}-{masked}-{self._hash(place, masked, *names)}"

    def question(self, token: str, names: Sequence[str]) -> Question | None:
        """None if either was changed. An item or construct that the study no longer has is NONE."""
        place, masked, signature = [*token.split("-"), "", ""][:3]
        if signature != self._hash(place, masked, *names):
            return None
        kind, reason, *right = (fact - 1 for fact in self._masked(bytes.fromhex(masked), place))
        items = tuple(self.items.get(name, NONE) for name in names)
        question = Question(self.construct, Kind(kind), Reason(reason), items)
        expected = response_in(question, [number for number in right if number != NONE])
        return replace(question, expected=expected)

    def number(self, *parts: object) -> int:
        return int(self._hash(*parts), 16) >> 1

    def _hash(self, *parts: object) -> str:
        message = " ".join(map(str, (self.key, *parts))).encode(errors="replace")
        return hmac.digest(self._secret, message, "sha256").hex()[:16]

    def _masked(self, facts: bytes, place: str) -> bytes:
        return bytes(
            a ^ b for a, b in zip(facts, bytes.fromhex(self._hash("mask", place)), strict=True)
        )
