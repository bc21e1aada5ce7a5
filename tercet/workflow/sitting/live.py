"""The label kept up to date while someone answers. Runs on the engine's thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.uniform import Allowed
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.progress import Progress, no_progress
from tercet.study import Kind, Question, Reason, Study
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes, LiveAttributes
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import oriented, saved_values

if TYPE_CHECKING:
    from tercet.engine.fitting.learner import Learner


class Wanted(NamedTuple):
    """Questions to prepare."""

    kind: Kind
    number: int
    allowed: Allowed


@dataclass(frozen=True)
class LiveRequest:
    study: Study
    wanted: Sequence[Wanted] = ()
    within: range | None = None
    annotator: int | None = None  # whom the questions are for


@dataclass(frozen=True)
class LiveUpdate:
    label: Label
    questions: tuple[Question, ...]
    attributes: Attributes | None = None  # where the construct is not named, and its label empty


class LiveLabel:
    """One construct's label, refitted from where it last was."""

    def __init__(self, construct: int, rng: np.random.Generator | None = None) -> None:
        # Two copies of the study must not propose the same questions, so its own seed will not do.
        self._seed = int((rng or np.random.default_rng()).integers(2**31))
        self._construct = construct
        self._learner: Learner | None = None
        self._last_seen: Floats | None = None
        self._attributes = LiveAttributes(construct)

    def update(self, request: LiveRequest, progress: Progress = no_progress) -> LiveUpdate:
        from tercet.engine.fitting.learner import Learner

        study, start = request.study, None
        data = evidence_of(study, self._construct)
        if not study.constructs[self._construct].named:
            nothing = oriented(study, self._construct, Fit.empty(data, Method()), None)
            return LiveUpdate(nothing, (), self._attributes.update(study, progress))
        if self._learner is None:
            settings = study.settings
            self._learner = Learner(
                study.n_items,
                self._seed,
                segments=data.segments,
                method=settings.method,
                sampling=settings.sampling,
            )
            start = self._last_seen = saved_values(study, self._construct)
        self._learner.load(data, start)
        label = oriented(study, self._construct, self._learner.label(progress), self._last_seen)
        self._last_seen = label.values
        return LiveUpdate(label, self.questions(request))

    def questions(self, request: LiveRequest) -> tuple[Question, ...]:
        """Further questions from the last fit, which allow for those given out since."""
        assert self._learner is not None
        study, questions = request.study, []
        for kind, count, allowed in request.wanted:
            rows, random = self._learner.propose(
                count, allowed, request.within, request.annotator, kind, study.settings.ranking_size
            )
            questions += [
                Question(self._construct, kind, Reason.RANDOM if is_random else Reason.ACTIVE, row)
                for row, is_random in zip(map(tuple, rows.tolist()), random, strict=True)
            ]
        return tuple(questions)
