"""Choose questions and keep a label up to date as answers arrive."""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import Answers, checked_rows, generator
from tercet.engine.answers.uniform import Allowed, question_keys
from tercet.engine.embeddings.fitting import fit_embedding
from tercet.engine.label.choice import Chooser
from tercet.engine.label.live import LiveFit
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.questions import Questions
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.errors import InputError, TercetError
from tercet.progress import Progress, no_progress
from tercet.study import Kind

SAMPLINGS = ("active", "uniform")

# The work, in nominal microseconds, for one label, and for each answer before more questions.
_LABEL_WORK = 24_000
_ANSWER_WORK = 1_500
_BATCH = 10
# Questions may rest on a posterior that lacks this share of the answers.
_STALE_SHARE = 0.01


class Learner:
    """Ask, tell, and read the label at any time. Use it from one thread.

    >>> learner = Learner(20)
    >>> for _ in range(150):
    ...     reference, a, b = learner.ask()
    ...     nearer, farther = sorted((a, b), key=lambda item: abs(item - reference))
    ...     learner.tell(reference, nearer, farther)
    >>> learner.label().good_enough(0.95)
    True
    """

    def __init__(
        self,
        n_items: int,
        seed: int = 0,
        *,
        segments: Sequence[int] | None = None,
        method: str | Method = "auto",
        sampling: str = "active",
    ) -> None:
        if sampling not in SAMPLINGS:
            raise InputError(f"Unknown sampling {sampling!r}: choose active or uniform.")
        self._method = method if isinstance(method, Method) else Method(method)
        self._active = sampling == "active"
        self._data = Answers.checked([], n_items, segments=segments)
        asking, sampling_rng, self._rng = generator(seed).spawn(3)
        self._questions = Questions(asking)
        self._live = LiveFit(sampling_rng)
        self._posterior: Posterior | None = None
        self._chooser: Chooser | None = None
        self._fit: Fit | None = None
        self._last_label: Floats | None = None
        # For ask and tell: questions ready, which open ones are random, and answers not yet loaded.
        self._ready: deque[tuple[list[int], bool]] = deque()
        self._open: dict[int, bool] = {}
        self._told: list[tuple[int, ...]] = []
        self._codes: dict[Hashable, int] = {}

    def ask(self) -> tuple[int, int, int]:
        """The next question: is the reference more like a, or more like b?"""
        if not self._ready:
            rows, random = self.propose(max(_BATCH, min(len(self._data) // 200, 5 * _BATCH)))
            self._ready.extend(zip(rows.tolist(), random.tolist(), strict=True))
        if not self._ready:
            raise TercetError(f"No question about these {self._data.n_items} items is left to ask.")
        (reference, a, b), is_random = self._ready.popleft()
        self._open[int(question_keys([reference, a, b])[0])] = is_random
        return reference, a, b

    def tell(self, reference: int, nearer: int, farther: int, annotator: Hashable = None) -> None:
        """Record an answer, asked for or not. Annotators get codes in order of appearance."""
        row = checked_rows([[reference, nearer, farther]], self._data.n_items)
        if not isinstance(annotator, Hashable):
            raise InputError("An annotator must be a name or a number.")
        if annotator not in self._codes:
            self._codes[annotator] = max(
                self._data.n_annotators, 1 + max(self._codes.values(), default=-1)
            )
        key = int(question_keys(row)[0])
        if key not in self._open:
            self._ready = deque(q for q in self._ready if question_keys(q[0])[0] != key)
        self._told.append((*row[0].tolist(), self._codes[annotator], self._open.pop(key, True)))

    def load(self, data: Answers, start: ArrayLike | None = None) -> None:
        """Replace all answers. `start` is an earlier label, which makes the first refit quick."""
        self._told.clear()
        self._ready.clear()
        self._set_data(data)
        if start is not None and self._last_label is None:
            earlier, dimensions = np.array(start, np.float64), self._method.dimensions
            if earlier.shape[1:] == ((dimensions,) if dimensions > 1 else ()):
                self._last_label = earlier

    def label(self, progress: Progress = no_progress) -> Fit:
        """The label from all answers so far. It keeps its direction from one call to the next."""
        self._take_told()
        if not len(self._data):
            return Fit.empty(self._data, self._method)
        if self._fit is None or self._fit.data is not self._data:
            if self._method.name == "auto":
                shown = self._fit
                already_told = bool(
                    shown and shown.reliability > 0 and len(shown.data) > 0.85 * len(self._data)
                )
                self._fit = self._update(_LABEL_WORK, progress).fit(self._method, already_told)
            else:
                last = self._resized(self._last_label)
                self._fit = fit_embedding(self._data, self._method, self._rng, progress, last)
            self._last_label = self._fit.values
        return self._fit

    def propose(
        self, count: int, allowed: Allowed | None = None, within: range | None = None
    ) -> tuple[Ints, Mask]:
        """Up to `count` new questions as rows of reference, A and B, and which are random.

        `allowed` filters candidate rows. The references come from `within`, if it is given.
        """
        self._take_told()
        chooser = self._current_chooser() if self._active and len(self._data) else None
        return self._questions.propose(self._data.n_items, count, chooser, allowed, within)

    def _set_data(self, data: Answers) -> None:
        self._data = data
        self._questions.set_answered(data.rows)

    def _take_told(self) -> None:
        if not self._told:
            return
        told, old = np.array(self._told, np.int64), self._data
        self._told.clear()
        self._set_data(
            replace(
                old,
                rows=np.concatenate([old.rows, told[:, :3]]),
                kinds=np.concatenate([old.kinds, np.full(len(told), Kind.TRIPLET)]),
                annotators=np.concatenate([old.annotators, told[:, 3]]),
                random=np.concatenate([old.random, told[:, 4] > 0]),
                weights=np.concatenate([old.weights, np.ones(len(told))]),
            )
        )

    def _update(self, work: float, progress: Progress = no_progress) -> Posterior:
        facing = self._resized(self._last_label) if self._method.dimensions == 1 else None
        self._posterior = self._live.update(self._data, facing, work, progress)
        self._chooser = None
        return self._posterior

    def _current_chooser(self) -> Chooser:
        posterior, data = self._posterior, self._data
        unseen = abs(len(data) - len(posterior.problem.data)) if posterior else len(data)
        if (
            posterior is None
            or posterior.problem.data.n_items != data.n_items
            or unseen > _STALE_SHARE * len(data)
        ):
            posterior = self._update(_ANSWER_WORK * unseen)
        if self._chooser is None:
            self._chooser = Chooser(posterior)
        return self._chooser

    def _resized(self, label: Floats | None) -> Floats | None:
        """An earlier label over today's items, NaN for new ones."""
        if label is None:
            return None
        resized = np.full((self._data.n_items, *label.shape[1:]), np.nan)
        resized[: len(label)] = label[: len(resized)]
        return resized
