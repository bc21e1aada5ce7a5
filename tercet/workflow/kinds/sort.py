"""Sort these into bins."""

from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.tuning import TUNING
from tercet.study import NONE, Construct, Kind, Settings, Study, Table
from tercet.workflow.kinds.kind import NO_REFERENCE, ends_hint
from tercet.workflow.kinds.set_kind import SetKind
from tercet.workflow.kinds.sort_rows import as_groups
from tercet.workflow.kinds.sort_sentinels import passes, sorts_passed
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text

_SECONDS_PER_ITEM = 1.5


class Sort(SetKind):
    code, reason, noun = Kind.SORT, Text.SORTED_APART, "sort"
    length = 7  # so that the usual break comes after 15 sorts
    most_practice = 1  # one shows how it is done

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.SORT if construct.named else Text.FREE_SORT, (
            *ends_hint(construct),
            Text.SORT_HINT,
        )

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        rule = Text.SORT_RULE if construct.named else Text.FREE_SORT_RULE
        return (Text.SORT_TASK, rule, Text.ANY_BINS), (Text.SORT_CONTROLS,)

    def passes(self, response: Any, expected: Any) -> bool:
        return passes(response, expected)

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        known = [(at, right) for at, right in zip(response, expected, strict=True) if right != NONE]
        mixed = {at for at, right in set(known) if any(a == at and r != right for a, r in known)}
        return [
            None if e == NONE else at not in mixed for at, e in zip(response, expected, strict=True)
        ]

    def width(self, settings: Settings) -> int:
        return settings.sort_size

    def seconds(self, settings: Settings) -> float:
        return settings.sort_size * (_SECONDS_PER_ITEM + settings.clip_s)

    def worth(self, settings: Settings) -> float:
        return TUNING.answers_per_sorted_item * settings.sort_size

    def judgements(self, study: Study, answers: Table) -> tuple[Ints, Ints]:
        """The earlier item is "chosen" where the two share a bin."""
        one, other, source = self.apart_in_time(study, answers)
        pairs = np.where(
            one["bin"] == other["bin"], [one["item"], other["item"]], [other["item"], one["item"]]
        )
        return np.column_stack([np.full(len(source), NO_REFERENCE - 1), *pairs]), source

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        from tercet.engine.attributes.as_triplets import label_triplets

        return label_triplets(as_groups(study, answers))

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        return sorts_passed(study, answers, maps)
