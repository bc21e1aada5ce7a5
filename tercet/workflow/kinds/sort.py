"""Sort these into bins. A sentinel sort knows the bins of a few items, which the others hide."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import Answers
from tercet.engine.answers.uniform import Allowed, set_keys
from tercet.engine.attributes.drawing import draw_sort, phase_start
from tercet.engine.results.fit import Fit
from tercet.engine.simulation.annotators import Annotator
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import NONE, Construct, Kind, Reason, Response, Settings, Study, Table
from tercet.study.records import MAX_SORT_SIZE, MIN_ITEMS
from tercet.words import counted
from tercet.workflow.kinds.asked import Context, ItemKeys, Known, ends_hint
from tercet.workflow.kinds.sets import SetKind, disjoint_pairs, each_set
from tercet.workflow.kinds.stored import NO_REFERENCE, Evidence, Judgements
from tercet.workflow.label import Label
from tercet.workflow.texts import Sentences, Text

if TYPE_CHECKING:
    from tercet.engine.attributes.answers import Groups

# Of the pairs that a person puts together, this share must belong together. Splitting a group
# is no fault: people differ in how finely they sort.
_PASS_PURITY = 0.75
_CLEAR_GAP_SD = 1.0
_DIRECTIONS_TRIED = 24
_SCALES_TRIED = 50
_BLOCK = 15  # each run of this many sorts holds its share of sentinels, at random places


class Sort(SetKind):
    code = Kind.SORT
    noun = "sort"
    feedback = Text.SORTED_APART
    item_keys = ItemKeys(mark="X")
    length = 7  # so that the usual break comes after 15 sorts
    most_practice = 1  # one shows how it is done
    gives_triplets = in_bins = True
    in_browser = ordered = False
    least_items, most_items = MIN_ITEMS, MAX_SORT_SIZE
    sentinel_advice = (
        "Fill two or three bins with frames that nobody who is looking would mix up, and leave the "
        "rest where they are. Tercet hides them among other frames. Five to ten are plenty."
    )

    def evidence(self, study: Study, answers: Table) -> Evidence:
        from tercet.engine.attributes.answers import label_triplets

        return Evidence(*label_triplets(as_groups(study, answers)))

    def judgements(self, study: Study, answers: Table) -> Judgements:
        """The earlier of two items counts as chosen where the two share a bin."""
        one, other, answer = disjoint_pairs(study, answers)
        items = np.array([one["item"], other["item"]])
        pairs = np.where(one["bin"] == other["bin"], items, items[::-1])
        return Judgements(np.column_stack([np.full(len(answer), NO_REFERENCE - 1), *pairs]), answer)

    def described(self, study: Study, used: Table) -> str:
        return f"{counted(len(self.among(used)), 'sort')} of items into bins"

    def adjusted(self, study: Study, construct: int, fit: Fit) -> tuple[Fit, bool]:
        from tercet.engine.attributes.sort_error import with_sort_error

        sorts = as_groups(study, self.among(study.evidence(construct)))
        return with_sort_error(fit, sorts, int(np.sum(fit.data.kinds != self.code)))

    def heading(self, construct: Construct) -> tuple[Text, Sentences]:
        title = Text.SORT if construct.named else Text.FREE_SORT
        return title, (*ends_hint(construct), Text.SORT_HINT)

    def instructions(self, construct: Construct) -> tuple[Sentences, ...]:
        rule = Text.SORT_RULE if construct.named else Text.FREE_SORT_RULE
        return (Text.SORT_TASK, rule, Text.ANY_BINS), (Text.SORT_CONTROLS,)

    def verdicts(self, count: int, response: Any, expected: Any) -> list[bool | None]:
        placed = list(zip(response, expected, strict=True))
        known = {(given, right) for given, right in placed if right != NONE}
        bins = [given for given, _ in known]
        # A bin is wrong if it mixes items of several groups.
        return [None if right == NONE else bins.count(given) == 1 for given, right in placed]

    def width(self, settings: Settings) -> int:
        return settings.sort_size

    def worth(self, settings: Settings) -> float:
        return TUNING.answers_per_sorted_item * settings.sort_size

    def is_chosen_by_engine(self, settings: Settings) -> bool:
        return False

    def own_choice(self, context: Context) -> tuple[Ints, Reason] | None:
        """Items that were seldom sorted. Once the maps have a shape, from one neighbourhood."""
        study, size, rng = context.study, context.study.settings.sort_size, context.rng
        focus = np.array(study.constructs[context.construct].focus(context.n_answers) or (), int)
        if len(stretch := focus[~context.pool.barred[focus]]):
            # The other half comes from anywhere, to set the stretch on the same scale.
            return _filled_up(context, draw_sort(stretch, (size + 1) // 2, rng)[0]), Reason.ACTIVE
        if study.settings.sort_sampling == "random" or (among := _on_one_scale(context)) is None:
            return None
        shown = study.times_shown(self.among(study.evidence(context.construct)))
        maps = None
        if context.maps is not None and phase_start(int(shown.sum()) // size, study.n_items, size):
            n_new = study.n_items - context.maps.shape[1]
            maps = np.pad(context.maps, ((0, 0), (0, n_new), (0, 0)), constant_values=np.nan)
        items, local = draw_sort(among, size, rng, maps, shown)
        return items, Reason.ACTIVE if local else Reason.RANDOM

    def random_items(self, context: Context, allowed: Allowed) -> Ints | None:
        """A sort is made smaller where there are too few items for a whole one."""
        among, size = _on_one_scale(context), context.study.settings.sort_size
        return None if among is None else draw_sort(among, size, context.rng)[0]

    def responses(self, count: int) -> list[Response]:
        return []

    def simulated(
        self,
        items: tuple[int, ...],
        truths: Floats,
        annotator: Annotator,
        settings: Settings,
        rng: np.random.Generator,
    ) -> Response:
        """By one of the signals, taken at random and seen through noise."""
        from tercet.engine.simulation.annotators import PERCEPTUAL_NOISE, simulated_bins

        seen = truths[rng.integers(len(truths)), list(items)]
        return tuple(simulated_bins(seen, settings.sort_bins, rng, PERCEPTUAL_NOISE).tolist())

    def obvious(self, context: Context, allowed: Allowed) -> Known | None:
        if not context.trusted or context.maps is None:
            return None
        among = context.pool.random_scale(context.rng)
        among = among[among < context.maps.shape[1]]
        size = min(context.study.settings.sort_size, len(among))
        count = min(max(size // 4, 3), size // 2)
        ends = _opposite_groups(context.maps[:, among], count, context.rng) if count > 1 else None
        if ends is None:
            return None
        return Known(tuple(among[ends.ravel()]), (0,) * count + (1,) * count)

    def passes(self, response: Any, expected: Any) -> bool:
        known = np.asarray(expected) != NONE
        given, right = np.asarray(response)[known], np.asarray(expected)[known]
        together = np.triu(given[:, None] == given, 1)
        return bool((together & (right[:, None] == right)).sum() >= _PASS_PURITY * together.sum())

    def sentinel_results(
        self, study: Study, sentinels: Table, view: Label, maps: Floats
    ) -> tuple[Mask, Mask]:
        """One that was made before some attribute was found may be unfair to those who used it."""
        asked = each_set(study, sentinels)
        passed = [self.passes(each["bin"], each["expected"]) for each in asked]
        return np.array(passed, bool), np.array([_lie_apart(each, maps) for each in asked], bool)

    def sentinel_chance(self, settings: Settings, mine: Table) -> float:
        block = mine[len(mine) - len(mine) % _BLOCK :]
        due = settings.sort_sentinel_share * _BLOCK - np.sum(block["reason"] == Reason.SENTINEL)
        return float(due / (_BLOCK - len(block)))

    def sentinel_keys(self, study: Study, answers: Table) -> Ints:
        """They go by the items whose bins are known, since the others differ each time."""
        keys = []
        for members in each_set(study, answers):
            known = members[members["expected"] != NONE]
            keys.append(set_keys((known if len(known) else members)["item"])[0])
        return np.array(keys, np.int64)

    def as_gold(self, study: Study, known: Known) -> Known:
        """Items that the lead left unsorted, with NONE for a bin, are no part of it."""
        settings, sorted_ = study.settings, np.ravel(known.expected) != NONE
        items = np.array(known.items)[sorted_].tolist()
        _, bins, sizes = np.unique(
            np.ravel(known.expected)[sorted_], return_inverse=True, return_counts=True
        )
        if np.sum(sizes >= 2) < 2:
            raise InputError(
                "A sentinel sort needs at least two bins with two frames or more each."
            )
        if len(set(items)) < len(items) or not 0 <= min(items) <= max(items) < study.n_items:
            raise InputError(
                f"A sentinel's items must differ, and be from 0 to {study.n_items - 1}."
            )
        if len(items) > settings.sort_size or len(sizes) > settings.sort_bins:
            raise InputError(
                f"This study's sorts have {settings.sort_size} frames and {settings.sort_bins} "
                "bins, and a sentinel can have no more."
            )
        return Known(tuple(items), tuple(bins.tolist()))

    def disguised(self, context: Context, known: Known) -> Known:
        items = tuple(_filled_up(context, np.array(known.items)))
        unknown = [NONE] * (len(items) - len(known.items))
        return Known(items, (*np.ravel(known.expected).tolist(), *unknown))


SORT = Sort()


def as_groups(study: Study, sorts: Table, triplets: Answers | None = None) -> Groups:
    """The sorts and then the triplets, as the engine takes them."""
    from tercet.engine.attributes.answers import Groups

    members, sizes = study.members_of(sorts)
    if triplets is None:
        triplets = Answers.checked((), study.n_items)
    items, bins = (members[column].astype(np.int64) for column in ("item", "bin"))
    return Groups.of_members(sizes, items, bins, triplets)


def _on_one_scale(context: Context) -> Ints | None:
    """Items that may be shown together and are enough for a sort, if a few tries find such."""
    runs = (context.pool.random_scale(context.rng) for _ in range(_SCALES_TRIED))
    return next((run for run in runs if len(run) >= MIN_ITEMS), None)


def _filled_up(context: Context, items: Ints) -> Ints:
    others = context.rng.permutation(np.setdiff1d(context.pool.same_scale(items[0]), items))
    return np.append(items, others[: max(context.study.settings.sort_size - len(items), 0)])


def _opposite_groups(maps: Floats, count: int, rng: np.random.Generator) -> Ints | None:
    """(2, count) items: two groups that lie far apart in every map, if there are any.

    Whichever of the attributes a person then sorts by, the two do not belong together.
    """
    placed = np.flatnonzero(np.isfinite(maps).all(axis=(0, 2)))
    if len(placed) < 2 * count:
        return None
    for attempt in range(_DIRECTIONS_TRIED):
        along = np.einsum("kid,kd->ki", maps[:, placed], rng.standard_normal(maps.shape[::2]))
        along = (along - along.mean(axis=1, keepdims=True)) / (along.std(axis=1)[:, None] + 1e-12)
        # At first from a wide choice, so that the same few frames do not give sentinels away.
        choice = max(count, len(placed) // (6 + attempt))
        high, low = (
            rng.choice(np.argsort(-(side * along).min(axis=0))[:choice], count, replace=False)
            for side in (1, -1)
        )
        if (along[:, high].min(axis=1) - along[:, low].max(axis=1)).min() > _CLEAR_GAP_SD:
            return placed[np.array([high, low])]
    return None


def _lie_apart(members: Table, maps: Floats) -> bool:
    """Whether a sentinel's first two groups are still clearly apart in each standardised map."""
    one, other = (maps[:, members["item"][members["expected"] == side]] for side in (0, 1))
    if not one.size or not other.size:  # a whole group was marked as not ratable
        return False
    towards = one.mean(axis=1) - other.mean(axis=1)
    towards /= np.linalg.norm(towards, axis=1, keepdims=True) + 1e-12
    high, low = (np.einsum("kid,kd->ki", group, towards) for group in (one, other))
    return bool((high.min(axis=1) - low.max(axis=1) > _CLEAR_GAP_SD / 2).all())
