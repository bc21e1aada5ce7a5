"""Small functions that kernels inline. Defining one does not load the compiler."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Singles = NDArray[np.float32]
# Unsigned indices spare the kernels a test for negative ones.
type Unsigned = NDArray[np.uint64]
type Indices = NDArray[np.uint32]
f32 = np.float32

unregistered: list[Callable[..., Any]] = []  # until numba is loaded
register: Callable[[Any], object] = unregistered.append  # compiled.py then puts numba's own here


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A small function that is inlined into kernels, and stays plain Python outside them."""
    register(function)
    return function


@helper
def fast_exp(x: Any) -> Any:
    """exp of a float32, to 3 parts in a million, clamped to ±80. Unlike libm's, it vectorises."""
    scaled = min(max(x, f32(-80)), f32(80)) * f32(1.4426950409)
    whole = np.floor(scaled + f32(0.5))
    r = (scaled - whole) * f32(0.6931471806)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@helper
def fast_log(x: Any) -> Any:
    """log of a positive, normal float32, to about its own precision. It vectorises too."""
    bits = f32(x).view(np.int32)
    # Split x into a power of two and a factor between √½ and √2.
    power = np.int32(bits - 0x3F3504F3) >> 23
    factor = np.int32(bits - (power << 23)).view(np.float32)
    s = (factor - f32(1)) / (factor + f32(1))
    square = s * s
    series = f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * f32(2 / 7)))
    return s * series + f32(np.int32(power)) * f32(0.6931471806)
