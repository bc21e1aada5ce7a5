"""Which end of a label is high. Triplets cannot tell: they fit a mirrored label as well."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.answers.terms import PAIR, kinds_of
from tercet.engine.results.fit import direction_odds
from tercet.engine.results.panel import Z_90
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import (
    Choice,
    Kind,
    Reason,
    SavedLabel,
    Study,
    Table,
    blank_answers,
    joined,
    select,
)
from tercet.workflow.label import Label, extremes
from tercet.workflow.results.evidence import as_answers
from tercet.workflow.results.ratable import unratable

_GOLD_PAIRS = 16
# A saved label stands in for a fit only if it rests on this share of the answers, and this share
# of its variance is no noise.
_RECENT_SHARE, _CLEAR_SIGNAL = 0.9, 0.8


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
        log_odds = _log_odds(as_answers(study, _directed(study.evidence(construct))), values)
    return int(np.sign(log_odds)), abs(log_odds) > TUNING.decisive


def direction_source(study: Study, label: Label) -> str:
    """How a label's direction is known: "set" by the lead, from "answers", or it is "unknown"."""
    if not label.direction_known:
        return "unknown"
    return "set" if len(direction_answers(study, label.construct)) else "answers"


def evident_source(study: Study, construct: int) -> str | None:
    """What `direction_source` says of the construct's label, where that takes no fit to tell."""
    evidence, gold = study.evidence(construct), direction_answers(study, construct)
    if not (study.constructs[construct].named and len(evidence)):
        return "unknown"
    if not (len(gold) or len(_directed(evidence))):
        return "unknown"
    if study.settings.scope == "video" and len(study.videos) > 1:
        return None  # each video has a direction of its own
    if len(gold):
        rated = (study.times_shown(evidence) > 0) & (unratable(study, construct) == 0)
        return "set" if (rated[gold["left"]] & rated[gold["right"]]).any() else None
    saved = next((each for each in study.labels if each.construct == construct), None)
    return "answers" if saved and _leaves_no_doubt(study, saved, evidence) else None


def _leaves_no_doubt(study: Study, saved: SavedLabel, evidence: Table) -> bool:
    """Whether a saved label is so recent, precise and well oriented that a new fit would agree."""
    data, known = as_answers(study, evidence), np.isfinite(saved.lower)
    recent = _RECENT_SHARE * len(data) <= saved.n_answers <= len(data)
    if not (recent and known.any() and saved.method == study.settings.method):
        return False
    signal = saved.values[known].var()
    noise = np.mean((saved.upper - saved.lower)[known] ** 2) / (2 * Z_90) ** 2
    values = np.pad(saved.values, (0, study.n_items - len(known)), constant_values=np.nan)
    oriented = abs(_log_odds(data, values)) > 2 * TUNING.decisive
    return bool(oriented and signal >= _CLEAR_SIGNAL * (signal + noise))


def _directed(answers: Table) -> Table:
    return select(answers, np.isin(answers["kind"], kinds_of(PAIR)))


def _log_odds(data: Answers, values: Floats) -> float:
    return direction_odds(values, data, np.full(data.n_annotators, np.nan))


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
