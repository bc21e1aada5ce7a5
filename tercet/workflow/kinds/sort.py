"""Sort these into bins."""

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.tuning import TUNING
from tercet.study import Construct, Kind, Question, Response, Settings, Study, Table
from tercet.workflow.kinds.kind import FIRST_IMPRESSION, NO_REFERENCE
from tercet.workflow.kinds.set_kind import SetKind
from tercet.workflow.kinds.sort_rows import as_groups
from tercet.workflow.kinds.sort_sentinels import passes, sorts_passed
from tercet.workflow.label import Label

_SECONDS_PER_ITEM = 1.5


class Sort(SetKind):
    code, noun = Kind.SORT, "sort"
    length = 7  # so that the usual break comes after 15 sorts
    most_practice = 1  # one shows how it is done

    def heading(self, construct: Construct, settings: Settings) -> tuple[str, str]:
        hint = "Drag each to a bin, or press 1 to {sort_bins}."
        hint += " Space plays it." if settings.clip_s else " Space shows it larger."
        if not construct.named:
            return "Sort these by one way in which they differ", hint
        ends = "From {low} to {high}. " if construct.low and construct.high else ""
        return "Put together those that are alike in {construct}", ends + hint

    def instructions(self, construct: Construct, settings: Settings) -> tuple[str, ...]:
        rule = (
            "Put together those that are alike in {construct}, and ignore everything else."
            if construct.named
            else "Each time, pick one way in which they differ, and sort by that alone."
        )
        larger = "plays it, larger" if settings.clip_s else "shows it larger"
        return (
            "You will sort {sort_size} {things} at a time into up to {sort_bins} bins. "
            f"{rule} The order of the bins does not matter, and some may stay empty.",
            "Drag a picture to a bin, or press the bin's number; 0 takes it back. Arrows move, and "
            f"Shift selects several. Space or a double click {larger}. Enter finishes.",
        )

    def feedback(self, question: Question, response: Response) -> str:
        if question.expected is None:
            return FIRST_IMPRESSION
        if passes(np.asarray(response), np.asarray(question.expected)):
            return "Right: you kept apart those that plainly differ."
        return "Look again: some that plainly differ share a bin."

    def width(self, settings: Settings) -> int:
        return settings.sort_size

    def seconds(self, settings: Settings) -> float:
        return settings.sort_size * (_SECONDS_PER_ITEM + settings.clip_s)

    def worth(self, settings: Settings) -> float:
        return TUNING.answers_per_sorted_item * settings.sort_size

    def judgements(self, study: Study, answers: Table) -> tuple[Ints, Ints]:
        """The earlier item is "chosen" where the two share a bin."""
        one, other, source = self.apart_in_time(study, answers)
        pairs = np.where(
            one["bin"] == other["bin"], [one["item"], other["item"]], [other["item"], one["item"]]
        )
        return np.column_stack([np.full(len(source), NO_REFERENCE - 1), *pairs]), source

    def evidence(self, study: Study, answers: Table) -> tuple[Ints, Ints, Floats]:
        from tercet.engine.attributes.as_triplets import label_triplets

        return label_triplets(as_groups(study, answers))

    def sentinels_passed(self, study: Study, answers: Table, view: Label, maps: Floats) -> Mask:
        return sorts_passed(study, answers, maps)
