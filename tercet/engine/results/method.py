"""The ways to turn triplets into a label, and their settings."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from tercet.errors import InputError

TITLES = {"auto": "Automatic", "ste": "STE", "tste": "t-STE", "gnmds": "GNMDS", "ckl": "CKL"}
# The symbol and default value of each method's one parameter.
PARAMETERS = {"ste": ("σ", math.sqrt(0.5)), "tste": ("α", 10.0), "ckl": ("μ", 2.0)}
PARAMETER_RANGE = (1e-3, 1e3)
MAX_DIMENSIONS = 16
MAX_RESTARTS = 1000


@dataclass(frozen=True)
class Method:
    """A way to fit a label. Bad settings raise `InputError`.

    `name` is "auto", "ste", "tste", "gnmds" or "ckl". All but "auto" can fit a map of up to 16
    `dimensions`, from `restarts` random starts (None lets the data decide). `parameter` is STE's σ,
    t-STE's α or CKL's μ, and None takes the default in PARAMETERS.
    """

    name: str = "auto"
    dimensions: int = 1
    restarts: int | None = None
    parameter: float | None = None

    def __post_init__(self) -> None:
        if self.name not in TITLES:
            raise InputError(f"Unknown method {self.name!r}: choose from {', '.join(TITLES)}.")
        _check_count("Dimensions", self.dimensions, MAX_DIMENSIONS)
        if self.name == "auto" and self.dimensions != 1:
            raise InputError("The auto method has one dimension: choose another, such as ste.")
        if self.restarts is not None:
            _check_count("Restarts", self.restarts, MAX_RESTARTS)
        if self.parameter is None:
            return
        if self.name not in PARAMETERS:
            raise InputError(f"The {self.name} method takes no parameter.")
        low, high = PARAMETER_RANGE
        if not (isinstance(self.parameter, Real) and low <= self.parameter <= high):
            raise InputError(f"{PARAMETERS[self.name][0]} must be from {low:g} to {high:g}.")

    @property
    def parameter_value(self) -> float:
        """The parameter as given, or its default; NaN for a method that has none."""
        if self.parameter is not None:
            return float(self.parameter)
        return PARAMETERS[self.name][1] if self.name in PARAMETERS else math.nan


def _check_count(what: str, count: object, limit: int) -> None:
    if not (isinstance(count, Integral) and 1 <= int(count) <= limit):
        raise InputError(f"{what} must be a whole number from 1 to {limit}.")
