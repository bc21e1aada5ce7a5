"""Several people's slider ratings of one video, fused into one curve."""

from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats
from tercet.engine.sliders.lags import (
    advanced,
    lag_behind_features,
    lags_among,
    mean_of_known,
    standardised,
)
from tercet.errors import InputError
from tercet.progress import Progress, no_progress

RATE_HZ = 10  # of the grid that ratings are fused on
FUSIONS = {"mean": "mean", "evaldep": "EvalDep", "em": "EM"}  # and how each is written
WINDOW_RANGE = (2, 64)


@dataclass(frozen=True)
class FusionSettings:
    methods: tuple[str, ...] = tuple(FUSIONS)
    window: int = 16  # samples in each rater's filter, for EM
    max_lag_s: float = 6.0
    # Raters alone cannot show the lag that they all share, so the quickest is given this one.
    reaction_s: float = 0.3
    standardise: bool = False  # give each rater mean 0 and SD 1 first

    def __post_init__(self) -> None:
        if not self.methods or not set(self.methods) <= set(FUSIONS):
            raise InputError(f"Ratings are fused by one or more of: {', '.join(FUSIONS)}.")
        shortest, longest = WINDOW_RANGE
        if self.window not in range(shortest, longest + 1):
            raise InputError(
                f"The EM window is {shortest} to {longest} samples, not {self.window}."
            )
        if not (0 <= self.max_lag_s <= 60 and 0 <= self.reaction_s <= 60):
            raise InputError("A lag or a reaction time is 0 to 60 seconds.")


@dataclass(frozen=True, eq=False)
class Fusion:
    curves: dict[str, Floats]  # by method; NaN where nobody rated
    lags_s: Floats  # a rater; NaN where none was found or looked for
    noise: Floats  # the share of each rater's variance that EM leaves unexplained
    used_features: bool  # False also where they say too little about the ratings


def fuse(
    ratings: Floats,
    features: Floats | None,
    settings: FusionSettings,
    progress: Progress = no_progress,
) -> Fusion:
    """`ratings` has a row a rater and `features` a row a feature, at RATE_HZ; NaN is missing.

    Features set the lags and nothing else: their values never enter a curve.
    """
    if settings.standardise:
        ratings = standardised(ratings)
    curves = {"mean": mean_of_known(ratings)}
    lags_s, noise = np.full((2, len(ratings)), np.nan)
    used_features = False
    if set(settings.methods) != {"mean"}:
        lags, used_features = _lags(ratings, features, settings, progress)
        usual = np.nanmedian(lags) if np.isfinite(lags).any() else settings.reaction_s * RATE_HZ
        shifts = np.where(np.isnan(lags), usual, lags).round().astype(int)
        aligned = np.array([advanced(*pair) for pair in zip(ratings, shifts, strict=True)])
        curves["evaldep"] = curves["em"] = mean_of_known(aligned)
        lags_s = lags / RATE_HZ
        # Someone who never moved the slider has no filter, and one rater is their own truth.
        usable = np.isfinite(standardised(aligned)).sum(axis=1) > 2 * settings.window
        if "em" in settings.methods and usable.sum() > 1:
            from tercet.engine.sliders.rater_filters import fit_rater_filters  # loads scipy

            curves["em"], noise[usable] = fit_rater_filters(
                aligned[usable], settings.window, progress
            )
    wanted = {method: curves[method] for method in settings.methods}
    return Fusion(wanted, lags_s, noise, used_features)


def _lags(
    ratings: Floats, features: Floats | None, settings: FusionSettings, progress: Progress
) -> tuple[Floats, bool]:
    """In samples, and NaN for a rater who follows nothing; and whether the features set them."""
    reach = round(settings.max_lag_s * RATE_HZ)
    if features is not None:
        lags = np.array([lag_behind_features(row, features, reach) for row in ratings], float)
        if np.isfinite(lags).mean() >= 0.5:
            return lags, True
    behind_quickest = np.array(lags_among(ratings, reach, progress), float)
    return behind_quickest + round(settings.reaction_s * RATE_HZ), False
