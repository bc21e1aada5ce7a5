"""A round: for each person, the sitting that the app would give, written down from start to end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Question, Reason, Study, select
from tercet.workflow.kinds.table import ASKED, DEFAULT_TASK, task_of
from tercet.workflow.setup.create import with_task
from tercet.workflow.sitting.live import LiveLabel, LiveRequest
from tercet.workflow.sitting.session import PREPARED_AHEAD
from tercet.workflow.sitting.sitting import Interlude, Sitting
from tercet.workflow.sources.preparing import videos_to_prepare
from tercet.workflow.sources.table import has_pictures
from tercet.workflow.texts import Text

MAX_PEOPLE, MAX_QUESTIONS, MAX_IN_ALL = 1_000, 2_000, 100_000
NAME = "{name}"  # the page fills it in
_AHEAD = 6  # questions are prepared so many at a time, which is quicker


@dataclass(frozen=True)
class Asked:
    question: Question
    practice_left: int


type Steps = Sequence[Interlude | Asked]


@dataclass(frozen=True)
class Plan:
    study: Study
    construct: int
    n_questions: int
    sittings: list[Steps]  # by each person's number, less one
    spares: Steps  # for anyone whose own questions hold items that they cannot rate
    instructions: Interlude  # to read again at any time

    @property
    def questions(self) -> list[Question]:
        return [
            question for steps in (*self.sittings, self.spares) for question in questions_in(steps)
        ]

    @property
    def items(self) -> list[int]:
        pages = [step for step in self.sittings[0] if isinstance(step, Interlude)]
        items = {item for question in self.questions for item in question.items}
        items |= {item for page in pages for item, _ in page.examples}
        return sorted(items | {page.sample for page in pages if page.sample is not None})


def questions_in(steps: Steps) -> list[Question]:
    return [step.question for step in steps if isinstance(step, Asked)]


@dataclass
class _InMemory:
    """Takes the dummy answers that move a sitting on. They are never fitted or saved."""

    path: Path
    study: Study

    def update(self, change: Callable[[Study], Study]) -> Study:
        self.study = change(self.study)
        return self.study


def check_round(path: Path, study: Study, construct: int, people: int, questions: int) -> None:
    if not (
        1 <= people <= MAX_PEOPLE
        and 1 <= questions <= MAX_QUESTIONS
        and people * questions <= MAX_IN_ALL
    ):
        raise InputError(
            f"A round has 1 to {MAX_PEOPLE:,} people with 1 to {MAX_QUESTIONS:,} questions each, "
            f"and at most {MAX_IN_ALL:,} in all."
        )
    if study.packed_for:
        raise InputError(f"{path.name} is itself a pack. Make rounds from the main study.")
    if not task_of(study.constructs[construct]).main.in_browser:
        raise InputError(
            "A browser asks triplets, pairs or rankings, and this construct is sorted."
        )
    if not has_pictures(study):
        raise InputError("The study has items with no pictures, so there is nothing to show.")
    if videos_to_prepare(path, study):
        raise InputError("The study's frames are not all sampled yet. Try again when they are.")


def plan_round(
    path: Path,
    study: Study,
    construct: int,
    people: int,
    questions: int,
    progress: Progress = no_progress,
) -> Plan:
    """People take turns at one stream of questions, so that each gets some from everywhere.

    The same study always gives the same questions, and each further round other ones.
    """
    n_given = study.answer_count(construct)
    rng = np.random.default_rng([study.settings.seed, construct, len(study.rounds), n_given])
    live, blank = LiveLabel(construct, rng), _for_newcomers(study, construct, questions)
    fitted = live.update(LiveRequest(study), part_of(progress, 0, 0.5))
    n_turns = questions + blank.settings.practice + 1

    def in_turns(count: int, progress: Progress) -> list[Steps]:
        sittings = [Sitting(_InMemory(path, blank), NAME, construct, rng=rng) for _ in range(count)]
        written: list[list[Interlude | Asked]] = [[] for _ in sittings]
        for turn in range(n_turns):
            progress(turn / n_turns)
            for sitting, steps in zip(sittings, written, strict=True):
                session = sitting.session
                session.n_by_others = n_given + (people - 1) * session.n_mine
                request = session.request(_AHEAD if turn % _AHEAD == 0 else PREPARED_AHEAD)
                prepared = live.questions(replace(request, annotator=None))
                session.accept(replace(fitted, questions=prepared))
                if not turn:
                    session.draw_again()
                _write_down(sitting, steps)
        return [*written]

    sittings = in_turns(people, part_of(progress, 0.5, 0.9))
    if not any(step.reason != Reason.PRACTICE for own in sittings for step in questions_in(own)):
        raise InputError("Every possible question has been asked.")
    # The spares come last, so that they take none of the best questions away.
    (extra,) = in_turns(1, part_of(progress, 0.9, 1))
    spares = [step for step in extra if isinstance(step, Asked) and not step.practice_left]
    instructions = Sitting(_InMemory(path, blank), NAME, construct).instructions()
    return Plan(study, construct, questions, sittings, spares, instructions)


def _write_down(sitting: Sitting, steps: list[Interlude | Asked]) -> None:
    """Add the steps up to and including the next question. The page has its own closing words."""
    while (page := sitting.interlude) and Text.FINISH not in page.steps:
        steps.append(page)
        sitting.take(page.steps[0])
    if not sitting.interlude and (question := sitting.session.question):
        steps.append(Asked(question, sitting.session.practice_left))
        sitting.session.answer(ASKED[question.kind].said_in_order(len(question.items)))
        sitting.moved_on()


def _for_newcomers(study: Study, construct: int, questions: int) -> Study:
    """The study with no answers but those to the shared questions, which everyone is to get."""
    if not all(kind.in_browser for kind in task_of(study.constructs[construct]).kinds):
        study = with_task(study, construct, DEFAULT_TASK)
    shared = select(study.standing, study.standing["reason"] == Reason.SHARED)
    shared["annotator"] = 0
    kept_ids = np.append(shared["id"], study.gold_answers["id"])
    members = select(study.members, np.isin(study.members["answer"], kept_ids))
    emptied = {
        name: getattr(study, name)[:0] for name in ("annotators", "marks", "exclusions", "labels")
    }
    settings = replace(study.settings, quota=questions, time_limit_min=0.0)
    blank = replace(study, answers=shared, members=members, settings=settings, **emptied)
    return blank.with_annotators(["everyone else", NAME])[0]
