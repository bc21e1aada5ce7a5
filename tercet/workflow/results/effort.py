"""How much work a label takes, and when to stop."""

import math

import numpy as np

from tercet.engine.results.panel import Estimate
from tercet.engine.results.planning import best_reliability, expected_answers
from tercet.study import Construct, Settings, Study, Table
from tercet.words import counted, duration_in_words, listed, shown
from tercet.workflow.kinds.asked import AskedKind
from tercet.workflow.kinds.table import ASKED, task_of
from tercet.workflow.label import Label

_PACED_BY = 100  # the latest answers
_FEWEST_FOR_A_PACE = 10
_LEAST_AGREEMENT = 0.08
_MOST_ANNOTATORS = 100  # more would be no advice
_NOTABLE_DOUBT = 0.01  # of the precision
_FEWEST_FREE_SORTS = 40  # to tell how many attributes there are


def answers_to_expect(study: Study) -> int:
    """For each construct, from its first answer to the target precision."""
    ordered, settings = any(video.ordered for video in study.videos), study.settings
    people = max(settings.annotators, sum(not person.excluded for person in study.annotators))
    return expected_answers(
        study.n_items - len(study.skipped), settings.target_reliability, ordered, people
    )


def pace_of(answers: Table, kind: AskedKind, settings: Settings) -> float | None:
    """Seconds for one of the latest answers of this kind, as they are shown now."""
    alike = (answers["kind"] == kind.code) & (answers["clip_s"] == np.float32(settings.clip_s))
    times = answers["response_s"][alike & np.isfinite(answers["response_s"])][-_PACED_BY:]
    return float(np.median(times)) if len(times) >= _FEWEST_FOR_A_PACE else None


def expected_pace(study: Study, kind: AskedKind) -> float:
    """Seconds for an answer, as measured on this kind or else scaled from another kind's pace."""
    settings, answers = study.settings, study.answers[-50 * _PACED_BY :]
    for measured in (kind, *ASKED.values()):
        if pace := pace_of(answers, measured, settings):
            return pace * kind.seconds(settings) / measured.seconds(settings)
    return kind.seconds(settings)


def effort_for(study: Study, construct: Construct) -> str:
    """What a whole label takes, in words, at the study's own pace once it has one."""
    return effort_in_words(
        answers_to_expect(study),
        study.settings,
        expected_pace(study, task_of(construct).main),
        construct,
    )


def plan_in_words(n_answers: int, study: Study, construct: Construct) -> str:
    """What a label will take, and what it will be worth."""
    settings, pace = study.settings, expected_pace(study, task_of(construct).main)
    effort, people = effort_in_words(n_answers, settings, pace, construct), settings.annotators
    if people == 1:
        return (
            f"A precise label takes {effort}. It will be one person's view: "
            "its reliability needs a second annotator to tell."
        )
    reliability = settings.target_reliability * best_reliability(people)
    return (
        f"A precise label takes {effort}, shared among {people:,} people. If they agree as "
        f"raters of emotion in films do, its reliability will be about {reliability:.2f}."
    )


def stopping_advice(
    study: Study, label: Label | None, seconds_each: float | None = None
) -> tuple[bool, str, str]:
    """Whether the label is good enough; that in a few words; and what is left to do."""
    settings, target = study.settings, study.settings.target_reliability
    construct = study.constructs[label.construct if label else 0]
    seconds_each = seconds_each or expected_pace(study, task_of(construct).main)
    if label and label.fit.good_enough(target):
        advice = f"The precision has reached your target of {target:g}."
        advice += f" You can stop and export. {remedy_in_words(study, label)}"
        return True, "Good enough", advice.strip()
    if label and label.has_gap:
        advice = (
            "The frames fall into groups that never share a bin, so sorts cannot tell how the "
            "groups lie. Edit the construct on the Study page to ask triplets too."
        )
        return False, "Needs some triplets", advice
    needed = label.fit.answers_needed(target) if label else None
    if label and needed is not None:
        effort = effort_in_words(needed, settings, seconds_each, construct, "more ")
        advice = f"A precision of {target:g} takes {effort}. "
        if label.fit.heights and label.fit.heights.doubt > _NOTABLE_DOUBT:
            advice += "Some will be triplets, since an order cannot tell how high a peak is. "
        advice += remedy_in_words(study, label)
        return False, "Keep going", advice.strip()
    expected = answers_to_expect(study)
    effort = effort_in_words(expected, settings, seconds_each, construct)
    if settings.method != "auto":
        return False, "No estimate", "Only the automatic method can tell when to stop."
    if label and label.fit.data.weights.sum() > expected:
        advice = f"The answers do not settle on one shape yet. {remedy_in_words(study, label)}"
        return False, "Too soon to tell", advice.strip()
    return False, "Too soon to tell", f"Expect {effort} in all." if study.n_items > 2 else ""


def effort_in_words(
    n_answers: int,
    settings: Settings,
    seconds_each: float | None = None,
    construct: Construct | None = None,
    more: str = "",
) -> str:
    construct = construct or Construct("")
    kind = task_of(construct).main
    count = questions_for(n_answers, settings, construct)
    seconds = count * (seconds_each or kind.seconds(settings))
    return f"about {counted(count, more + kind.noun)} ({duration_in_words(seconds)})"


def questions_for(n_triplets: int, settings: Settings, construct: Construct) -> int:
    """How many of the construct's own questions tell as much. A forecast, so it is rounded."""
    labels = 1 if construct.named else construct.n_attributes or 2
    count = math.ceil(labels * n_triplets / task_of(construct).main.worth(settings))
    return int(float(f"{count if construct.named else max(count, _FEWEST_FREE_SORTS):.2g}"))


def seconds_for(n_triplets: int, study: Study, construct: Construct) -> float:
    pace = expected_pace(study, task_of(construct).main)
    return pace * questions_for(n_triplets, study.settings, construct)


def remedy_in_words(study: Study, label: Label) -> str:
    """All that the reliability needs to reach the target, if it has not."""
    fit, target = label.fit, study.settings.target_reliability
    if fit.panel is None:
        return ""
    if not fit.panel.consistent and len(fit.data) >= answers_to_expect(study):
        return "So far the answers are no more consistent than the toss of a coin."
    if not fit.data.named:
        return "The answers name nobody, so the reliability cannot allow for how people differ."
    if fit.reliability >= target:
        return ""
    if math.isnan(fit.reliability):
        others = ", as the others guess or hardly answered" if len(fit.panel.people) > 1 else ""
        return f"The reliability needs a second annotator to tell{others}."
    if fit.panel.camps:
        one, other = (
            listed([study.annotators[person].name for person in camp], 3)
            for camp in fit.panel.camps
        )
        return f"People split into two groups ({one}; and {other}), so the label describes neither."
    need, settings = fit.need_for(target), study.settings
    if fit.agreement < _LEAST_AGREEMENT or (need and need.annotators > _MOST_ANNOTATORS):
        return "People hardly agree. Check that the instructions say what is to be judged."
    if need is None:
        return ""
    construct = study.constructs[label.construct]
    kind = task_of(construct).main
    if need.annotators:
        each = counted(questions_for(need.answers, settings, construct), kind.noun)
        more = counted(need.annotators, "more annotator")
        return f"A reliability of {target:g} takes about {more}, with {each} from every person."
    effort = effort_in_words(need.answers, settings, expected_pace(study, kind), construct, "more ")
    return f"A reliability of {target:g} takes {effort} from these people."


def figure_in_words(figure: float) -> str:
    """Rounded down, so that it never shows as perfect, or as on target before it is."""
    return shown(np.floor(100 * min(max(figure, 0), 0.999)) / 100, "{:.2f}")


def interval_in_words(estimate: Estimate) -> str:
    return f"{figure_in_words(estimate.low)} to {min(max(estimate.high, 0), 1):.2f}"


def estimate_in_words(estimate: Estimate) -> str:
    return f"{figure_in_words(estimate.value)} (90% interval {interval_in_words(estimate)})"
