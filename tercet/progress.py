"""How a long job reports progress, and how it is cancelled."""

from collections.abc import Callable

# Called often with the share done, 0 to 1 (NaN when unknown). It cancels by raising Cancelled.
type Progress = Callable[[float], None]


class Cancelled(Exception):
    """The user stopped the job."""


def no_progress(done: float) -> None:
    """For callers who are not watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that fills `start` to `end` of a larger job."""
    return lambda done: progress(start + done * (end - start))


def step_of(progress: Progress, step: int, n_steps: int) -> Progress:
    """The progress of one of several equal steps, counted from 0."""
    return part_of(progress, step / n_steps, (step + 1) / n_steps)
