"""Which end of a label is high. Triplets cannot tell: they fit a mirrored label as well."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.terms import PAIR, kinds_of
from tercet.engine.results.fit import direction_odds
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import Choice, Kind, Reason, Study, Table, blank_answers, joined, select
from tercet.workflow.label import extremes
from tercet.workflow.results.evidence import as_answers

_GOLD_PAIRS = 16


def direction_of(
    study: Study, construct: int, values: Floats, log_odds: float | None = None
) -> tuple[int, bool]:
    """The sign that makes `values` rise with the construct, and whether that is settled.

    The sign is 0 where nothing points either way. The lead's word beats the answers, whose
    `log_odds` a fit knows best, since it knows who is careful.
    """
    values = np.pad(values, (0, max(study.n_items - len(values), 0)), constant_values=np.nan)
    if len(gold := direction_answers(study, construct)):
        sign = int(np.sign(np.nansum(values[gold["left"]] - values[gold["right"]])))
        return sign, bool(sign)
    if log_odds is None:
        evidence = study.evidence(construct)
        pairs = as_answers(study, select(evidence, np.isin(evidence["kind"], kinds_of(PAIR))))
        log_odds = direction_odds(values, pairs, np.full(pairs.n_annotators, np.nan))
    return int(np.sign(log_odds)), abs(log_odds) > TUNING.decisive


def direction_answers(study: Study, construct: int) -> Table:
    """The gold pairs by which the lead last set the direction."""
    gold = study.not_retracted(study.gold_answers)
    gold = gold[(gold["construct"] == construct) & (gold["reason"] == Reason.DIRECTION)]
    return gold[gold["time"] == gold["time"].max(initial=0)]


def with_direction(study: Study, construct: int, values: Floats) -> Study:
    """Record that `values` is the right way up. Pass `-values` to flip a label.

    It is kept as gold pairs of items from both ends, so it holds for any later fit and method.
    """
    lowest, highest = extremes(values, _GOLD_PAIRS)
    if not len(lowest):
        raise InputError("There is no label yet, so it has no direction to set.")
    pairs = blank_answers(len(lowest))
    pairs["construct"], pairs["kind"], pairs["reason"] = construct, Kind.PAIR, Reason.DIRECTION
    pairs["left"], pairs["right"], pairs["choice"] = highest, lowest, Choice.LEFT
    # A count in place of a moment, so that no clock decides between two copies' directions.
    earlier = direction_answers(study, construct)
    pairs["time"] = earlier["time"].max(initial=0) // 1 + 1 + np.random.default_rng().random()
    study = study.with_retraction(earlier["id"])
    return replace(study, gold_answers=joined(study.gold_answers, pairs))
