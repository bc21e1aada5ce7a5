"""Put these in order."""

from itertools import permutations
from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import padded_rows
from tercet.engine.answers.rankings import implied_pairs, worth
from tercet.engine.answers.uniform import Allowed
from tercet.engine.simulation.annotators import Annotator
from tercet.errors import InputError
from tercet.study import Choice, Construct, Kind, Question, Response, Settings, Study, Table
from tercet.study.records import MAX_RANKED, RANKING_SIZES
from tercet.words import counted
from tercet.workflow.kinds.asked import (
    CLEAR_MARGIN_SD,
    SENTINEL_CANDIDATES,
    Context,
    ItemKeys,
    Known,
    ends_hint,
    ends_sentence,
)
from tercet.workflow.kinds.sets import SetKind, disjoint_pairs, each_set, sizes_in_words
from tercet.workflow.kinds.stored import NO_REFERENCE, Evidence, Judgements, origins_in_words
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text


class Ranking(SetKind):
    code = Kind.RANKING
    noun = "ranking"
    model_note = "Rankings entered as their pairs, weighted for the noise that those share."
    feedback = Text.RANKED_LAST
    item_keys = ItemKeys(pick="123456", replay="QWRTYU", mark="ZXCVBN")
    length = 2
    sentinel_advice = f"{SetKind.sentinel_advice} Only the upper half against the lower is tested."
    ordered = True
    least_items, most_items = 2, MAX_RANKED

    def evidence(self, study: Study, answers: Table) -> Evidence:
        members, sizes = study.members_of(answers)
        items = members["item"].astype(np.int64)
        rows, answer, weights = implied_pairs(sizes, items, members["bin"])
        return Evidence(padded_rows(rows), answer, weights)

    def judgements(self, study: Study, answers: Table) -> Judgements:
        one, other, answer = disjoint_pairs(study, answers)
        items = np.array([one["item"], other["item"]])
        pairs = np.where(one["bin"] < other["bin"], items, items[::-1])
        rows = np.column_stack([np.full(len(answer), NO_REFERENCE), *pairs])
        untied = one["bin"] != other["bin"]
        return Judgements(rows[untied], answer[untied])

    def described(self, study: Study, used: Table) -> str:
        members, sizes = study.members_of(own := self.among(used))
        full = members["bin"].sum() == np.sum(sizes * (sizes - 1) // 2)
        count = counted(len(own), "ranking" if full else "full or partial ranking")
        return f"{count} of {sizes_in_words(sizes)} items ({origins_in_words(own)})"

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.RANKING, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        return (Text.RANKING_TASK, *ends_sentence(construct)), (Text.HOW_TO_RANK,)

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        if response is Choice.CANT_TELL:
            return [None] * count
        order = np.argsort(expected).tolist()
        upper, lower = order[: count // 2], order[-(count // 2) :]
        swapped = [(a, b) for a in upper for b in lower if response[a] > response[b]]
        return [at not in np.ravel(swapped) if at in upper + lower else None for at in range(count)]

    def width(self, settings: Settings) -> int:
        return settings.ranking_size

    def worth(self, settings: Settings) -> float:
        return worth(settings.ranking_size)

    def store(self, row: Table, question: Question, response: Response) -> Table:
        count = len(question.items)
        if response is not Choice.CANT_TELL and sorted(np.ravel(response)) != list(range(count)):
            raise InputError(f"A ranking gives each of its {count} items a place of its own.")
        return super().store(row, question, response)

    def responses(self, count: int) -> list[Response]:
        return list(permutations(range(count)))

    def simulated(
        self,
        items: tuple[int, ...],
        truths: Floats,
        annotator: Annotator,
        settings: Settings,
        rng: np.random.Generator,
    ) -> Response:
        order = annotator.rank(truths[0], items, rng)[0].tolist()
        return tuple(map(order.index, items))

    def obvious(self, context: Context, allowed: Allowed) -> Known | None:
        rows, label = self.draw(context, SENTINEL_CANDIDATES, allowed), context.label
        if label is None or not self.can_judge_by(label):
            return None
        rows = rows[rows.max(axis=1, initial=0) < len(label.values)]
        rows = np.take_along_axis(rows, np.argsort(-label.values[rows], axis=1), axis=1)
        clear = rows[_halves_lie_apart(label, rows, CLEAR_MARGIN_SD)]
        return Known(tuple(clear[0]), self.said_in_order(rows.shape[1])) if len(clear) else None

    def passes(self, response: Any, expected: Any) -> bool:
        """Whether the upper half came above the lower. The order within each is no test of care."""
        given, half = np.asarray(response)[np.argsort(expected)], len(response) // 2
        return bool(given[:half].max() < given[-half:].min())

    def sentinel_results(
        self, study: Study, sentinels: Table, view: Label, maps: Floats
    ) -> tuple[Mask, Mask]:
        asked = each_set(study, sentinels)
        passed = [self.passes(each["bin"], each["expected"]) for each in asked]
        right_orders = (each["item"][np.argsort(each["expected"])][None] for each in asked)
        borne_out = [view.trusted and _halves_lie_apart(view, row, 0)[0] for row in right_orders]
        return np.array(passed, bool), np.array(borne_out, bool)

    def sentinel_sizes(self, settings: Settings) -> range:
        return RANKING_SIZES

    def chose_first(self, study: Study, answers: Table) -> Mask:
        """Whether the first item on screen was picked before the last."""
        members, sizes = study.members_of(answers)
        ends = np.cumsum(sizes)
        return members["bin"][ends - sizes] > members["bin"][ends - 1]


def _halves_lie_apart(label: Label, rows: Ints, margin_sd: float) -> Mask:
    half, slack = rows.shape[1] // 2, (label.upper - label.lower)[rows].max(axis=1) / np.sqrt(2)
    gap = label.values[rows[:, :half]].min(axis=1) - label.values[rows[:, -half:]].max(axis=1)
    return gap - slack > margin_sd * np.nanstd(label.values)
