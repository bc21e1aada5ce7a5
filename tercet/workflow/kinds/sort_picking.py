"""Which sort one annotator gets next. Quick, and free of compiled code."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.attributes.drawing import draw_sort, phase_start
from tercet.study import MIN_ITEMS, NONE, Kind, Question, Reason, Study
from tercet.workflow.kinds.picker import Picker, Turn
from tercet.workflow.kinds.sort_rows import each_sort, sort_answers, times_sorted
from tercet.workflow.kinds.sort_sentinels import known_items, opposite_groups

_TRIES = 50
_BLOCK = 15  # each run of this many sorts holds its share of sentinels, at random places


class SortPicker(Picker):
    _followed: Floats | None = None  # the maps as they were when this phase began
    _phase = 0

    def ordinary(self, turn: Turn, main: bool) -> Question | None:
        focus = np.array(turn.study.constructs[self.construct].focus(turn.total) or (), int)
        if len(stretch := focus[~self.pool(turn.study).barred[focus]]):
            return self._about(turn.study, stretch)
        return self._drawn(turn.study, turn.maps)

    def sentinel_is_due(self, turn: Turn, chance: float) -> bool:
        sorts = sort_answers(turn.mine)
        block = sorts[len(sorts) - len(sorts) % _BLOCK :]
        given = np.sum(block["reason"] == Reason.SENTINEL)
        due = turn.study.settings.sort_sentinel_share * _BLOCK - given
        return bool(chance < due / (_BLOCK - len(block)))

    def known(self, turn: Turn, reason: Reason) -> Question | None:
        """The lead's if one is new to this person."""
        study, mine = turn.study, turn.mine
        asked = sort_answers(mine[mine["reason"] == reason])
        seen = {known_items(members, "expected") for members in each_sort(study, asked)}
        ruled = each_sort(study, self.kind.lead_sentinels(study, self.construct))
        pool = self.pool(study)
        ruled = [
            members
            for members in ruled
            if known_items(members, "bin") not in seen and pool.holds(members["item"][None])[0]
        ]
        # Practice gives its answers away, so it leaves the lead's few sentinels while it can.
        if turn.trusted and turn.maps is not None and (reason == Reason.PRACTICE or not ruled):
            among = pool.some_run(self.rng)
            among = among[among < turn.maps.shape[1]]
            size = min(study.settings.sort_size, len(among))
            count = min(max(size // 4, 3), size // 2)
            ends = opposite_groups(turn.maps[:, among], count, self.rng) if count > 1 else None
            if ends is not None:
                return self._planted(study, reason, among[ends.ravel()], np.repeat([0, 1], count))
        if not ruled:
            return None
        members = ruled[self.rng.integers(len(ruled))]
        return self._planted(study, reason, members["item"], members["bin"])

    def random(self, study: Study, reason: Reason) -> Question | None:
        if len(among := self._some_run(study)) < MIN_ITEMS:
            return None
        items, _ = draw_sort(among, study.settings.sort_size, self.rng)
        return Question(self.construct, Kind.SORT, reason, tuple(items.tolist()))

    def _some_run(self, study: Study) -> Ints:
        """With enough items for a sort, if a few tries find one."""
        pool = self.pool(study)
        runs = (pool.some_run(self.rng) for _ in range(_TRIES))
        return next((run for run in runs if len(run) >= MIN_ITEMS), np.empty(0, np.int64))

    def _drawn(self, study: Study, newest: Floats | None) -> Question | None:
        settings, among = study.settings, self._some_run(study)
        if settings.sort_sampling == "random" or len(among) < MIN_ITEMS:
            return self.random(study, Reason.RANDOM)
        shown = times_sorted(study, self.construct)
        phase = phase_start(
            int(shown.sum()) // settings.sort_size, study.n_items, settings.sort_size
        )
        if phase != self._phase and newest is not None:
            self._phase, self._followed = phase, newest if phase else None
        maps = self._followed
        if maps is not None:  # frames may have joined since
            later = (0, study.n_items - maps.shape[1])
            maps = np.pad(maps, ((0, 0), later, (0, 0)), constant_values=np.nan)
        items, local = draw_sort(among, settings.sort_size, self.rng, maps, shown)
        reason = Reason.ACTIVE if local else Reason.RANDOM
        return Question(self.construct, Kind.SORT, reason, tuple(items.tolist()))

    def _about(self, study: Study, stretch: Ints) -> Question:
        """Half from a stretch of items, and half from anywhere, to set it on the same scale."""
        size = (study.settings.sort_size + 1) // 2
        inside, _ = draw_sort(stretch, size, self.rng)
        items = self.rng.permutation(self._filled_up(study, inside))
        return Question(self.construct, Kind.SORT, Reason.ACTIVE, tuple(items.tolist()))

    def _planted(self, study: Study, reason: Reason, known: Ints, bins: Ints) -> Question:
        items = self._filled_up(study, known)
        expected = np.pad(bins, (0, len(items) - len(known)), constant_values=NONE)
        order = self.rng.permutation(len(items))
        items_shown, right = (tuple(each[order].tolist()) for each in (items, expected))
        return Question(self.construct, Kind.SORT, reason, items_shown, right)

    def _filled_up(self, study: Study, items: Ints) -> Ints:
        others = self.rng.permutation(np.setdiff1d(self.pool(study).beside(items[0]), items))
        return np.concatenate([items, others[: max(study.settings.sort_size - len(items), 0)]])
