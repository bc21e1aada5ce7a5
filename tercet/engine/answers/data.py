"""Answers as arrays, checked once where they enter the engine."""

import operator
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.rankings import pairs_in
from tercet.engine.answers.terms import BY_CODE, DEFAULT, WIDEST, Term, kind_named, kinds_of
from tercet.errors import InputError
from tercet.study import MAX_FITTED_ITEMS, Kind

# Larger integers are taken for names, since results hold one entry for every code.
MAX_ANNOTATOR_CODE = 100_000
_COLUMNS = ("rows", "kinds", "annotators", "random", "weights")


@dataclass(frozen=True, eq=False)
class Answers:
    rows: Ints  # (m, WIDEST): the items, in the columns of their term, padded with the last
    kinds: Ints  # (m,) of the question that each row comes from
    n_items: int
    annotators: Ints  # (m,) codes from 0
    random: Mask  # (m,) the question was drawn uniformly
    weights: Floats  # (m,) 1 for an independent answer
    segments: tuple[int, ...]  # lengths of the runs of items in time order; () for no order
    named: bool = False  # whether anyone said who answered
    unit: float = 1.0  # the weight of one answer as the caller counts them
    limits: Pool | None = None  # where some items are barred, or there are several scales

    @classmethod
    def checked(
        cls,
        rows: ArrayLike,
        n_items: int,
        annotators: Iterable[Hashable] | None = None,
        random: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        segments: Sequence[int] | None = None,
        kinds: Any = DEFAULT.code,
    ) -> Answers:
        """Check the arguments. By default: one annotator, random questions, one video.

        Integer annotator codes are kept; names get codes in order of first appearance.
        """
        n_items = checked_item_count(n_items)
        # Rows with a kind each come from a study, which has checked and padded them.
        table = np.array(rows, np.int64) if np.ndim(kinds) else checked_rows(rows, n_items, kinds)
        count = len(table)
        row_weights = _column(weights, count, np.float64, "weights")
        if weights is not None and not (np.isfinite(row_weights) & (row_weights > 0)).all():
            raise InputError("Weights must be positive numbers.")
        return cls(
            table,
            np.full(count, kinds, np.int64),
            n_items,
            _annotator_codes(annotators, count),
            _column(random, count, np.bool_, "random flags"),
            row_weights,
            _checked_segments(segments, n_items),
            annotators is not None,
        )

    @classmethod
    def of_kind(
        cls,
        kind: str,
        rows: Any,
        n_items: int,
        annotators: Iterable[Hashable] | None = None,
        segments: Sequence[int] | None = None,
    ) -> Answers:
        """Check answers that are given as `tercet.fit` takes them, one row each."""
        encoding = kind_named(kind)
        if not encoding.whole_set:
            return cls.checked(rows, n_items, annotators, segments=segments, kinds=encoding.code)
        pairs, source, weights = pairs_in(rows, checked_item_count(n_items), encoding.ends_only)
        if annotators is not None:
            annotators = _annotator_codes(annotators, int(source.max(initial=-1)) + 1)[source]
        data = cls.checked(pairs, n_items, annotators, None, weights, segments, encoding.code)
        return replace(data, unit=weights.sum() / (source[-1] + 1)) if len(data) else data

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, which: Mask | Ints | slice) -> Answers:
        """Some of the answers, about the same items."""
        return replace(self, **{name: getattr(self, name)[which] for name in _COLUMNS})

    @property
    def n_annotators(self) -> int:
        """One more than the highest annotator code."""
        return int(self.annotators.max(initial=-1)) + 1

    @cached_property
    def pool(self) -> Pool:
        return self.limits or Pool.of_all(self.n_items)

    @cached_property
    def n_answers(self) -> Ints:
        """How many answers each item is in."""
        padding = self.rows[self.rows[:, -1] == self.rows[:, -2], -1]
        shown = np.bincount(self.rows.ravel(), minlength=self.n_items)
        return shown - np.bincount(padding, minlength=self.n_items)

    def followed_by(self, more: Answers) -> Answers:
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in _COLUMNS
        }
        return replace(self, **columns, named=self.named or more.named)

    def canonical(self) -> tuple[Answers, Ints]:
        """Sort the rows and renumber the people, so that a fit depends only on who said what.

        Also returns each person's old code.
        """
        keys = np.ravel_multi_index(self.rows.T, (self.n_items,) * WIDEST)
        counts = np.bincount(self.annotators)
        sums, squares = np.zeros((2, len(counts)), np.int64)
        np.add.at(sums, self.annotators, keys)
        np.add.at(squares, self.annotators, keys**2)  # two people's sums may be equal by chance
        codes = np.lexsort([squares, sums, -counts])[: np.count_nonzero(counts)]
        ranks = np.zeros(len(counts), np.int64)
        ranks[codes] = np.arange(len(codes))
        people = ranks[self.annotators]
        order = np.lexsort((self.random, self.weights, self.kinds, people, keys))
        return replace(self, annotators=people).subset(order), codes

    def with_term(self, term: Term) -> Answers:
        which = np.isin(self.kinds, kinds_of(term), kind="sort")  # the default builds a slow table
        return self if which.all() else self.subset(which)

    @cached_property
    def segment_of(self) -> Ints:
        """The segment of each item. With no time order, each item is its own."""
        if not self.segments:
            return np.arange(self.n_items)
        return np.repeat(np.arange(len(self.segments)), self.segments)


def checked_item_count(n_items: int) -> int:
    try:
        count = operator.index(n_items)
    except TypeError:
        raise InputError(f"The number of items must be a whole number, not {n_items!r}.") from None
    if not 0 <= count <= MAX_FITTED_ITEMS:
        raise InputError(
            f"The number of items must be from 0 to {MAX_FITTED_ITEMS:,}, not {count:,}."
        )
    return count


def generator(seed: int) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except TypeError, ValueError:
        raise InputError(f"The seed must be a whole number from 0, not {seed!r}.") from None


def checked_rows(rows: ArrayLike, n_items: int, kind: Kind = DEFAULT.code) -> Ints:
    """`rows` as a table of WIDEST columns. Each must name different items."""
    term = BY_CODE[kind].term
    what, count = term.name.capitalize(), {2: "two", 3: "three"}[term.width]
    shape_error = InputError(f"{what} must be rows of {count} numbers: {', '.join(term.columns)}.")
    try:
        given = np.asarray(rows)
    except ValueError:
        raise shape_error from None
    if given.shape in ((0,), (0, term.width)):
        return np.empty((0, WIDEST), np.int64)
    if given.ndim != 2 or given.shape[1] != term.width or given.dtype.kind not in "iuf":
        raise shape_error
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == np.round(given))).all():
        raise InputError(f"{what} must hold whole item numbers.")
    # A copy, since a fit keeps it, and kernels trust it to stay within bounds.
    table = (given.clip(-1, n_items) if given.dtype.kind == "f" else given).astype(np.int64, "C")
    # Read as unsigned, a negative number is too large as well.
    if table.view(np.uint64).max() >= n_items:
        row, place = np.argwhere((given < 0) | (given >= n_items))[0]
        raise InputError(
            f"{what[:-1]} {row} names item {given[row, place]:.0f}, "
            f"but there are {n_items} items, counted from 0."
        )
    repeated = np.any([one == other for one, other in combinations(table.T, 2)], axis=0)
    if repeated.any():
        row = repeated.argmax()
        raise InputError(f"{what[:-1]} {row} names the same item twice: {table[row].tolist()}.")
    return padded_rows(table)


def padded_rows(rows: Ints) -> Ints:
    """`rows` with their last item repeated until they have WIDEST columns."""
    missing = WIDEST - rows.shape[1]
    return np.pad(rows, ((0, 0), (0, missing)), "edge") if missing else rows


def _column(given: ArrayLike | None, count: int, kind: DTypeLike, what: str) -> NDArray[Any]:
    if given is None:
        return np.ones(count, kind)
    try:
        column = np.array(given, kind)
    except TypeError, ValueError:
        raise InputError(f"The {what} must be numbers.") from None
    if column.shape != (count,):
        raise InputError(f"There are {count} answers but {column.size} {what}.")
    return column


def _annotator_codes(annotators: Iterable[Hashable] | None, count: int) -> Ints:
    if annotators is None:
        return np.zeros(count, np.int64)
    try:
        names = annotators if isinstance(annotators, np.ndarray) else list(annotators)
        if isinstance(names, list) and all(isinstance(name, int | np.integer) for name in names):
            names = np.array(names)
        if not _are_codes(names):
            seen: dict[Hashable, int] = {}
            # A missing name, which pandas gives as NaN, is one annotator and not many.
            names = [seen.setdefault(name if name == name else None, len(seen)) for name in names]
    except TypeError, ValueError:
        raise InputError("Annotators must be one name or number for each answer.") from None
    return _column(np.asarray(names), count, np.int64, "annotators")


def _are_codes(names: object) -> bool:
    if not (isinstance(names, np.ndarray) and names.dtype.kind in "iu"):
        return False
    return bool(((names >= 0) & (names < MAX_ANNOTATOR_CODE)).all())


def _checked_segments(segments: Sequence[int] | None, n_items: int) -> tuple[int, ...]:
    if segments is None:
        return (n_items,)
    try:
        lengths = tuple(operator.index(length) for length in segments)
    except TypeError:
        raise InputError("Segments must be whole numbers: the items in each video.") from None
    if lengths and (min(lengths) < 0 or sum(lengths) != n_items):
        raise InputError(f"The segments' lengths must add up to the {n_items} items.")
    return lengths
