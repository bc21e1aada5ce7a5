"""How kernels are compiled, cached and threaded, and the fast arithmetic that they share."""

import contextlib
import inspect
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

Singles = NDArray[np.float32]
# Unsigned indices spare the kernels a test for negative ones.
Unsigned = NDArray[np.uint64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets loops vectorise, short of assuming that there is no NaN or infinity.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
# A checksum of each file that defines helpers.
_helper_files: dict[str, int] = {}


class _ForgivingCache(FunctionCache):
    """numba's cache, except that a damaged or unwritable one only costs a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # noqa: BLE001 (unpickling damaged bytes can raise anything)
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only a kernel's own file, but kernels inline helpers from others too.
        names = self._py_func.__globals__.values()
        modules = {__name__} | {name.__module__ for name in names if inspect.isfunction(name)}
        checksums = [_helper_files[module] for module in sorted(modules & set(_helper_files))]
        return (*super()._index_key(signature, codegen), *checksums)


def _compile(function: Function, parallel: bool) -> Function:
    compiled = numba.njit(nogil=True, parallel=parallel, **_OPTIONS)(function)
    # With no writable folder, beside the code or in the user's own, kernels go uncached.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL."""
    return _compile(function, parallel=False)


def threaded_kernel(function: Function) -> Function:
    """A kernel with a `numba.prange` loop. Call it inside `threads()`."""
    return _compile(function, parallel=True)


def helper(function: Function) -> Function:
    """A small function that is inlined into kernels, and stays plain Python outside them."""
    if function.__module__ not in _helper_files:
        source = Path(inspect.getfile(function)).read_bytes()
        _helper_files[function.__module__] = zlib.crc32(source)
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


_pool = threading.Lock()
# OpenMP's threads do not survive a fork, so a forked child never gets the pool.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _pool.acquire(blocking=False))


@contextlib.contextmanager
def threads(worthwhile: bool) -> Iterator[bool]:
    """Whether to use a threaded kernel now. Two callers at once would abort some thread pools."""
    granted = worthwhile and numba.config.NUMBA_NUM_THREADS > 1 and _pool.acquire(blocking=False)
    try:
        yield granted
    finally:
        if granted:
            _pool.release()


f32 = np.float32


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
