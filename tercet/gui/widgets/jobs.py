"""Work off the window's thread. Results and failures come back on the window's thread."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tercet.gui.widgets.dialogs import show_error
from tercet.progress import Cancelled, Progress

type Work = Callable[[Progress], Any]
type Handler = Callable[[Any], object]  # takes a job's result, or its error

# One thread makes every numba call: two in parallel kernels can abort the process.
_ENGINE = ThreadPoolExecutor(1, "tercet-engine")
_FILES = ThreadPoolExecutor(4, "tercet-files")
_running: set[Job] = set()


class _Dispatcher(QObject):
    """Passes finished jobs from the workers' threads to the window's."""

    finished = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, job: Job) -> None:
        job._deliver()


_dispatcher = cache(_Dispatcher)


class Job:
    """Runs `work(progress)`, which must not touch widgets. Set `engine` if it may call numba.

    Then one of `on_done(result)` and `on_failed(error)` is called, unless `owner` is gone. A
    cancelled job fails with Cancelled. By default, any other failure shows a dialog. An engine
    job that `gives_way` is cancelled as soon as one that does not needs the engine.
    """

    def __init__(
        self,
        owner: QObject,
        work: Work,
        on_done: Handler | None = None,
        on_failed: Handler | None = None,
        engine: bool = False,
        gives_way: bool = False,
    ) -> None:
        for other in _running if engine and not gives_way else ():
            if other._gives_way:
                other.cancel()
        self._gives_way: bool = gives_way
        self.done_share = math.nan
        self._cancelled = False
        self._started = time.monotonic()
        self._result: Any = None
        self._error: Exception | None = None
        self._owner, self._work = owner, work
        self._on_done, self._on_failed = on_done, on_failed
        _running.add(self)
        self._future = (_ENGINE if engine else _FILES).submit(self._run, _dispatcher())

    @property
    def running(self) -> bool:
        return self in _running

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        """Block until the work has ended, and say whether it has. Only for closing down."""
        return bool(wait([self._future], seconds).done)

    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self._started
        if elapsed < 1 or not self.done_share > 0.01:
            return None
        return elapsed * (1 - self.done_share) / self.done_share

    def _report(self, done: float) -> None:
        if self._cancelled:
            raise Cancelled
        self.done_share = done

    def _run(self, dispatcher: _Dispatcher) -> None:
        try:
            self._report(math.nan)
            self._result = self._work(self._report)
        except Exception as error:  # noqa: BLE001  (it is passed on, to the user)
            self._error = error
        dispatcher.finished.emit(self)

    def _deliver(self) -> None:
        owner, on_done, on_failed = self._owner, self._on_done, self._on_failed
        result, error = self._result, self._error
        # Let go here, so that no widget is ever freed by a worker's thread.
        del self._owner, self._work, self._on_done, self._on_failed, self._result, self._error
        _running.discard(self)
        if not isValid(owner):
            return
        if error is None:
            if on_done:
                on_done(result)
        elif on_failed:
            on_failed(error)
        else:
            show_error(owner if isinstance(owner, QWidget) else None, error)


class LatestJob:
    """Engine jobs of which only the latest matters: one runs, and at most one waits its turn."""

    def __init__(self, owner: QObject, on_done: Handler, on_failed: Handler | None = None) -> None:
        self._owner, self._on_done, self._on_failed = owner, on_done, on_failed
        self.job: Job | None = None
        self._waiting: Callable[[], Work] | None = None
        self._generation = 0

    def request(self, snapshot: Callable[[], Work]) -> None:
        """`snapshot` is called on the window's thread when its turn comes, and gives the work."""
        self._waiting = snapshot
        self._start_next()

    def discard(self) -> None:
        """Forget what is running or waiting: it is about a state that no longer holds."""
        self._generation += 1
        self._waiting = None
        if self.job:
            self.job.cancel()

    def _start_next(self) -> None:
        if self.job or not self._waiting:
            return
        snapshot, generation = self._waiting, self._generation
        self._waiting = None

        def finish(handler: Handler, outcome: Any) -> None:
            self.job = None
            if generation == self._generation:
                handler(outcome)
            self._start_next()

        done = partial(finish, self._on_done)
        failed = partial(finish, self._on_failed or partial(show_error, None))
        self.job = Job(self._owner, snapshot(), done, failed, engine=True)


class IdleJob:
    """Engine work that keeps nothing waiting: it gives way to any other, and then starts again."""

    def __init__(self, owner: QObject, on_done: Handler, on_failed: Handler) -> None:
        self._owner, self._on_done, self._on_failed = owner, on_done, on_failed
        self.job: Job | None = None

    def start(self, work: Work) -> None:
        def finish(outcome: Any) -> None:
            if job is not self.job:
                return
            self.job = None
            if isinstance(outcome, Cancelled):
                self.start(work)
            else:
                (self._on_failed if isinstance(outcome, Exception) else self._on_done)(outcome)

        self.discard()
        job = self.job = Job(self._owner, work, finish, finish, engine=True, gives_way=True)

    def discard(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None


def running_jobs() -> list[Job]:
    return list(_running)
