"""The keys that act on a question's items. They move aside for the study's four answer keys."""

from string import ascii_uppercase
from typing import NamedTuple

from tercet.study import Kind, Settings
from tercet.workflow.kinds.table import ASKED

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

    def free(usual: str) -> list[str]:
        """A row of keys moves as a whole, so that it stays in the items' order."""
        keys = list(usual)
        if not taken.isdisjoint(keys):
            spare = dict.fromkeys(key for key in _SPARE + ascii_uppercase if key not in taken)
            keys = list(spare)[: len(usual)]
        taken.update(keys)
        return keys

    enlarge = next(key for key in ("Space", *"E,.;/") if key.upper() not in taken)
    taken.add(enlarge.upper())
    *rows, first = ASKED[kind].item_keys
    return Keys(enlarge, *(free(row)[first:] for row in rows))
