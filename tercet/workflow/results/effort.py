"""How much work a label takes, and when to stop."""

import math

import numpy as np

from tercet.engine.results.planning import expected_answers
from tercet.study import Construct, Settings, Study
from tercet.words import counted, duration_in_words, shown
from tercet.workflow.kinds.table import KINDS, task_of
from tercet.workflow.label import Label

_FEWEST_FREE_SORTS = 40  # to tell how many attributes there are


def answers_to_expect(study: Study) -> int:
    """For each construct, from its first answer to the target reliability."""
    ordered = any(video.ordered for video in study.videos)
    return expected_answers(study.n_items, study.settings.target_reliability, ordered)


def stopping_advice(
    study: Study, label: Label | None, seconds_each: float | None = None
) -> tuple[bool, str, str]:
    """Whether the label is good enough; that in a few words; and what is left to do."""
    settings, target = study.settings, study.settings.target_reliability
    if label and label.fit.good_enough(target):
        advice = f"The reliability has reached your target of {target:g}. You can stop and export."
        return True, "Good enough", advice
    if label and label.has_gap:
        advice = (
            "The frames fall into groups that never share a bin, so sorts cannot tell how the "
            "groups lie. Edit the construct on the Study page to ask both kinds."
        )
        return False, "Needs some triplets", advice
    needed = label.fit.answers_needed(target) if label else None
    construct = study.constructs[label.construct] if label else None
    if needed is not None:
        effort = effort_in_words(needed, settings, seconds_each, construct)
        vague = label is None or math.isnan(label.fit.reliability)
        advice = "The reliability cannot be told closely yet. " if vague else ""
        return False, "Keep going", f"{advice}Your target of {target:g} needs {effort} more."
    effort = effort_in_words(answers_to_expect(study), settings, seconds_each, construct)
    if settings.method != "auto":
        return False, "No estimate", "Only the automatic method can tell when to stop."
    return False, "Too soon to tell", f"Expect {effort} in all." if study.n_items > 2 else ""


def effort_in_words(
    n_answers: int,
    settings: Settings | None = None,
    seconds_each: float | None = None,
    construct: Construct | None = None,
) -> str:
    """Rounded, because it is a forecast. With no pace measured, clips take their time.

    `n_answers` counts triplets. For another kind of question, as many as say as much.
    """
    settings, construct = settings or Settings(), construct or Construct("")
    kind, labels = (
        KINDS[task_of(construct).main],
        1 if construct.named else construct.n_attributes or 2,
    )
    n_answers = math.ceil(labels * n_answers / kind.worth(settings))
    n_answers = n_answers if construct.named else max(n_answers, _FEWEST_FREE_SORTS)
    rounded = int(float(f"{n_answers:.2g}"))
    seconds = rounded * (seconds_each or kind.seconds(settings))
    return f"about {counted(rounded, kind.noun)} ({duration_in_words(seconds)})"


def reliability_in_words(label: Label | None) -> str:
    """Rounded down, so that it never shows as perfect, or as on target before it is."""
    return shown(np.floor(100 * label.fit.reliability) / 100 if label else None, "{:.2f}")
