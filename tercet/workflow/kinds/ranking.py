"""Put these in order. A member's bin is its place, from 0 for the most."""

from itertools import permutations
from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import filled_up
from tercet.engine.answers.rankings import implied_pairs, worth
from tercet.errors import InputError
from tercet.study import Choice, Construct, Kind, Question, Response, Settings, Study, Table
from tercet.workflow.kinds.kind import (
    CLEAR_MARGIN_SD,
    NO_REFERENCE,
    ends_hint,
    ends_sentence,
)
from tercet.workflow.kinds.set_kind import SetKind
from tercet.workflow.kinds.sort_rows import each_sort
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text

_SECONDS_PER_ITEM = 1.5


class Ranking(SetKind):
    code, reason, noun, length = Kind.RANKING, Text.RANKED_LAST, "ranking", 2

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        return Text.RANKING, ends_hint(construct)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        return (Text.RANKING_TASK, *ends_sentence(construct)), (Text.HOW_TO_RANK,)

    def passes(self, response: Any, expected: Any) -> bool:
        """Whether the upper half came above the lower. The order within each is no test of care."""
        given, half = np.asarray(response)[np.argsort(expected)], len(response) // 2
        return bool(given[:half].max() < given[-half:].min())

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        if response is Choice.CANT_TELL:
            return [None] * count
        order = np.argsort(expected).tolist()
        upper, lower = order[: count // 2], order[-(count // 2) :]
        swapped = [(a, b) for a in upper for b in lower if response[a] > response[b]]
        return [at not in np.ravel(swapped) if at in upper + lower else None for at in range(count)]

    def responses(self, count: int) -> list[Response]:
        return list(permutations(range(count)))

    def width(self, settings: Settings) -> int:
        return settings.ranking_size

    def seconds(self, settings: Settings) -> float:
        return settings.ranking_size * (_SECONDS_PER_ITEM + settings.clip_s)

    def worth(self, settings: Settings) -> float:
        return worth(settings.ranking_size)

    def store(self, row: Table, question: Question, response: Response) -> Table:
        count = len(question.items)
        if response is not Choice.CANT_TELL and sorted(np.ravel(response)) != list(range(count)):
            raise InputError(f"A ranking gives each of its {count} items a place of its own.")
        return super().store(row, question, response)

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        members, sizes = study.members_of(answers)
        rows, source, weights = implied_pairs(
            sizes, members["item"].astype(np.int64), members["bin"]
        )
        return filled_up(rows), source, weights

    def judgements(self, study: Study, answers: Table) -> tuple[Ints, Ints]:
        one, other, source = self.apart_in_time(study, answers)
        pairs = np.where(
            one["bin"] < other["bin"], [one["item"], other["item"]], [other["item"], one["item"]]
        )
        told = one["bin"] != other["bin"]
        return np.column_stack([np.full(len(source), NO_REFERENCE), *pairs])[told], source[told]

    def first_obvious(self, label: Label | None, rows: Ints) -> tuple[Ints, Response] | None:
        if label is None or not (label.trusted and label.direction_known):
            return None
        rows = rows[rows.max(axis=1, initial=0) < len(label.values)]
        rows = np.take_along_axis(rows, np.argsort(-label.values[rows], axis=1), axis=1)
        clear = rows[_halves_lie_apart(label, rows, CLEAR_MARGIN_SD)]
        return (clear[0], self.said_in_order(rows.shape[1])) if len(clear) else None

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        asked = each_sort(study, answers)
        right_orders = (each["item"][np.argsort(each["expected"])][None] for each in asked)
        borne_out = [view.trusted and _halves_lie_apart(view, row, 0)[0] for row in right_orders]
        passed = np.array([self.passes(each["bin"], each["expected"]) for each in asked], bool)
        return passed[self.still_count(study, answers, np.array(borne_out, bool))]


def _halves_lie_apart(label: Label, rows: Ints, margin_sd: float) -> Mask:
    half, slack = rows.shape[1] // 2, (label.upper - label.lower)[rows].max(axis=1) / np.sqrt(2)
    gap = label.values[rows[:, :half]].min(axis=1) - label.values[rows[:, -half:]].max(axis=1)
    return gap - slack > margin_sd * np.nanstd(label.values)
