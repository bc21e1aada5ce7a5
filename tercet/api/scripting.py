"""`tercet.compare`, `evaluate`, `fuse` and `simulate`: the commands of those names, for Python."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tercet.engine.answers.data import Answers
from tercet.engine.fitting.comparison import DEFAULT_FOLDS
from tercet.engine.results.method import Method
from tercet.engine.results.planning import DEFAULT_TARGET
from tercet.engine.sliders.fusion import FUSIONS, FusionSettings
from tercet.errors import InputError
from tercet.io.formats.trace import Trace
from tercet.workflow.evaluation.comparing import Contender, compare_methods
from tercet.workflow.evaluation.method_names import COMPARED_METHODS, parse_method, shaped
from tercet.workflow.evaluation.scoring import evaluate_file
from tercet.workflow.evaluation.simulating import Simulation, run_plan
from tercet.workflow.evaluation.simulation_plan import (
    DEFAULT_FRAMES,
    DEFAULT_KIND,
    VARIED,
    Noise,
    Plan,
    Signal,
    named_signal,
)
from tercet.workflow.evaluation.sliders import FusedVideo, fuse_files, fuse_placed
from tercet.workflow.results.curves import Agreement, agreement_of
from tercet.workflow.results.trace_files import Hints, VideoTraces

type File = str | PathLike[str]


def compare(
    triplets: ArrayLike,
    n_items: int,
    methods: Sequence[str | Method] = COMPARED_METHODS,
    annotators: Iterable[Hashable] | None = None,
    seed: int = 0,
    *,
    segments: Sequence[int] | None = None,
    dimensions: int | Sequence[int] = 1,
    restarts: int | None = None,
    folds: int = DEFAULT_FOLDS,
) -> list[Contender]:
    """Rank methods by the share of held-out answers that their labels violate.

    Args:
        triplets: A row an answer: the reference, the nearer and the farther item, from 0.
        n_items: The number of items.
        methods: Names such as "ste" or "tste:2", where the number is the method's parameter.
        annotators: Who gave each answer.
        seed: Makes the folds and the fits repeatable.
        segments: The number of items in each video, in order. Empty if the items have no order.
        dimensions: The numbers of dimensions in which to try each published method.
        restarts: Random starts for each published method. By default, as many as it needs.
        folds: The number of folds in the cross-validation.

    Returns:
        A `Contender` for each method, with its held-out violations and its fit. Best first.
    """
    data = Answers.checked(triplets, n_items, annotators, segments=segments)
    chosen = shaped(map(parse_method, _several(methods)), _several(dimensions), restarts)
    return compare_methods(data, chosen, folds, seed)


def evaluate(
    label: ArrayLike | File, truth: ArrayLike | File, rate: float | None = None
) -> Agreement:
    """Score a label against a known truth.

    Args:
        label: A study or a file of values over time, or an array with a value a frame.
        truth: A file if `label` is one, and otherwise an array of the same length.
        rate: Values a second, for arrays (by default 1) and for files with no times.

    Returns:
        Their correlation, the mean squared error after the best scale and shift, and the lag.
    """
    if isinstance(label, str | PathLike) and isinstance(truth, str | PathLike):
        return evaluate_file(Path(label), Path(truth), hints=Hints(rate=rate)).scores[0].agreement
    rate = 1.0 if rate is None else rate
    ours, theirs = _traces(label, rate, "label"), _traces(truth, rate, "truth")
    if len(ours) != 1 or len(theirs) != 1 or len(ours[0].times) != len(theirs[0].times):
        raise InputError("The label and the truth must each have one value for every frame.")
    return agreement_of([(ours[0], theirs[0])])


def fuse(
    ratings: ArrayLike | File | Sequence[File],
    features: ArrayLike | File | Sequence[File] = (),
    *,
    rate: float | None = None,
    methods: str | Sequence[str] = tuple(FUSIONS),
    video: str | None = None,
    column: str | None = None,
    **settings: Any,
) -> FusedVideo:
    """Fuse several raters' slider ratings of one video into one curve.

    Args:
        ratings: Files of ratings, or an array with a row a rater.
        features: Measures of the video by which to find the raters' lags, given as `ratings` are.
        rate: Values a second, for arrays (by default 10) and for files with no times.
        methods: Any of "mean", "evaldep" and "em".
        video: Which video to take, where the files hold several.
        column: Which construct to take, where the files hold several.
        **settings: `window`, `max_lag_s`, `reaction_s` and `standardise`, as in `FusionSettings`.

    Returns:
        The times, a curve for each method, and each rater's lag and noise.
    """
    chosen = FusionSettings(tuple(_several(methods)), **settings)
    if (files := _files(ratings)) and (feature_files := _files(features)) is not None:
        fused = fuse_files(files, feature_files, chosen, Hints(video, column, rate))
    else:
        rate = 10.0 if rate is None else rate
        measured = {"": _traces(features, rate, "feature")} if len(_several(features)) else {}
        raters = VideoTraces({"": _traces(ratings, rate, "rater")})
        fused = fuse_placed(raters, VideoTraces(measured), chosen)
    if len(fused.videos) > 1:
        names = ", ".join(each.video for each in fused.videos)
        raise InputError(f"The files are of several videos ({names}). Choose one with `video`.")
    for note in fused.notes:
        warnings.warn(note, stacklevel=2)
    return fused.videos[0]


def simulate(
    signal: ArrayLike | File = VARIED,
    frames: int = DEFAULT_FRAMES,
    *,
    noise: str | Sequence[str] = "standard",
    methods: str | Sequence[str | Method] = "auto",
    questions: str | Sequence[str] = "active",
    answers: int | Sequence[int] = (),
    fractions: float | Sequence[float] = (),
    repeats: int = 10,
    target: float = DEFAULT_TARGET,
    seed: int = 0,
    processes: int = 0,
    annotators: int = 1,
    agreement: float | None = None,
    kind: str = DEFAULT_KIND,
) -> Simulation:
    """Simulate studies, to see how many answers a label needs.

    Args:
        signal: The truth to recover: the name of a built-in signal, a file or an array.
        frames: The length of a built-in signal.
        noise: How annotators err: "standard", "hard", "logistic:20" or "constant:0.8".
        methods: The fitting methods, named as for `compare`.
        questions: How questions are chosen: "active", "random" or both.
        answers: The budgets to try. With no `fractions` either, a useful range is tried.
        fractions: Further budgets, as shares of all possible triplets.
        repeats: How often each setting is run.
        target: The correlation with the truth that counts as good enough.
        seed: Makes the simulation repeatable.
        processes: Worker processes. Above 0, call this under `if __name__ == "__main__":`.
        annotators: How many people answer.
        agreement: The correlation between two people's views. By default, that of real raters.
        kind: The kind of question: "triplets", "pairs" or "rankings".

    Returns:
        A `Simulation`, with a series of errors and correlations for each setting.
    """
    plan = Plan(
        [named_signal(signal if isinstance(signal, str) else Path(signal), frames)]
        if isinstance(signal, str | PathLike)
        else [Signal.of("signal", signal)],
        list(map(Noise.parse, _several(noise))),
        list(dict.fromkeys(map(parse_method, _several(methods)))),
        _several(questions),
        list(map(int, _several(answers))),
        _several(fractions),
        repeats,
        target,
        seed,
        annotators,
        agreement,
        kind,
    )
    return run_plan(plan, processes)


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _files(given: Any) -> list[Path] | None:
    names = _several(given)
    return list(map(Path, names)) if all(isinstance(n, str | PathLike) for n in names) else None


def _traces(given: Any, rate: float, what: str) -> list[Trace]:
    try:
        rows = np.atleast_2d(np.asarray(given, float))
    except TypeError, ValueError:
        raise InputError("Give files for all arguments, or arrays of numbers for all.") from None
    if rows.ndim != 2 or not np.isfinite(rows).any(axis=1).all() or not rate > 0:
        raise InputError(f"Each {what} must be one row with some numbers, at a rate above 0.")
    times, rows = np.arange(rows.shape[1]) / rate, np.where(np.isfinite(rows), rows, np.nan)
    return [Trace(f"{what} {index + 1}", times, row) for index, row in enumerate(rows)]
