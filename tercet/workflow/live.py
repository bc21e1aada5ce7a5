"""The label kept up to date while someone answers. Runs on the engine's thread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tercet.engine.method import Method
from tercet.engine.result import Fit
from tercet.engine.uniform import Allowed
from tercet.progress import Progress, no_progress
from tercet.study import Floats, Kind, Question, Reason, Study
from tercet.workflow.labels import Label, oriented, saved_values, triplets_of
from tercet.workflow.sorting.attributes import Attributes, LiveAttributes

if TYPE_CHECKING:
    from tercet.engine.learner import Learner


@dataclass(frozen=True)
class LiveRequest:
    study: Study
    n_questions: int = 0
    allowed: Allowed | None = None
    within: range | None = None


@dataclass(frozen=True)
class LiveUpdate:
    label: Label
    questions: tuple[Question, ...]
    attributes: Attributes | None = None  # where the construct is not named, and its label empty


class LiveLabel:
    """One construct's label, refitted from where it last was."""

    def __init__(self, construct: int) -> None:
        self._construct = construct
        self._learner: Learner | None = None
        self._last_seen: Floats | None = None
        self._attributes = LiveAttributes(construct)

    def update(self, request: LiveRequest, progress: Progress = no_progress) -> LiveUpdate:
        from tercet.engine.learner import Learner

        study, start = request.study, None
        data = triplets_of(study, self._construct)
        if not study.constructs[self._construct].named:
            nothing = oriented(study, self._construct, Fit.empty(data, Method()), None)
            return LiveUpdate(nothing, (), self._attributes.update(study, progress))
        if self._learner is None:
            settings = study.settings
            self._learner = Learner(
                study.n_items,
                # Two copies of the study must not propose the same questions.
                int(np.random.default_rng().integers(2**31)),
                segments=data.segments,
                method=settings.method,
                sampling=settings.sampling,
            )
            start = self._last_seen = saved_values(study, self._construct)
        self._learner.load(data, start)
        label = oriented(study, self._construct, self._learner.label(progress), self._last_seen)
        self._last_seen = label.values
        if not request.n_questions:
            return LiveUpdate(label, ())
        rows, random = self._learner.propose(request.n_questions, request.allowed, request.within)
        questions = (
            Question(self._construct, Kind.TRIPLET, Reason.RANDOM if by_lot else Reason.ACTIVE, row)
            for row, by_lot in zip(map(tuple, rows.tolist()), random, strict=True)
        )
        return LiveUpdate(label, tuple(questions))
