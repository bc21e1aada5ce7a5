"""One person answering questions about one construct."""

import math
import time

import numpy as np

from tercet.errors import InputError
from tercet.io.store import StudyStore
from tercet.study import (
    NONE,
    Kind,
    Question,
    Reason,
    Response,
    Study,
    Table,
    blank_answers,
    joined,
    select,
)
from tercet.workflow.create import checked_name
from tercet.workflow.labels import Label, with_label
from tercet.workflow.live import LiveRequest, LiveUpdate
from tercet.workflow.questions.picking import Picker
from tercet.workflow.questions.sentinels import TRUSTED_RELIABILITY
from tercet.workflow.sorting.sorts import new_members
from tercet.workflow.summary import answer_count, real_answers

PREPARED_AHEAD = 2  # more would go stale before they are asked


class Session:
    """`question` is the one to show, or None when every possible question has been asked.

    Nothing here waits for a fit. Pass `request()` to a LiveLabel, on any thread, and its result
    to `accept()`; until then the questions are random.
    """

    def __init__(self, store: StudyStore, construct: int, name: str, practice: int = 0) -> None:
        self.store, self.construct = store, construct
        self.name = checked_name(name, "annotator")
        self.label: Label | None = None
        study, (annotator,) = store.study.with_annotators([self.name])
        answers = select(study.standing, study.standing["construct"] == construct)
        practised = answers["reason"] == Reason.PRACTICE
        by_me = answers["annotator"] == annotator
        self._mine = select(answers, by_me & ~practised)
        self._by_others = answer_count(study, construct) - len(self._mine)
        self._practised = select(answers, by_me & practised)
        # A sort takes as long as ten triplets, and one shows how it is done.
        only_sorts = study.constructs[construct].questions == "sorts"
        self._practice_wanted = (
            0 if len(self._mine) else min(practice, 1 if only_sorts else practice)
        )
        self._picker = Picker(study, construct)
        self._answered: list[Question] = []
        self._put_back: list[Question] = []
        self.question = self._next()

    @property
    def n_mine(self) -> int:
        return len(self._mine)

    @property
    def n_total(self) -> int:
        return self.n_mine + self._by_others

    @property
    def practice_left(self) -> int:
        return max(self._practice_wanted - len(self._practised), 0)

    @property
    def can_undo(self) -> bool:
        return bool(self._answered)

    def seconds_per_answer(self) -> float | None:
        """This person's recent pace."""
        times = self._mine["response_s"][-50:]
        times = times[np.isfinite(times)]
        return float(np.median(times)) if len(times) >= 10 else None

    def answer(self, response: Response, response_s: float = math.nan) -> None:
        """Save the answer, then move on. If saving fails, the same question is still open."""
        question = self.question
        if question is None:
            raise InputError("There is no question to answer.")
        row = _answer_row(question, response, response_s)
        members = None
        if isinstance(response, tuple):
            members = new_members(int(row["id"][0]), question, response)

        def record(study: Study) -> Study:
            study, (row["annotator"],) = study.with_annotators([self.name])
            return self._with_label(study.with_answers(row, members))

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
        study = self.store.study
        construct, within = study.constructs[self.construct], None
        if self.n_total < construct.focus_until:
            within = range(construct.focus_first, construct.focus_last + 1)
        wanted = max(ahead - len(self._picker.prepared), 0)
        wanted = 0 if construct.questions == "sorts" else wanted
        return LiveRequest(study, wanted, self._picker.asked.allowed, within)

    def accept(self, update: LiveUpdate) -> None:
        self.label = update.label
        self._picker.prepared.extend(update.questions)
        if update.attributes:
            self._picker.sorts.learn(update.attributes.maps, update.attributes.trusted)

    def save_label(self) -> None:
        """Each answer saves the label before it. This saves the one after the last answer."""
        if self._answered:
            self.store.update(self._with_label)

    def _with_label(self, study: Study) -> Study:
        return study if self.label is None else with_label(study, self.label)

    def _next(self) -> Question | None:
        study, picker = self.store.study, self._picker
        if self._put_back:
            return self._put_back.pop()
        if self.label and study.constructs[self.construct].named:
            trusted = self.label.fit.early_reliability >= TRUSTED_RELIABILITY
            picker.sorts.learn(self.label.values[None, :, None], trusted)
        if self.practice_left:
            return picker.practice(study, self.label, self._practised)
        return picker.next(study, self.label, self._mine, self.n_total)


def constructs_left(study: Study, name: str, first: int = 0) -> list[int]:
    """Those whose quota a person has not filled, from the one that they last answered about."""
    known, (person,) = study.with_annotators([name])
    answers = real_answers(known)
    mine = answers["construct"][answers["annotator"] == person]
    counts = np.bincount(mine, minlength=len(study.constructs))
    order = np.roll(np.arange(len(counts)), -(mine[-1] if len(mine) else first))
    return [int(each) for each in order if not 0 < study.settings.quota <= counts[each]]


def with_focus(study: Study, construct: int, items: range, n_answers: int) -> Study:
    """Make the next `n_answers` questions about a stretch of items."""
    if not items or items.start < 0 or items.stop > study.n_items:
        raise InputError("There is no frame in that stretch.")
    so_far = answer_count(study, construct)
    return study.with_construct_changed(
        construct, focus_first=items[0], focus_last=items[-1], focus_until=so_far + n_answers
    )


def _answer_row(question: Question, response: Response, response_s: float) -> Table:
    row = blank_answers(1)
    row["construct"], row["kind"], row["reason"] = (
        question.construct,
        question.kind,
        question.reason,
    )
    row["time"], row["response_s"], row["sides_known"] = time.time(), response_s, True
    if isinstance(response, tuple) != (question.kind == Kind.SORT):
        raise InputError("A sort is answered by each item's bin, and other questions by a side.")
    if question.kind == Kind.SORT:
        return row
    row["reference"] = question.items[0] if question.kind == Kind.TRIPLET else NONE
    row["left"], row["right"] = question.items[-2:]
    row["choice"] = response
    row["expected"] = NONE if question.expected is None else question.expected
    return row
