"""One person answering questions about one construct."""

import math
import time
from collections.abc import Callable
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
    Unratable,
    joined,
    select,
)
from tercet.workflow.kinds.asked import AskedKind, Context
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.table import task_of
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.results.labels import with_label
from tercet.workflow.results.ratable import marked_by, unratable
from tercet.workflow.setup.create import checked_name
from tercet.workflow.sitting.live import LiveRequest, LiveUpdate, Wanted
from tercet.workflow.sitting.recording import as_rows

PREPARED_AHEAD = 2  # more would go stale before they are asked
_HEIGHTS_EVERY = 3  # at most one question in so many is about the height of a peak


class Store(Protocol):
    """A study's file, or a copy in memory where a sitting is only being planned."""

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
        self._practice_wanted = 0 if self.n_mine else min(practice, task.main.most_practice)
        context = Context(study, construct, self.rng)
        kinds = dict.fromkeys(filter(None, (task.main, *task.between, task.for_heights)))
        self._pickers = {kind.code: Picker(kind, context, self._annotator) for kind in kinds}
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
        for kind, every in {self.task.main: 1, **self.task.between}.items():
            picker = self._pickers[kind.code]
            count = math.ceil(ahead / every) - len(picker.prepared)
            if kind.is_chosen_by_engine(study.settings) and count > 0:
                wanted.append(Wanted(kind.code, count, picker.allowed_without(self._barred())))
        within = study.constructs[self.construct].focus(self.n_total)
        return LiveRequest(study, wanted, within, self._annotator)

    def accept(self, update: LiveUpdate) -> None:
        self.label, self._attributes = update.label, update.attributes
        self._unratable = np.flatnonzero(update.label.fit.data.pool.barred)
        for question in update.questions:
            self._pickers[question.kind].prepared.append(question)

    def draw_again(self) -> None:
        """Replace a first question that nobody has seen yet, now that the label is known."""
        self.question = self._next()

    def save_label(self) -> None:
        """Each answer saves the label before it. This saves the one after the last answer."""
        if self._answered:
            self.store.update(self._with_label)

    def _with_label(self, study: Study) -> Study:
        return study if self.label is None else with_label(study, self.label)

    def _next(self) -> Question | None:
        context, task = self._context(), self.task
        while self._put_back:
            question = self._put_back.pop()
            if not np.isin(question.items, context.barred).any():
                return question
        if self.practice_left:
            # One of each kind that comes in between, and then the main kind.
            kinds = [kind for kind in task.between if not kind.only_orients]
            picker = self._pickers[[*kinds[len(self._practised) :], task.main][0].code]
            known = picker.known(context, Reason.PRACTICE, self._practised, self._practised)
            return known or picker.random(context, Reason.PRACTICE)
        if triplet := self._about_heights(context):
            return triplet
        recent = self._mine["kind"]
        due = [kind for kind, every in task.between.items() if kind.code not in recent[1 - every :]]
        return next(filter(None, (self._pick(kind, context) for kind in (*due, task.main))), None)

    def _about_heights(self, context: Context) -> Question | None:
        kind, recent = self.task.for_heights, self._mine["kind"]
        # A person first gets used to the main kind.
        if not kind or len(recent) < _HEIGHTS_EVERY or kind.code in recent[1 - _HEIGHTS_EVERY :]:
            return None
        return self._pickers[kind.code].for_heights(context)

    def _pick(self, kind: AskedKind, context: Context) -> Question | None:
        if kind.only_orients and kind is not self.task.main:
            return self._pickers[kind.code].for_direction(context, self._mine)
        return self._pickers[kind.code].next(context, self._mine, self._practised)

    def _barred(self) -> Ints:
        study = self.store.study
        if not len(study.marks):
            return self._unratable
        return np.append(self._unratable, marked_by(study, self._mine))

    def _context(self) -> Context:
        maps, trusted = None, False
        if self._attributes:
            maps, trusted = self._attributes.maps, self._attributes.trusted
        elif self.label:
            maps, trusted = self.label.values[None, :, None], self.label.trusted
        study, barred = self.store.study, self._barred()
        return Context(
            study, self.construct, self.rng, self.label, maps, trusted, barred, self.n_total
        )
