"""The keys that a question has besides the study's own four, which they give way to."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from tercet.study import RANKING_SIZES, Kind, Settings

_SPARE = "ASDFGHJKL7890IOPM"


class Keys(NamedTuple):
    enlarge: str
    # One for each item.
    pick: list[str]
    replay: list[str]
    mark: list[str]


def keys_for(settings: Settings, kind: Kind) -> Keys:
    own = (settings.key_left, settings.key_right, settings.key_cant_tell, settings.key_undo)
    taken = set(map(str.upper, own))

    def free(usual: Sequence[str]) -> list[str]:
        """A row of keys moves as a whole, so that it stays in the items' order."""
        if not taken.isdisjoint(map(str.upper, usual)):
            usual = [key for key in _SPARE + ascii_uppercase if key not in taken]
            usual = list(dict.fromkeys(usual))[:count]
        taken.update(usual)
        return list(usual)

    ranked = kind == Kind.RANKING
    count = RANKING_SIZES[-1] if ranked else 3
    enlarge = next(key for key in ("Space", *"E,.;/") if key.upper() not in taken)
    taken.add(enlarge.upper())
    pick = free("123456") if ranked else []
    replay = free("QWRTYU" if ranked else "123")
    return Keys(enlarge, pick, replay, free("X" if kind == Kind.SORT else "ZXCVBN"[:count]))
