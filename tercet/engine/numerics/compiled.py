"""How kernels are compiled, cached and threaded."""

import contextlib
import inspect
import os
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from tercet.engine.numerics import helpers
from tercet.engine.tuning import TUNING
from tercet.progress import Progress

# Everything that lets loops vectorise, short of assuming that there is no NaN or infinity.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
helpers.register = register_jitable(forceinline=True, **_OPTIONS)
for _helper in helpers.unregistered:
    helpers.register(_helper)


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
        return (*super()._index_key(signature, codegen), _fingerprint(self._py_func))


@cache
def _fingerprint(function: Any) -> int:
    """A checksum of all that is compiled into a kernel. numba watches only the kernel's file."""
    names = function.__code__.co_names
    parts: list[object] = [_checksum(inspect.getfile(function)), _checksum(__file__)]
    used = [function.__globals__.get(name) for name in names]
    for value in used:
        if value is TUNING or getattr(value, "__name__", "").startswith("tercet."):
            used += [getattr(value, name, None) for name in names]
        elif inspect.isfunction(value := getattr(value, "py_func", value)):
            parts.append(_fingerprint(value))
        elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
            parts.append(np.asarray(value).tolist())
    return zlib.crc32(repr(parts).encode())


@cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


def _compile[Function: Callable[..., Any]](function: Function, parallel: bool) -> Function:
    compiled = numba.njit(nogil=True, parallel=parallel, **_OPTIONS)(function)
    # With no writable folder, beside the code or in the user's own, kernels go uncached.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL."""
    return _compile(function, parallel=False)


def threaded_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel with a `numba.prange` loop. Call it inside `threads()`."""
    return _compile(function, parallel=True)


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


def run_on_threads(
    tasks: Sequence[Iterator[None]], steps_each: int, worthwhile: bool, progress: Progress
) -> None:
    """Exhaust the tasks on numba's number of threads. Only the caller's reports progress."""
    waiting: SimpleQueue[Iterator[None]] = SimpleQueue()
    done: list[object] = []  # appending is atomic, as adding to a count is not
    stopped = threading.Event()

    def report() -> None:
        progress(len(done) / (len(tasks) * steps_each))

    def work(after_step: Callable[[], None]) -> None:
        # Step by step in turn, so that five tasks share two threads evenly.
        with suppress(Empty):
            while not stopped.is_set():
                task = waiting.get_nowait()
                for _ in islice(task, 1):
                    done.append(task)
                    waiting.put(task)
                    after_step()

    for task in tasks:
        waiting.put(task)
    with threads(worthwhile and len(tasks) > 1) as granted:
        count = min(numba.get_num_threads(), len(tasks)) if granted else 1
        with ThreadPoolExecutor(max(count - 1, 1), "tercet-chain") as pool:
            others = [pool.submit(work, lambda: None) for _ in range(count - 1)]
            try:
                work(report)
            except BaseException:
                stopped.set()
                raise
    for each in others:
        each.result()
