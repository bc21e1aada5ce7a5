"""Which question of one kind one person gets next. It is quick, and runs no compiled code."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.engine.answers.uniform import Allowed
from tercet.engine.results.fit import LEAST_PRECISION
from tercet.engine.results.heights import OpenHeights
from tercet.engine.tuning import TUNING
from tercet.study import NONE, Choice, Question, Reason, Response, Study, Table, name_key, select
from tercet.workflow.kinds.asked import AskedKind, Context, Known
from tercet.workflow.label import DOUBTED_ABOVE, Label, extremes

# Computers that cannot talk to each other each ask from their own shard of all questions.
N_SHARDS = 16
# These two count quick answers, of which a longer question is several.
_SHARED_EVERY = 8
_REPEAT_GAP = 25  # between a question and its repeat, so that it is not remembered
_DOUBTS_EVERY = 4
_CANDIDATES = 60  # for a plain question; from more, the same few extremes would keep coming
_ANSWERS_BEFORE_DIRECTION = 8  # until then, the label has no ends worth asking about
_MOST_ABOUT_DIRECTION = 12  # from one person; after that, they cannot tell or they disagree
# One label leads to triplets about its heights for this many answers, for each hundredth of the
# precision that they put in doubt. It matters in a browser round, which has one label throughout.
_ANSWERS_FOR_HEIGHTS = 40


class FreeQuestions:
    """The questions that a person has not had.

    Of a kind that is asked once for all: those that nobody has had, in this computer's shards.
    """

    def __init__(self, kind: AskedKind, study: Study, construct: int, person: int) -> None:
        self._keys = kind.keys
        answers = kind.among(study.standing)
        had = answers["construct"] == construct
        had &= kind.once_for_all | (answers["annotator"] == person)
        # The last entry is above every key, so that a search never runs off the end.
        keys = np.append(kind.keys_of(study, select(answers, had)), np.iinfo(np.int64).max)
        self._earlier = np.sort(keys)
        self._since: set[int] = set()
        shards = {name_key(person.name): person.shard for person in study.annotators}
        if not kind.once_for_all:
            self._our_shards = np.ones(N_SHARDS, bool)
        elif study.packed_for:
            self._our_shards = np.arange(N_SHARDS) == shards.get(name_key(study.packed_for), NONE)
        else:
            self._our_shards = ~np.isin(np.arange(N_SHARDS), list(shards.values()))

    def __call__(self, rows: Ints) -> Mask:
        """Which of these questions are free. It only reads, so the engine's thread may call it."""
        keys = self._keys(rows)
        # Fibonacci hashing scatters the questions evenly over the shards.
        shards = (keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> 40) % N_SHARDS
        free = self._our_shards[shards] & (self._earlier[self._earlier.searchsorted(keys)] != keys)
        free[free] = [key not in self._since for key in keys[free].tolist()]
        return free

    def take(self, items: tuple[int, ...]) -> None:
        self._since.update(self._keys(np.array([items])).tolist())


class Picker:
    """Its methods return None where there is no such question to ask."""

    def __init__(self, kind: AskedKind, context: Context, person: int = NONE) -> None:
        self.kind = kind
        self.prepared: deque[Question] = deque()  # by the engine
        self.is_free = FreeQuestions(kind, context.study, context.construct, person)
        self._label_looked_into: Label | None = None
        self._next_doubt_at = 0
        self._heights: OpenHeights | None = None
        self._heights_until = 0.0
        self._shared = self._shared_set(context.study, context.construct)

    def allowed_without(self, barred: Ints) -> Allowed:
        """Which questions the engine may prepare."""
        return lambda rows: self.is_free(rows) & ~np.isin(rows, barred).any(axis=1)

    def next(self, context: Context, mine: Table, practised: Table) -> Question | None:
        """A check of care if one is due, or else the question that teaches the most."""
        if question := self._check(context, self.kind.among(mine), practised):
            return question
        if choice := self.kind.own_choice(context):
            return self._ask(context, *choice)
        if question := self._about_a_doubted_item(context):
            return question
        question = self._take_prepared(context) or self.random(context, Reason.RANDOM)
        return question and self._with_overlap(context, question, mine)

    def for_heights(self, context: Context) -> Question | None:
        """A triplet about how far out an end of the label lies, while orders leave that open."""
        label = context.label
        if label is None or not (heights := label.fit.heights) or heights.settled:
            return None
        if heights is not self._heights:
            self._heights = heights
            self._heights_until = context.n_answers + 100 * heights.doubt * _ANSWERS_FOR_HEIGHTS
        # With a quota, as in a browser round, there may be no later label to wait for.
        least = LEAST_PRECISION if context.study.settings.quota else TUNING.heights_from
        too_soon = label.precision < least * (1 - heights.doubt)
        is_outdated = context.n_answers > self._heights_until
        if too_soon or is_outdated or len(heights.values) != context.study.n_items:
            return None
        row = heights.best_triplet(context.pool, self.is_free, context.rng)
        return None if row is None else self._ask(context, row, Reason.ACTIVE)

    def for_direction(self, context: Context, mine: Table) -> Question | None:
        """One item from each end of the label, until it is known which end is high."""
        if context.n_answers < _ANSWERS_BEFORE_DIRECTION:
            return None
        label, rng = context.label, context.rng
        if label is not None and not label.direction_known:
            among = context.pool.random_scale(rng)
            values = label.values[among[among < len(label.values)]]
            ends = extremes(values, max(3, int(np.isfinite(values).sum()) // 8))
            n_asked = np.sum(mine["reason"] == Reason.DIRECTION)
            if len(ends[0]) and n_asked < _MOST_ABOUT_DIRECTION + len(mine) / 40:
                items = tuple(rng.permutation([rng.choice(among[end]) for end in ends]).tolist())
                return Question(context.construct, self.kind.code, Reason.DIRECTION, items)
        return self._take_prepared(context)

    def known(
        self, context: Context, reason: Reason, had: Table, practised: Table
    ) -> Question | None:
        """A question whose right answer is known: one of the lead's, or an obvious one."""
        study, kind = context.study, self.kind
        gold = self._not_among(study, kind.gold_answers(study, context.construct), had)
        # Practice has given its answers away, so those come last.
        unpractised = self._askable(context, self._not_among(study, gold, practised))
        candidates = unpractised or self._askable(context, gold)
        known = None
        # For the same reason, practice leaves the lead's few sentinels alone while it can.
        if not candidates or reason == Reason.PRACTICE:
            known = kind.obvious(context, self.is_free)
        if candidates and not known:
            known = candidates[context.rng.integers(len(candidates))]
        if known is None:
            return None
        items, expected = kind.disguised(context, known)
        return self._ask(context, items, reason, expected)

    def plainest(self, context: Context) -> Question | None:
        """The clearest of some random questions, for the lead to make a sentinel of."""
        rows, label = self.kind.draw(context, _CANDIDATES, self.is_free), context.label
        if label is None or label.values.shape != (context.study.n_items,) or not len(rows):
            return self.random(context, Reason.SENTINEL)
        clearness = np.nan_to_num(self.kind.clearness(label.scaled().values[rows]))
        return self._ask(context, rows[clearness.argmax()], Reason.SENTINEL)

    def random(self, context: Context, reason: Reason) -> Question | None:
        items = self.kind.random_items(context, self.is_free)
        return None if items is None else self._ask(context, items, reason)

    def _ask(
        self, context: Context, row: Iterable[int], reason: Reason, expected: Response | None = None
    ) -> Question:
        """The question, laid out at random and counted as asked."""
        items = tuple(map(int, row))
        self.is_free.take(items)
        question = Question(context.construct, self.kind.code, reason, items, expected)
        return self.kind.shuffled(question, context.rng)

    def _about_a_doubted_item(self, context: Context) -> Question | None:
        """An easy question about an item that may not be ratable, so that "can't tell" settles it.

        At the edge of a stretch that cannot be rated, nothing else would.
        """
        label, n_items = context.label, context.study.n_items
        if label is None or label is self._label_looked_into or label.values.shape != (n_items,):
            return None
        doubted = (label.unratable_chance > DOUBTED_ABOVE) & ~context.pool.barred
        too_soon = context.n_answers < max(self._next_doubt_at, n_items / 3)
        if too_soon or self.kind.in_bins or not doubted.any():
            return None
        self._label_looked_into = label
        self._next_doubt_at = context.n_answers + _DOUBTS_EVERY
        item = int(np.where(doubted, label.unratable_chance, 0).argmax())
        doubted[item] = False
        beside_sure = replace(context, barred=np.append(context.barred, np.flatnonzero(doubted)))
        rows = self.kind.draw(beside_sure, _CANDIDATES, self.is_free, range(item, item + 1))
        if not len(rows):
            return None
        clearness = np.nan_to_num(self.kind.clearness(label.fit.values[rows]))
        return self._ask(context, rows[clearness.argmax()], Reason.ACTIVE)

    def _with_overlap(self, context: Context, question: Question, mine: Table) -> Question:
        """The question, with an item that this person has seen if they see too few again.

        Only that tells their view from their noise. A short sitting seldom gives it by chance.
        """
        study, label, items = context.study, context.label, np.array(question.items)
        if not study.settings.quota or self.kind.in_bins or not _with_others(study):
            return question
        seen = study.items_in(select(mine, mine["reason"] != Reason.REPEAT))[0]
        shown = np.sort(np.append(seen, items))
        near = TUNING.near * all(video.ordered for video in study.videos)
        if np.sum(np.diff(shown) <= near) + 1 > TUNING.planned_overlap * len(shown):
            return question
        # The latest items would be remembered.
        latest = np.append(study.items_in(mine[-2:])[0], items)
        earlier = context.rng.permutation(np.setdiff1d(seen, latest))
        rows = np.column_stack([np.tile(items[:-1], (len(earlier), 1)), earlier])
        if not len(rows := rows[context.pool.holds(rows) & self.is_free(rows)]):
            return question
        if question.reason == Reason.ACTIVE and label and label.values.shape == (study.n_items,):
            # The item of the most similar value keeps the question a close call.
            rows = rows[np.argsort(np.abs(label.values[rows[:, -1]] - label.values[items[-1]]))]
        return self._ask(context, rows[0], question.reason)

    def _take_prepared(self, context: Context) -> Question | None:
        while self.prepared:
            question = self.prepared.popleft()
            row = np.array([question.items])
            if self.is_free(row)[0] and context.pool.holds(row)[0]:
                return self._ask(context, question.items, question.reason)
        return None

    def _check(self, context: Context, mine: Table, practised: Table) -> Question | None:
        """A shared question, a sentinel or a repeat, if one is due."""
        study, settings, chance = context.study, context.study.settings, context.rng.random()
        # People who sort by whatever they like need not answer alike, or the same again.
        comparable = study.constructs[context.construct].named
        every = max(_SHARED_EVERY // self.kind.length, 4)
        question = None
        if comparable and _with_others(study) and len(mine) % every == every - 1:
            rows = self._unseen(context, self._shared, mine)
            question = self._ask(context, rows[0], Reason.SHARED) if len(rows) else None
        if question is None and chance < self.kind.sentinel_chance(settings, mine):
            question = self.known(context, Reason.SENTINEL, mine, practised)
        if question is None and comparable and 1 - chance < settings.repeat_share:
            question = self._repeat(context, mine)
        return question

    def _repeat(self, context: Context, mine: Table) -> Question | None:
        earlier = mine[: -math.ceil(_REPEAT_GAP / self.kind.length)]
        # Actively chosen questions are close calls on purpose, so they would test nothing.
        fair = (earlier["reason"] == Reason.RANDOM) & (earlier["choice"] != Choice.CANT_TELL)
        repeats = mine[mine["reason"] == Reason.REPEAT]
        rows = self._unseen(context, self.kind.shown(context.study, earlier[fair]), repeats)
        if not len(rows):
            return None
        return self._ask(context, rows[context.rng.integers(len(rows))], Reason.REPEAT)

    def _unseen(self, context: Context, rows: Ints, answers: Table) -> Ints:
        new = ~np.isin(self.kind.keys(rows), self.kind.keys_of(context.study, answers))
        return rows[new & context.pool.holds(rows)]

    def _not_among(self, study: Study, gold: Table, answers: Table) -> Table:
        if not len(gold):
            return gold
        had = self.kind.sentinel_keys(study, self.kind.among(answers))
        return select(gold, ~np.isin(self.kind.sentinel_keys(study, gold), had))

    def _askable(self, context: Context, gold: Table) -> list[Known]:
        known = self.kind.as_known(context.study, gold)
        return [each for each in known if context.pool.holds(np.array([each.items]))[0]]

    def _shared_set(self, study: Study, construct: int) -> Ints:
        """The shared questions that someone has had, then those that every copy draws alike."""
        kind, answers = self.kind, self.kind.among(study.standing)
        had = (answers["reason"] == Reason.SHARED) & (answers["construct"] == construct)
        rng = np.random.default_rng([study.settings.seed, study.n_items])
        count = math.ceil(study.settings.shared / kind.length)
        drawn = kind.draw(Context(study, construct, rng), count, None)
        rows = np.vstack([kind.shown(study, select(answers, had)), drawn])
        _, first = np.unique(kind.keys(rows), return_index=True)
        return rows[np.sort(first)][:count]


def _with_others(study: Study) -> bool:
    return max(len(study.annotators), study.settings.annotators) > 1 or bool(study.packed_for)
