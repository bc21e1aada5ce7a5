"""One person answering questions about one construct."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from tercet.arrays import Ints
from tercet.errors import InputError
from tercet.study import (
    Kind,
    Question,
    Reason,
    Response,
    Study,
    Table,
    Unratable,
    joined,
    select,
)
from tercet.workflow.kinds.picker import Turn
from tercet.workflow.kinds.table import KINDS, picker_for, task_of
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.results.effort import pace_of
from tercet.workflow.results.labels import with_label
from tercet.workflow.results.ratable import marked_by, unratable
from tercet.workflow.setup.create import checked_name
from tercet.workflow.sitting.live import LiveRequest, LiveUpdate, Wanted
from tercet.workflow.sitting.recording import as_rows

PREPARED_AHEAD = 2  # more would go stale before they are asked


class Store(Protocol):
    """A study's file, or for a sitting that is only written down, a stand-in."""

    @property
    def path(self) -> Path: ...

    @property
    def study(self) -> Study: ...

    def update(self, change: Callable[[Study], Study]) -> Study: ...


class Session:
    """`question` is the one to show, or None when every possible question has been asked.

    Nothing here waits for a fit. Pass `request()` to a LiveLabel, on any thread, and its result
    to `accept()`; until then the questions are random.
    """

    def __init__(
        self,
        store: Store,
        construct: int,
        name: str,
        practice: int = 0,
        rng: np.random.Generator | None = None,
    ) -> None:
        self.store, self.construct = store, construct
        self.name, self.rng = checked_name(name, "annotator"), rng or np.random.default_rng()
        self.label: Label | None = None
        self._attributes: Attributes | None = None
        study, (annotator,) = store.study.with_annotators([self.name])
        self._annotator = int(annotator)
        answers = select(study.standing, study.standing["construct"] == construct)
        practised = answers["reason"] == Reason.PRACTICE
        by_me = answers["annotator"] == annotator
        self._mine = select(answers, by_me & ~practised)
        self.n_by_others = study.answer_count(construct) - len(self._mine)
        self._practised = select(answers, by_me & practised)
        self.task = task = task_of(study.constructs[construct])
        self._practice_wanted = 0 if self.n_mine else min(practice, KINDS[task.main].most_practice)
        self._pickers = {
            code: picker_for(code, study, construct, self.rng, self._annotator)
            for code in (task.main, *task.between)
        }
        self._unratable = np.flatnonzero(unratable(study, construct))
        self._answered: list[Question] = []
        self._put_back: list[Question] = []
        self.question = self._next()

    @property
    def n_mine(self) -> int:
        return len(self._mine)

    @property
    def n_total(self) -> int:
        return self.n_mine + self.n_by_others

    @property
    def practice_left(self) -> int:
        return max(self._practice_wanted - len(self._practised), 0)

    def has_met(self, kind: Kind) -> bool:
        return kind in self._mine["kind"] or kind in self._practised["kind"]

    @property
    def can_undo(self) -> bool:
        return bool(self._answered)

    def seconds_per_answer(self) -> float | None:
        """This person's recent pace."""
        return pace_of(self._mine, self.task.main, self.store.study.settings)

    def answer(self, response: Response | Unratable, response_s: float = math.nan) -> None:
        """Save the answer, then move on. If saving fails, the same question is still open."""
        question = self.question
        if question is None:
            raise InputError("There is no question to answer.")
        given = as_rows(self.store.study, question, response)
        row = given.answers
        row["time"], row["response_s"] = time.time(), response_s

        def record(study: Study) -> Study:
            study, (row["annotator"],) = study.with_annotators([self.name])
            return self._with_label(study.with_answers(*given))

        self.store.update(record)
        if question.reason == Reason.PRACTICE:
            self._practised = joined(self._practised, row)
        else:
            self._mine = joined(self._mine, row)
            self._answered.append(question)
        self.question = self._next()

    def undo(self) -> None:
        """Retract the last answer of this sitting, and ask its question again."""
        if not self._answered:
            return
        self.store.update(lambda study: study.with_retraction(int(self._mine["id"][-1])))
        self._mine = self._mine[:-1]
        if self.question is not None:
            self._put_back.append(self.question)
        self.question = self._answered.pop()

    def request(self, ahead: int = PREPARED_AHEAD) -> LiveRequest:
        study, wanted = self.store.study, []
        for code, picker in self._pickers.items():
            count = math.ceil(ahead / self.task.between.get(code, 1)) - len(picker.prepared)
            if picker.allowed and count > 0:
                wanted.append(Wanted(code, count, picker.allowed))
        within = study.constructs[self.construct].focus(self.n_total)
        return LiveRequest(study, wanted, within, self._annotator)

    def accept(self, update: LiveUpdate) -> None:
        self.label, self._attributes = update.label, update.attributes
        self._unratable = np.flatnonzero(update.label.fit.data.pool.barred)
        for question in update.questions:
            self._pickers[question.kind].prepared.append(question)

    def draw_again(self) -> None:
        """For a first question that nobody has seen yet, once the label is known."""
        self.question = self._next()

    def save_label(self) -> None:
        """Each answer saves the label before it. This saves the one after the last answer."""
        if self._answered:
            self.store.update(self._with_label)

    def _with_label(self, study: Study) -> Study:
        return study if self.label is None else with_label(study, self.label)

    def _next(self) -> Question | None:
        barred = self._barred()
        for picker in self._pickers.values():
            picker.barred = barred
        while self._put_back:
            if not np.isin((question := self._put_back.pop()).items, barred).any():
                return question
        if self.practice_left:
            # One of each kind that comes in between, and then the main kind.
            kinds = [k for k in self.task.kinds if k.code != Kind.PAIR or k.code == self.task.main]
            picker = self._pickers[kinds[max(len(kinds) - 1 - len(self._practised), 0)].code]
            known = picker.known(self._turn(self._practised), Reason.PRACTICE)
            return known or picker.random(self.store.study, Reason.PRACTICE)
        turn, between = self._turn(self._mine), self.task.between.items()
        due = [code for code, every in between if code not in self._mine["kind"][1 - every :]]
        questions = (
            self._pickers[code].next(turn, code == self.task.main)
            for code in (*due, self.task.main)
        )
        return next(filter(None, questions), None)

    def _barred(self) -> Ints:
        study = self.store.study
        if not len(study.marks):
            return self._unratable
        return np.append(self._unratable, marked_by(study, joined(self._mine, self._practised)))

    def _turn(self, mine: Table) -> Turn:
        turn = Turn(self.store.study, mine, self.n_total, self.label, practised=self._practised)
        if self._attributes:
            return replace(turn, maps=self._attributes.maps, trusted=self._attributes.trusted)
        if self.label:
            return replace(turn, maps=self.label.values[None, :, None], trusted=self.label.trusted)
        return turn
