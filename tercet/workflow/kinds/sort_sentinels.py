"""Sorts with a known right answer for some of their items. The other items are camouflage."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.errors import InputError
from tercet.study import NONE, Kind, Question, Reason, Study, Table, blank_answers, joined, select
from tercet.workflow.kinds.sort_rows import each_sort, new_members, sort_answers

# Of the pairs that a person puts together, this share must belong together. Splitting a group
# is no fault: people differ in how finely they sort.
PASS_PURITY = 0.75
_CLEAR_GAP_SD = 1.0
_DIRECTIONS_TRIED = 24


def lead_sort_sentinels(study: Study, construct: int) -> Table:
    gold_answers = sort_answers(study.not_retracted(study.gold_answers))
    return select(gold_answers, gold_answers["construct"] == construct)


def with_sort_sentinel(study: Study, construct: int, bins: Sequence[Sequence[int]]) -> Study:
    """Rule that items from different ones of `bins` never belong together."""
    items = tuple(item for pile in bins for item in pile)
    if sum(len(pile) >= 2 for pile in bins) < 2:
        raise InputError("A sentinel sort needs at least two bins with two frames or more each.")
    if len(set(items)) < len(items) or not 0 <= min(items) <= max(items) < study.n_items:
        raise InputError(f"A sentinel's items must differ, and be from 0 to {study.n_items - 1}.")
    settings, used = study.settings, [pile for pile in bins if pile]
    if len(items) > settings.sort_size or len(used) > settings.sort_bins:
        raise InputError(
            f"This study's sorts have {settings.sort_size} frames and {settings.sort_bins} bins, "
            "and a sentinel can have no more."
        )
    ruling = blank_answers(1)
    ruling["construct"], ruling["kind"], ruling["reason"] = construct, Kind.SORT, Reason.SENTINEL
    ruling["time"] = time.time()
    numbers = [number for number, pile in enumerate(used) for _ in pile]
    members = new_members(
        int(ruling["id"][0]), Question(construct, Kind.SORT, Reason.SENTINEL, items), numbers
    )
    return replace(
        study,
        gold_answers=joined(study.gold_answers, ruling),
        members=joined(study.members, members),
    )


def opposite_groups(maps: Floats, count: int, rng: np.random.Generator) -> Ints | None:
    """(2, count) items: two groups that lie far apart in every map, if there are any.

    Whichever of the attributes a person then sorts by, the two do not belong together.
    """
    placed = np.flatnonzero(np.isfinite(maps).all(axis=(0, 2)))
    if len(placed) < 2 * count:
        return None
    for attempt in range(_DIRECTIONS_TRIED):
        along = np.einsum("kid,kd->ki", maps[:, placed], rng.standard_normal(maps.shape[::2]))
        along = (along - along.mean(axis=1, keepdims=True)) / (along.std(axis=1)[:, None] + 1e-12)
        # At first from a wide choice, so that the same few frames do not give sentinels away.
        choice = max(count, len(placed) // (6 + attempt))
        high, low = (
            rng.choice(np.argsort(-(side * along).min(axis=0))[:choice], count, replace=False)
            for side in (1, -1)
        )
        if (along[:, high].min(axis=1) - along[:, low].max(axis=1)).min() > _CLEAR_GAP_SD:
            return placed[np.array([high, low])]
    return None


def passes(bins: Sequence[int] | Ints, expected: Sequence[int] | Ints) -> bool:
    given, right = np.asarray(bins), np.asarray(expected)
    given, right = given[right != NONE], right[right != NONE]
    together = np.triu(given[:, None] == given, 1)
    return bool((together & (right[:, None] == right)).sum() >= PASS_PURITY * together.sum())


def known_items(members: Table, column: str) -> frozenset[int]:
    return frozenset(members["item"][members[column] != NONE].tolist())


def sorts_passed(study: Study, asked: Table, maps: Floats) -> Mask:
    """The lead's count until removed; Tercet's, while the standardised maps bear them out.

    One that was made before some attribute had been found may be unfair to those who used it.
    """
    ever, still = (
        {known_items(members, "bin") for members in each_sort(study, sort_answers(gold_answers))}
        for gold_answers in (study.gold_answers, study.not_retracted(study.gold_answers))
    )

    def counts(members: Table) -> bool:
        known = known_items(members, "expected")
        return known in still if known in ever else _lie_apart(members, maps)

    counted = filter(counts, each_sort(study, asked))
    return np.array([passes(each["bin"], each["expected"]) for each in counted], bool)


def _lie_apart(members: Table, maps: Floats) -> bool:
    one, other = (maps[:, members["item"][members["expected"] == side]] for side in (0, 1))
    towards = one.mean(axis=1) - other.mean(axis=1)
    towards /= np.linalg.norm(towards, axis=1, keepdims=True) + 1e-12
    high, low = (np.einsum("kid,kd->ki", group, towards) for group in (one, other))
    return bool((high.min(axis=1) - low.max(axis=1) > _CLEAR_GAP_SD / 2).all())
