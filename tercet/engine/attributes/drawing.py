"""Which items to show in a sort."""

import numpy as np

from tercet.arrays import Floats, Ints

_RANDOM_SHARE = 0.15  # of later sorts, which hold the maps' far parts together
_FIRST_SHOWINGS = 5.0  # of an item, on average, before any map is worth following
_FIRST_SORTS = (20, 200)  # at least and at most, whatever the number of items
_PHASE_GROWTH = 1.3
# The share of the items in a neighbourhood. On a line, fewer would differ too little to sort.
_NEAR_ON_A_LINE, _NEAR_ON_A_MAP = 0.4, 0.18


def phase_start(n_sorts: int, n_items: int, size: int) -> int:
    """The number of sorts at the last refit of the maps, or 0 while sorts are still random."""
    start, following = 0, int(np.clip(_FIRST_SHOWINGS * n_items / size, *_FIRST_SORTS))
    while following <= n_sorts:
        start, following = following, int(following * _PHASE_GROWTH)
    return start


def draw_sort(
    among: Ints,
    size: int,
    rng: np.random.Generator,
    maps: Floats | None = None,
    times_shown: Ints | None = None,
) -> tuple[Ints, bool]:
    """Items in random order, and whether they come from one neighbourhood of one of the maps.

    Given `times_shown`, the items that were shown least are preferred.
    """
    size = min(size, len(among))
    need = rng.random(len(among))
    if times_shown is not None:
        need = times_shown[among] + 3 * need
    local = False
    if maps is not None and rng.random() >= _RANDOM_SHARE:
        points = maps[rng.integers(len(maps))][among]
        distance = np.linalg.norm(points - points[need.argmin()], axis=1)
        share = _NEAR_ON_A_LINE if points.shape[1] == 1 else _NEAR_ON_A_MAP
        count = max(int(share * len(among)), int(1.5 * size))
        if local := count < np.isfinite(distance).sum():
            near = np.argpartition(distance, count)[:count]
            among, need = among[near], need[near]
    return rng.permutation(among[np.argpartition(need, size - 1)[:size]]), bool(local)
