"""Choose questions and keep a label up to date as answers arrive."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import Answers, checked_rows, generator, padded_rows
from tercet.engine.answers.rankings import pairs_in
from tercet.engine.answers.terms import BY_CODE, DEFAULT, DIRECTION, WIDEST, kind_named
from tercet.engine.answers.uniform import Allowed
from tercet.engine.label.camps import AnyPosterior
from tercet.engine.label.choice import Chooser
from tercet.engine.label.live import LiveFit
from tercet.engine.label.questions import Questions
from tercet.engine.ordinal.fitting import fit_embedding
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.errors import InputError, TercetError
from tercet.progress import Progress, no_progress
from tercet.study import RANKING_SIZES, Kind

SAMPLINGS = ("active", "uniform")

# The work, in nominal microseconds, for one label, and for each answer before more questions.
_LABEL_WORK = 24_000
_ANSWER_WORK = 1_500
_BATCH, _SMALLEST_BATCH = 10, 4
# Questions may rest on a posterior that lacks this share of the answers.
_STALE_SHARE = 0.01
_CHOOSERS_KEPT = 8


class Learner:
    """Ask, tell, and read the label at any time. Use it from one thread.

    Args:
        n_items, seed, kind, segments: As for `tercet.fit`.
        size: The number of items in a ranking or best-worst question, from 3 to 6.
        method: The name of a method, or a `Method`.
        sampling: "active" chooses informative questions, and "uniform" random ones.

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
        kind: str = DEFAULT.name,
        size: int = 4,
        segments: Sequence[int] | None = None,
        method: str | Method = "auto",
        sampling: str = "active",
    ) -> None:
        if sampling not in SAMPLINGS:
            raise InputError(f"Unknown sampling {sampling!r}: choose active or uniform.")
        self._method = method if isinstance(method, Method) else Method(method)
        self._kind = kind_named(kind, self._method.name)
        self._size = size
        if size not in RANKING_SIZES:
            raise InputError(
                f"A ranking's size is {RANKING_SIZES[0]} to {RANKING_SIZES[-1]}, not {size}."
            )
        self._active = sampling == "active"
        self._data = Answers.checked([], n_items, segments=segments)
        if self._kind.whole_set:
            _, _, weights = pairs_in([range(size)], size, self._kind.ends_only)
            self._data = replace(self._data, unit=float(weights.sum()))
        self._asking, sampling_rng, self._rng = generator(seed).spawn(3)
        self._live = LiveFit(sampling_rng)
        self._posterior: AnyPosterior | None = None
        self._questions: dict[tuple[Kind, int, int | None], Questions] = {}
        self._choosers: dict[int | None, Chooser] = {}
        self._fit: Fit | None = None
        self._last_label: Floats | None = None
        # For ask and tell: questions ready, which open ones are random, and answers not yet loaded.
        self._ready: dict[int | None, list[tuple[list[int], bool]]] = {}
        self._open: dict[int, bool] = {}
        self._told: list[tuple[float, ...]] = []
        self._codes: dict[Hashable, int] = {}

    def ask(self, annotator: Hashable = None) -> tuple[int, ...]:
        """The next question for `annotator`: (reference, A, B), (A, B), or `size` items to rank."""
        person = None if annotator is None else self._code(annotator)
        if not self._ready.get(person):
            batch = max(_BATCH, min(len(self._data) // 200, 5 * _BATCH)) // max(len(self._ready), 1)
            batch = int(batch / self._data.unit)
            rows, random = self.propose(max(batch, _SMALLEST_BATCH), person=person)
            self._ready[person] = list(zip(rows.tolist(), random.tolist(), strict=True))
        if not self._ready[person]:
            raise TercetError(f"No question about these {self._data.n_items} items is left to ask.")
        items, is_random = self._ready[person].pop(0)
        self._open[self._key(items)] = is_random
        return tuple(items)

    def tell(self, *row: int, annotator: Hashable = None) -> None:
        """Record an answer, asked for or not, as a row for `tercet.fit`. Any two items are a pair.

        Annotators get codes in order of appearance.
        """
        kind = self._kind
        if len(row) == DIRECTION.term.width:
            kind = kind_named(DIRECTION.name, self._method.name)
        if kind.whole_set:
            pairs, _, weights = pairs_in([row], self._data.n_items, kind.ends_only)
            rows = padded_rows(pairs)
        else:
            rows, weights = checked_rows([row], self._data.n_items, kind.code), np.ones(1)
        person, key = self._code(annotator), self._key(row)
        if key not in self._open:
            for ready in self._ready.values():
                ready[:] = [each for each in ready if self._key(each[0]) != key]
        random = self._open.pop(key, True)
        self._told += [(*each, kind.code, person, random, weights[0]) for each in rows.tolist()]

    def load(self, data: Answers, start: ArrayLike | None = None) -> None:
        """Replace all answers. `start` is an earlier label, which makes the first refit quick."""
        self._told.clear()
        self._ready.clear()
        self._data = data
        if start is not None and self._last_label is None:
            earlier, dimensions = np.array(start, np.float64), self._method.dimensions
            if earlier.shape[1:] == ((dimensions,) if dimensions > 1 else ()):
                self._last_label = earlier

    def label(self, progress: Progress = no_progress) -> Fit:
        """The `Fit` of all answers so far. It keeps its direction until pairs show another."""
        self._take_told()
        if not len(self._data):
            return Fit.empty(self._data, self._method)
        if self._fit is None or self._fit.data is not self._data:
            last = self._resized(self._last_label)
            if self._method.name == "auto":
                fit = self._update(_LABEL_WORK, progress).fit(self._method)
            else:
                fit = fit_embedding(self._data, self._method, self._rng, progress, last)
            self._fit = fit.upright(last)
            self._last_label = self._fit.values
        return self._fit

    def propose(
        self,
        count: int,
        allowed: Allowed | None = None,
        within: range | None = None,
        person: int | None = None,
        kind: Kind | None = None,
        size: int | None = None,
    ) -> tuple[Ints, Mask]:
        """Up to `count` new questions for the person with this code, and which are random.

        `allowed` filters candidate rows. Their first items come from `within`, if it is given.
        """
        self._take_told()
        asked = self._kind if kind is None else BY_CODE[kind]
        width = asked.width(min(size or self._size, self._data.n_items))
        unused = Questions(asked, max(width, 2), self._asking)
        questions = self._questions.setdefault((asked.code, width, person), unused)
        if questions.data is not self._data:
            questions.set_answered(self._data, person)
        chooser = self._chooser_for(person) if self._active and len(self._data) else None
        return questions.propose(count, chooser, allowed, within)

    def _code(self, annotator: Hashable) -> int:
        if not isinstance(annotator, Hashable):
            raise InputError("An annotator must be a name or a number.")
        if annotator not in self._codes:
            last = max(self._codes.values(), default=-1)
            self._codes[annotator] = max(self._data.n_annotators, last + 1)
        return self._codes[annotator]

    def _take_told(self) -> None:
        if not self._told:
            return
        table, old = np.array(self._told), self._data
        self._told.clear()
        told = table[:, :-1].astype(np.int64)
        kinds, people, random = told[:, WIDEST:].T
        named = any(name is not None for name in self._codes)
        new = replace(old, rows=told[:, :WIDEST], kinds=kinds, annotators=people, named=named)
        self._data = old.followed_by(replace(new, random=random > 0, weights=table[:, -1]))

    def _key(self, items: Sequence[int]) -> int:
        return int(self._kind.keys(np.array(items, np.int64))[0])

    def _update(self, work: float, progress: Progress = no_progress) -> AnyPosterior:
        start = self._resized(self._last_label) if self._method.dimensions == 1 else None
        self._posterior = self._live.update(self._data, start, work, progress)
        self._choosers.clear()
        return self._posterior

    def _chooser_for(self, person: int | None) -> Chooser:
        posterior, data = self._posterior, self._data
        unseen = abs(len(data) - len(posterior.problem.data)) if posterior else len(data)
        if (
            posterior is None
            or posterior.problem.data.n_items != data.n_items
            or not np.array_equal(posterior.problem.data.pool.barred, data.pool.barred)
            or unseen > _STALE_SHARE * len(data)
        ):
            posterior = self._update(_ANSWER_WORK * unseen)
        person = person if person is not None and posterior.differs(person) else None
        if person not in self._choosers:
            self._choosers = dict(list(self._choosers.items())[-_CHOOSERS_KEPT:])
            self._choosers[person] = Chooser(posterior, person, self._asking)
        return self._choosers[person]

    def _resized(self, label: Floats | None) -> Floats | None:
        """An earlier label cut or extended to the current items, with NaN for new ones."""
        if label is None:
            return None
        resized = np.full((self._data.n_items, *label.shape[1:]), np.nan)
        resized[: len(label)] = label[: len(resized)]
        return resized
