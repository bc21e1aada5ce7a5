"""Independent tasks on all cores. Nothing here loads numpy, so that a child can limit it first."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, MutableSequence, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import suppress
from typing import Any

from tercet.errors import TercetError
from tercet.progress import Progress

_LOOK_EVERY_S = 0.1
_MOST_ON_WINDOWS = 61
_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")

_shares_done: MutableSequence[float] = []  # in a child, each task's progress in shared memory


def core_count() -> int:
    return min(os.process_cpu_count() or 1, _MOST_ON_WINDOWS)


def run_in_processes[Task, Result](
    work: Callable[[Task, Progress], Result],
    tasks: Sequence[Task],
    progress: Progress,
    processes: int,
) -> Generator[Result]:
    """Results as they finish. The children end at once when this does, or when the parent dies."""
    context = multiprocessing.get_context("spawn")
    shares = context.RawArray("d", len(tasks))
    # The children wait on this pipe, and exit when the parent's end of it closes.
    child_end, parent_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        min(processes, len(tasks)), context, _start_worker, (child_end, shares)
    )
    try:
        waiting = {pool.submit(_run, work, task, index) for index, task in enumerate(tasks)}
        while waiting:
            progress(sum(shares) / len(tasks))
            finished, waiting = wait(waiting, _LOOK_EVERY_S, FIRST_COMPLETED)
            for future in finished:
                yield future.result()
    except BrokenExecutor as error:
        raise TercetError(
            "A worker process stopped, perhaps for lack of memory. Use fewer processes. "
            'In a script, call this under `if __name__ == "__main__":`.'
        ) from error
    finally:
        parent_end.close()
        pool.shutdown()
        child_end.close()


def _start_worker(child_end: Any, shares: MutableSequence[float]) -> None:
    global _shares_done
    _shares_done = shares
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    if hasattr(os, "nice"):
        os.nice(5)  # someone may be annotating

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            child_end.recv()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run[Task, Result](work: Callable[[Task, Progress], Result], task: Task, index: int) -> Result:
    def note(done: float) -> None:
        if not math.isnan(done):
            _shares_done[index] = done

    result = work(task, note)
    note(1.0)
    return result
