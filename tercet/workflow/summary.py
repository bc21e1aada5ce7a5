"""What a study holds, without fitting anything."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from tercet.engine.planning import ANSWERS_PER_SORTED_ITEM, expected_answers
from tercet.io.study_file import FORMAT_VERSION
from tercet.study import Construct, Reason, Settings, Study, Table, select
from tercet.workflow.direction import direction_answers, direction_of, latest_ruling
from tercet.workflow.labels import Label
from tercet.workflow.media import missing_videos
from tercet.workflow.sorting.sorts import task_of

SECONDS_PER_ANSWER = 3.0  # the pace assumed before anyone has answered
SECONDS_PER_SORTED_ITEM = 1.5
_FEWEST_FREE_SORTS = 40  # to tell how many attributes there are


def real_answers(study: Study) -> Table:
    """The answers that every count means: not undone, and not practice."""
    return select(study.standing, study.standing["reason"] != Reason.PRACTICE)


def answer_count(study: Study, construct: int) -> int:
    rows = study.standing
    return int(np.sum(study.about(rows, construct) & (rows["reason"] != Reason.PRACTICE)))


def summarise(path: Path, study: Study) -> dict[str, Any]:
    answers = real_answers(study)
    by_annotator = np.bincount(answers["annotator"], minlength=len(study.annotators)).tolist()
    missing = missing_videos(path, study)
    return {
        "name": study.name,
        "format_version": FORMAT_VERSION,
        "n_items": study.n_items,
        "n_answers": len(answers),
        "n_annotators": int(np.count_nonzero(by_annotator)),
        "rate": study.settings.rate,
        "expected_answers": answers_to_expect(study),
        "videos": [
            {
                "name": video.name,
                "path": video.path,
                "n_items": len(study.items_of(index)),
                "complete": video.complete,
                "missing": video in missing,
                "notes": video.notes.splitlines(),
            }
            for index, video in enumerate(study.videos)
        ],
        "constructs": [
            {
                "name": construct.name,
                "questions": task_of(construct),
                "n_answers": answer_count(study, index),
                "direction": direction_source(study, index),
            }
            for index, construct in enumerate(study.constructs)
        ],
        "annotators": [
            {"name": person.name, "n_answers": count, "excluded": person.excluded}
            for person, count in zip(study.annotators, by_annotator, strict=True)
        ],
    }


def direction_source(study: Study, construct: int) -> str:
    """How the direction is known: "set" by the lead, from "answers", or it is "unknown"."""
    if len(latest_ruling(study, construct)):
        return "set"
    if len(direction_answers(study, construct)):
        for saved in study.labels:
            if saved.construct == construct and direction_of(study, construct, saved.values)[1]:
                return "answers"
    return "unknown"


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
        advice = "The reliability cannot be told closely yet. " * vague
        return False, "Keep going", f"{advice}Your target of {target:g} needs {effort} more."
    effort = effort_in_words(answers_to_expect(study), settings, seconds_each, construct)
    if settings.method != "auto":
        return False, "No estimate", "Only the automatic method can tell when to stop."
    return False, "Too soon to tell", f"Expect {effort} in all." if study.n_items > 2 else ""


def duration_in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if minutes < 100:
        return counted(minutes, "minute")
    return f"{minutes / 60:.1f} hours".replace(".0", "")


def effort_in_words(
    n_answers: int,
    settings: Settings | None = None,
    seconds_each: float | None = None,
    construct: Construct | None = None,
) -> str:
    """Rounded, because it is a forecast. With no pace measured, clips take their time.

    For a construct that is only sorted, the sorts that say as much as that many triplets.
    """
    settings, noun = settings or Settings(), "answer"
    usual_pace = SECONDS_PER_ANSWER + 3 * settings.clip_s
    if construct and construct.questions == "sorts":
        labels = 1 if construct.named else construct.n_attributes or 2
        n_answers = math.ceil(labels * n_answers / (ANSWERS_PER_SORTED_ITEM * settings.sort_size))
        n_answers = n_answers if construct.named else max(n_answers, _FEWEST_FREE_SORTS)
        usual_pace, noun = settings.sort_size * (SECONDS_PER_SORTED_ITEM + settings.clip_s), "sort"
    rounded = int(float(f"{n_answers:.2g}"))
    seconds = rounded * (seconds_each or usual_pace)
    return f"about {counted(rounded, noun)} ({duration_in_words(seconds)})"


def video_remarks(video: dict[str, Any]) -> list[str]:
    """What is the matter with one of the summary's videos, if anything."""
    remarks = ["Not fully sampled yet"] * (not video["complete"])
    return remarks + [f"No longer at {video['path']}"] * video["missing"] + video["notes"]


def reliability_in_words(label: Label | None) -> str:
    """Rounded down, so that it never shows as perfect, or as on target before it is."""
    return shown(np.floor(100 * label.fit.reliability) / 100 if label else None, "{:.2f}")


def shown(value: float | None, layout: str) -> str:
    """A dash stands for a figure that is not known."""
    return "–" if value is None or math.isnan(value) else layout.format(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
