"""All that is known about a construct's label. The page, the command and the report show this."""

from dataclasses import dataclass, replace

from tercet.errors import InputError
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Study
from tercet.workflow.lab.agreement import (
    Between,
    SplitHalf,
    between_in_words,
    between_people,
    figures_in_words,
    split_half,
    split_half_in_words,
)
from tercet.workflow.lab.quality import Person, assess_people
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.results.labels import fit_label
from tercet.workflow.sitting.live import LiveLabel, LiveRequest


@dataclass(frozen=True)
class Findings:
    label: Label
    people: list[Person]
    between: Between
    halves: SplitHalf | None = None  # None until they are fitted, or where there is no label
    attributes: Attributes | None = None  # where people sorted freely, and the label is empty

    def lines(self, study: Study) -> list[str]:
        if self.attributes:
            return []
        halves = [split_half_in_words(self.halves)] if self.halves else []
        between = between_in_words(self.between, self.label.fit.panel is not None)
        return [*figures_in_words(study, self.label), *between, *halves]


def first_findings(study: Study, construct: int, progress: Progress = no_progress) -> Findings:
    """All findings but the split half. The fit starts afresh, so its figures are repeatable."""
    if study.constructs[construct].named:
        label, attributes = fit_label(study, construct, progress=progress), None
    else:
        update = LiveLabel(construct).update(LiveRequest(study), progress)
        label, attributes = update.label, update.attributes
    people = assess_people(study, label, attributes)
    return Findings(label, people, between_people(study, label), attributes=attributes)


def with_halves(study: Study, found: Findings, progress: Progress = no_progress) -> Findings:
    if found.attributes:
        return found
    return replace(found, halves=split_half(study, found.label.construct, progress))


def examine(study: Study, construct: int, progress: Progress = no_progress) -> Findings:
    found = first_findings(study, construct, part_of(progress, 0, 0.5))
    return with_halves(study, found, part_of(progress, 0.5, 1))


def examine_all(study: Study, progress: Progress = no_progress) -> list[Findings]:
    answered = [index for index in range(len(study.constructs)) if len(study.evidence(index))]
    if not answered:
        raise InputError("The study has no answers yet.")
    return [
        examine(study, construct, step_of(progress, step, len(answered)))
        for step, construct in enumerate(answered)
    ]
