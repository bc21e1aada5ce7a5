"""What a label's numbers mean: standard scores, a range, or the values of the lead's examples."""

import math
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.panel import Z_90
from tercet.errors import InputError
from tercet.study import EXAMPLE, Study, Table, joined
from tercet.study.tables import distinct
from tercet.workflow.label import Label
from tercet.workflow.results.places import place_in_words

SCALES = {"standard": "Mean 0, SD 1", "unit": "From 0 to 1", "examples": "That of your examples"}
MAX_EXAMPLES = 1000
_LARGEST_VALUE = 1e9


def with_example(study: Study, construct: int, item: int, value: float | None) -> Study:
    """Give an item the value that it is to have on the scale. None takes the example away."""
    if value is not None and not abs(value) <= _LARGEST_VALUE:
        raise InputError(f"An example's value must be a number within ±{_LARGEST_VALUE:,.0f}.")
    if value is not None and len(study.examples_of(construct)) >= MAX_EXAMPLES:
        raise InputError(f"A construct has at most {MAX_EXAMPLES:,} examples.")
    if value is not None and item in study.skipped:
        raise InputError("That item is skipped, so it has no value to set the scale by.")
    old = study.examples
    turn = old["turn"][(old["construct"] == construct) & (old["item"] == item)].max(initial=0) + 1
    turn += turn % 2 != (value is not None)  # an odd turn puts the example in force
    rows = joined(old, np.array([(construct, item, value or 0.0, turn)], EXAMPLE))
    return replace(study, examples=distinct(rows, ["construct", "item"], -rows["turn"]))


def scale_for(study: Study, construct: int, wanted: str | None) -> str:
    if wanted is not None and wanted not in SCALES:
        raise InputError(f"The scale must be {' or '.join(SCALES)}, not {wanted}.")
    return wanted or ("examples" if len(study.examples_of(construct)) else "standard")


def on_scale(study: Study, label: Label, wanted: str | None = None) -> Label:
    """The label on the scale wanted. The default is that of its examples, if it has any."""
    if label.values.ndim > 1:
        wanted = wanted or "standard"
    scale = scale_for(study, label.construct, wanted)
    if scale != "examples":
        return label.scaled(scale)
    if label.values.ndim > 1:
        raise InputError("A map of several dimensions cannot be put on the scale of examples.")
    label, examples = label.scaled(), study.examples_of(label.construct)
    lines = [_line(study, label, examples, run) for run in label.runs]
    if falling := [factor < 0 for factor, _ in lines if not math.isnan(factor)]:
        if not label.direction_known and all(falling):
            return on_scale(study, label.flipped(), scale)
        if any(falling):
            raise _unusable(study, label, "run against the label: the higher values lie lower")
    known = label.direction_known or len(np.unique(examples["value"])) > 1
    margins = [_margins(label, examples, run) for run in label.runs]
    label = label.widened(np.concatenate(margins))
    return replace(label.mapped_by_run(lines), direction_known=known)


def _among(examples: Table, run: slice) -> Table:
    return examples[(run.start <= examples["item"]) & (examples["item"] < run.stop)]


def _sds(label: Label, examples: Table) -> Floats:
    return np.nan_to_num((label.upper - label.lower)[examples["item"]] / (2 * Z_90))


def _margins(label: Label, examples: Table, run: slice) -> Floats:
    """Half the 90% band of the line itself, at each value in a run.

    The line goes through the label's values at the examples, so it inherits their errors.
    """
    own, values = _among(examples, run), label.values[run]
    if np.isnan(values).all():
        return np.zeros(len(values))
    fitted, variances = label.values[own["item"]], _sds(label, own) ** 2
    steps = own["value"] - own["value"].mean()
    levers, misfit = np.zeros(len(own)), fitted - fitted.mean()
    if np.ptp(own["value"]):
        levers = steps / (steps @ fitted)
        misfit -= steps * (steps @ fitted) / (steps @ steps)
    # Examples that scatter about the line more than their bands allow have errors of their own.
    if (spare := len(own) - 1 - levers.any()) > 0:
        variances += max(misfit @ misfit / spare - variances.mean(), 0)
    # At a distance d from the examples' mean, each has the weight 1 / k + d × its lever.
    away, even = values - fitted.mean(), 1 / len(own)
    variance = even**2 * variances.sum() + 2 * even * away * (levers @ variances)
    return Z_90 * np.sqrt((variance + away**2 * (levers**2 @ variances)).clip(min=0))


def _line(study: Study, label: Label, examples: Table, run: slice) -> tuple[float, float]:
    """The factor and origin that bring the examples in a run of items nearest to their values."""
    if np.isnan(label.values[run]).all():
        return math.nan, 0.0
    if not len(own := _among(examples, run)):
        video = study.videos[study.items["video"][run.start]].name
        fault = f'are missing from "{video}"' if len(label.runs) > 1 else "are missing"
        raise _unusable(study, label, fault)
    fitted, given = label.values[own["item"]], own["value"]
    if np.isnan(fitted).any():
        place = place_in_words(study, own["item"][np.isnan(fitted)][0])
        raise _unusable(study, label, f"include one with no value, at {place}")
    slope, steps = 1.0, given - given.mean()
    if np.ptp(given):
        # The label is the noisy one of the two, so it is regressed on the values.
        slope = steps @ fitted / (steps @ steps)
        if abs(slope) <= 2 * np.linalg.norm(steps * _sds(label, own)) / (steps @ steps):
            raise _unusable(study, label, "lie too close together in the label to give it a unit")
    return 1 / slope, fitted.mean() - slope * given.mean()


def _unusable(study: Study, label: Label, fault: str) -> InputError:
    return InputError(
        f'The examples of "{study.constructs[label.construct].name}" {fault}. '
        "Change them on the Review page or with the example command, or choose another scale."
    )


def scale_in_words(study: Study, construct: int, wanted: str | None) -> str:
    scale, values = scale_for(study, construct, wanted), study.examples_of(construct)["value"]
    words = SCALES[scale]
    if scale == "examples":
        words = f"Set by examples with the values {', '.join(f'{v:g}' for v in np.unique(values))}"
        words += "" if np.ptp(values) else ", in units of one SD"
    return f"{words}, within each video" if study.settings.scope == "video" else words
