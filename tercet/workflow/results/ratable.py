"""Items that cannot be rated: skipped by the lead, marked by annotators, or learnt."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.study import SKIP, Choice, Study, Table, joined, select
from tercet.study.history import in_force
from tercet.study.tables import distinct
from tercet.workflow.label import EMPTY_ABOVE

_MARKERS = 1 / 3  # the share of those shown an item who must mark it, so that no one person decides
_LEAST_ANSWERED = 10  # with fewer real answers, "can't tell" says nothing about the items
_MOST_LEARNT = 0.9  # if a larger share seems unratable, the fault is not in the items


def with_skipped(study: Study, items: range | Ints, skipped: bool = True) -> Study:
    """Skip or restore items. A restored item is rated whatever annotators have said of it."""
    turns = np.zeros(study.n_items, int)
    turns[study.skips["item"]] = study.skips["turn"]
    rows = np.empty(len(items), SKIP)
    rows["item"], rows["turn"] = items, turns[items] + 1
    rows["turn"] += in_force(rows) != skipped
    rows = joined(study.skips, rows)
    return replace(study, skips=distinct(rows, ["item"], -rows["turn"]))


def marked_by(study: Study, answers: Table) -> Ints:
    """The items that these answers marked, except those that the lead skipped or restored."""
    items = study.marks["item"][np.isin(study.marks["answer"], answers["id"])].astype(np.int64)
    return items[~np.isin(items, study.skips["item"])]


def unratable(study: Study, construct: int, segment_of: Ints | None = None) -> Floats:
    """The chance that each item cannot be rated.

    With `segment_of`, it is also inferred from answers of "can't tell", which loads compiled code.
    """
    chances = np.zeros(study.n_items)
    if len(study.marks) or Choice.CANT_TELL in study.standing["choice"]:
        answers = study.real_answers  # in practice, people try the keys out
        counting = study.about(answers, construct)
        answers = select(answers, counting & ~study.excluded(construct)[answers["annotator"]])
        marked = _marked(study, answers)
        if segment_of is not None:
            chances = _learnt(study, answers, marked, segment_of)
        chances[marked] = 1
    chances[study.skips["item"]] = in_force(study.skips)
    return chances


def _marked(study: Study, answers: Table) -> Ints:
    marks = select(study.marks, np.isin(study.marks["answer"], answers["id"]))
    if not len(marks):
        return np.empty(0, np.int64)

    def people_for(items: Ints, source: Ints) -> Ints:
        pairs = np.unique(items.astype(np.int64) << 32 | answers["annotator"][source])
        return np.bincount(pairs >> 32, minlength=study.n_items)

    order = np.argsort(answers["id"])
    marked_in = order[np.searchsorted(answers["id"], marks["answer"], sorter=order)]
    markers = people_for(marks["item"], marked_in)
    items, source = study.items_in(answers)
    shown = people_for(items[markers[items] > 0], source[markers[items] > 0])
    return np.flatnonzero((markers > 0) & (markers >= _MARKERS * shown))


def _learnt(study: Study, answers: Table, marked: Ints, segment_of: Ints) -> Floats:
    from tercet.engine.answers.ratable import unratable_chances

    refused = answers["choice"] == Choice.CANT_TELL
    # A mark, or a skip, explains its question away, which then says nothing of its other items.
    items, source = study.items_in(answers)
    explained = refused & np.isin(answers["id"], study.marks["answer"])
    explained[source[np.isin(items, study.skipped)]] = True
    items, source = items[~explained[source]], source[~explained[source]]
    if np.sum(~refused) >= _LEAST_ANSWERED:
        people = answers["annotator"].astype(np.int64)
        chances = unratable_chances(items, source, refused & ~explained, people, marked, segment_of)
        if np.mean(chances > EMPTY_ABOVE) <= _MOST_LEARNT:
            return chances
    return np.zeros(study.n_items)
