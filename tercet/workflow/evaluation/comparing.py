"""Which method suits these answers? The one that best predicts those that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tercet.engine.answers.data import Answers
from tercet.engine.fitting.comparison import (
    DEFAULT_FOLDS,
    HeldOut,
    assign_folds,
    expected_violations_of,
    held_out,
)
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.workflow.evaluation.method_names import method_text
from tercet.workflow.kinds.table import ASKED, KINDS, by_kind


@dataclass(frozen=True, eq=False)
class Contender:
    method: Method
    held_out: HeldOut
    expected_violations: float  # what the method's own model of noise explains
    fit: Fit = field(repr=False)  # to all the answers
    verdict: str = ""  # "best", "as good" or "worse"

    @property
    def shares(self) -> dict[str, float]:
        return {
            "held_out_violations": self.held_out.violations,
            "standard_error": self.held_out.standard_error,
            "violations": self.fit.violations,
            "expected_violations": self.expected_violations,
        }

    @property
    def row(self) -> dict[str, Any]:
        method = {"method": method_text(self.method), "dimensions": self.method.dimensions}
        return {**method, **self.shares, "verdict": self.verdict}


def compare_methods(
    data: Answers,
    methods: Sequence[Method],
    folds: int = DEFAULT_FOLDS,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[Contender]:
    """Best first. Every method is judged on the same answers."""
    from tercet.engine.fitting.cold import fit_answers

    if not methods:
        raise InputError("Choose at least one method.")
    # The published methods take no pairs. Triplets from one sort would land on both sides of a
    # split, and flatter every method.
    usable = np.isin(data.kinds, [code for code, kind in KINDS.items() if kind.compares_methods])
    if not usable.any() and any(kind.in_bins for kind, _ in by_kind(data.kinds, ASKED)):
        raise InputError("Methods are compared on triplet answers, and there are only sorts.")
    data = data.subset(usable)
    fold_of = assign_folds(data, folds, seed)
    contenders = []
    for step, method in enumerate(methods):
        share, split = step_of(progress, step, len(methods)), 0.8
        score = held_out(data, fold_of, method, seed, part_of(share, 0, split))
        fit = fit_answers(data, method, seed, part_of(share, split, 1))
        contenders.append(Contender(method, score, expected_violations_of(fit), fit))
    return ranked(contenders)


def ranked(contenders: Sequence[Contender]) -> list[Contender]:
    """Of the same answers, folds and seed."""
    best, *rest = sorted(contenders, key=lambda contender: contender.held_out.violations)
    verdicts = (
        "worse" if other.held_out.clearly_worse_than(best.held_out) else "as good" for other in rest
    )
    return [
        replace(contender, verdict=verdict)
        for contender, verdict in zip((best, *rest), ("best", *verdicts), strict=True)
    ]
