"""How carefully each person answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.engine.answers.uniform import question_keys
from tercet.engine.results.measures import contrasts
from tercet.engine.results.quality import Tally, success_curve, tally
from tercet.study import Choice, Reason, Study, Table, select
from tercet.workflow.kinds.asked import AskedKind
from tercet.workflow.kinds.sentinels import sentinels_passed
from tercet.workflow.kinds.table import ASKED, by_kind
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.results.evidence import implied_by, judgements_in

# A careful person slips now and then, so a flag needs more than a slip or two.
LEAST_MISSED_SENTINELS = 3
LEAST_EASY_QUESTIONS = 20
LEAST_TO_SEEM_GUESSING = 60
GUESSING_NOISE = 0.3
ONE_SIDED = 0.75
TOO_FAST_S = 0.4
LEAST_REFUSED, MOSTLY_REFUSED = 5, 0.7


@dataclass(frozen=True, eq=False)
class Person:
    """One annotator's work on one construct."""

    annotator: int
    name: str
    excluded: bool
    n_answers: int
    seconds_each: float
    cant_tell: Tally
    sentinels: Tally
    easy: Tally  # ordinary questions that turned out to be beyond doubt
    consistent: Tally
    chose_left: Tally
    violations: Tally
    noise: float  # the chance of missing an easy question: 0.5 is guessing
    success: tuple[Floats, Floats]  # how clear questions were, and the share answered rightly

    @property
    def can_be_judged(self) -> bool:
        """Whether a guesser with this much work could have been flagged."""
        return (
            self.sentinels.total >= LEAST_MISSED_SENTINELS
            or self.easy.total >= LEAST_EASY_QUESTIONS
            or self.violations.total >= LEAST_TO_SEEM_GUESSING
        )

    def concerns(self, pass_mark: float) -> list[str]:
        """Why to look at this person's work. None for most people."""
        missed, left = self.sentinels.total - self.sentinels.hits, self.chose_left.share
        by_chance = 1.65 / math.sqrt(self.chose_left.total or 1)  # passed once in a thousand
        checks = {
            "fails sentinels": missed >= LEAST_MISSED_SENTINELS
            and self.sentinels.share < pass_mark,
            "misses easy questions": self.easy.total >= LEAST_EASY_QUESTIONS
            and self.easy.share < pass_mark,
            "seems to guess": self.violations.total >= LEAST_TO_SEEM_GUESSING
            and self.noise > GUESSING_NOISE,
            "rates almost nothing": self.cant_tell.hits >= LEAST_REFUSED
            and self.cant_tell.share > MOSTLY_REFUSED,
            "favours one side": abs(left - 0.5) > max(ONE_SIDED - 0.5, by_chance),
            "answers too fast to look": self.n_answers >= LEAST_EASY_QUESTIONS
            and self.seconds_each < TOO_FAST_S,
        }
        return [concern for concern, holds in checks.items() if holds]


def assess_people(study: Study, label: Label, attributes: Attributes | None = None) -> list[Person]:
    """Everyone who answered about the label's construct, excluded or not.

    Where people sort freely the label is empty, and their sentinels are judged by `attributes`.
    """
    answers = study.real_answers
    answers = select(answers, study.about(answers, label.construct))
    answers = select(answers, np.argsort(answers["annotator"], kind="stable"))
    people, starts = np.unique(answers["annotator"], return_index=True)
    label = label.scaled()
    return [
        _assess(study, label, attributes, person, own)
        for person, own in zip(people.tolist(), np.split(answers, starts[1:]), strict=False)
    ]


def _assess(
    study: Study, label: Label, attributes: Attributes | None, annotator: int, answers: Table
) -> Person:
    person, times = study.annotators[annotator], answers["response_s"]
    decided = select(answers, answers["choice"] != Choice.CANT_TELL)
    is_check = np.isin(decided["reason"], (Reason.SENTINEL, Reason.REPEAT))
    plain = select(decided, ~is_check & study.in_scope(decided))
    with_sides = select(decided, decided["sides_known"] == 1)
    rows, _, weights = implied_by(study, plain)
    weights = weights * label.fit.data.pool.holds(rows)
    # Of the rows that a sort or ranking implies, keep as many as their weights add up to.
    rows = rows[np.diff(np.floor(np.cumsum(weights)), prepend=0) > 0]
    # People are judged by their own view: to differ from the rest is no fault.
    asked = select(answers, answers["reason"] == Reason.SENTINEL)
    view = label
    if len(answers) >= LEAST_EASY_QUESTIONS:
        view = label.view(annotator, np.union1d(rows, implied_by(study, asked).rows))
    maps = attributes.maps if attributes else view.values[None, :, None]
    near, far = contrasts(view.values, rows)
    judged = np.isfinite(near + far) & (near != far)
    lapse, excluded = label.fit.lapse, bool(study.excluded(label.construct)[annotator])
    return Person(
        annotator,
        person.name,
        excluded,
        n_answers=len(answers),
        seconds_each=float(np.nanmedian(times)) if np.isfinite(times).any() else math.nan,
        cant_tell=tally(answers["choice"] == Choice.CANT_TELL),
        sentinels=_tally(asked, lambda kind, own: sentinels_passed(kind, study, own, view, maps)),
        easy=_tally(plain, lambda kind, own: kind.easy_results(study, own, view)),
        consistent=_consistency(study, decided),
        chose_left=_tally(with_sides, lambda kind, own: kind.chose_first(study, own)),
        violations=tally((near > far)[judged]),
        noise=lapse[annotator] if annotator < len(lapse) and not excluded else math.nan,
        success=success_curve(np.abs(far - near)[judged], (near < far)[judged]),
    )


def _tally(answers: Table, test: Callable[[AskedKind, Table], Mask]) -> Tally:
    """The outcomes of a test that each kind makes of its own answers."""
    kinds = by_kind(answers["kind"], ASKED)
    outcomes = (test(kind, select(answers, places)) for kind, places in kinds)
    return tally(np.concatenate([np.empty(0, bool), *outcomes]))


def _consistency(study: Study, answers: Table) -> Tally:
    """Whether each question that came again got the answer that it had got before."""
    rows, source, questions = judgements_in(study, answers)
    keys = question_keys(rows)
    order = np.lexsort([source, keys, questions])
    again = (np.diff(keys[order]) == 0) & (np.diff(questions[order]) == 0)
    return tally((np.diff(rows[order, 1]) == 0)[again])
