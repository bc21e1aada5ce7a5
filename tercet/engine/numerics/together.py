"""Independent tasks on numba's number of threads. Their kernels release the GIL."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

import numba

from tercet.engine.numerics.compiled import threads
from tercet.progress import Progress


def run_together(
    tasks: Sequence[Iterator[None]], steps_each: int, worthwhile: bool, progress: Progress
) -> None:
    """Take each task through all its steps. Only the calling thread reports progress."""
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
            helpers = [pool.submit(work, lambda: None) for _ in range(count - 1)]
            try:
                work(report)
            except BaseException:
                stopped.set()
                raise
    for each in helpers:
        each.result()
