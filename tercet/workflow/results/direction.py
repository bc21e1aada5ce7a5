"""Which end of a label is high. Triplets cannot tell: they fit a mirrored label as well."""

import time
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.study import Choice, Kind, Reason, Study, Table, blank_answers, joined, select
from tercet.workflow.label import extremes

_ERROR_RATE = 0.15  # on a pair that differs plainly; cautious, so that one slip settles nothing
_DECISIVE_LOG_ODDS = 6.0  # four plain answers that agree
_RULING_PAIRS = 16


def direction_of(study: Study, construct: int, values: Floats) -> tuple[int, bool]:
    """The sign that makes `values` rise with the construct, and whether that is settled.

    The sign is 0 where nothing points either way. The lead's ruling beats the answers.
    """
    ruling = latest_ruling(study, construct)
    gaps = _gaps(ruling if len(ruling) else direction_answers(study, construct), values)
    agreeing = 0.5 + (0.5 - _ERROR_RATE) * np.tanh(1.5 * gaps)
    log_odds = float(np.log(agreeing / (1 - agreeing)).sum())
    needed = 0.0 if len(ruling) else _DECISIVE_LOG_ODDS
    return int(np.sign(log_odds)), abs(log_odds) > needed


def direction_answers(study: Study, construct: int) -> Table:
    evidence = study.evidence(construct)
    return select(evidence, evidence["kind"] == Kind.MORE)


def latest_ruling(study: Study, construct: int) -> Table:
    rulings = study.not_retracted(study.rulings)
    rulings = rulings[(rulings["construct"] == construct) & (rulings["kind"] == Kind.MORE)]
    return rulings[rulings["time"] == rulings["time"].max(initial=0)]


def with_direction(study: Study, construct: int, values: Floats) -> Study:
    """Rule that `values` is the right way up. Pass `-values` to flip a label.

    The ruling names the items at both ends, so it holds for every later fit by any method.
    """
    lowest, highest = extremes(values, _RULING_PAIRS)
    if not len(lowest):
        raise InputError("There is no label yet, so it has no direction to set.")
    pairs = blank_answers(len(lowest))
    pairs["construct"], pairs["kind"], pairs["reason"] = construct, Kind.MORE, Reason.DIRECTION
    pairs["left"], pairs["right"], pairs["choice"] = highest, lowest, Choice.LEFT
    # Later than any ruling so far, even one from a computer whose clock runs ahead.
    pairs["time"] = max(time.time(), study.rulings["time"].max(initial=0) + 0.001)
    return replace(study, rulings=joined(study.rulings, pairs))


def _gaps(answers: Table, values: Floats) -> Floats:
    """How far the item said to show more lies above the other, in standard deviations."""
    finite = values[np.isfinite(values)]
    if not len(finite) or not finite.std():
        return np.empty(0)
    answers = answers[np.maximum(answers["left"], answers["right"]) < len(values)]
    gaps = (values[answers["left"]] - values[answers["right"]]) / finite.std()
    return np.nan_to_num(np.where(answers["choice"] == Choice.LEFT, gaps, -gaps))
