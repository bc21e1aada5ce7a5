"""Version counters, which say which of two copies' values is the later one without any clock.

A record has a counter for each field, kept as JSON in `edits`. An edit raises it and a merge keeps
the value with the higher count, so a value never gives way to one that it replaced.

A table row that can be switched on and off (a skip, an example, an exclusion or a removal) has one
counter, the column `turn`. It is odd while the row is in force, as in a causal-length set.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Mask

# Fields that mean something only together have one counter between them.
_COUNTED_AS = dict.fromkeys(("focus_first", "focus_last", "focus_until"), "focus")
_COUNTED_AS["named"] = "questions"
_COUNTED_AS["shard"] = "share"  # its name in the file
_LESS_THAN_AN_EDIT = 1e-9


def in_force(rows: NDArray[np.void]) -> Mask:
    return rows["turn"] % 2 == 1


def edit_counts(record: Any) -> dict[str, float]:
    return json.loads(record.edits or "{}")


def edited[Record](record: Record, **changes: Any) -> Record:
    """Apply a user's changes, and raise the counter of each field whose value differs."""
    counts, old = edit_counts(record), vars(record)
    new = {
        name: value
        for name, value in changes.items()
        if _comparable(value) != _comparable(old[name])
    }
    raised = {name: max(int(counts.get(name, 0)), 0) + 1 for name in map(_counted_as, new)}
    return _with_counts(record, counts | raised, new) if new else record


def resolved[Record](record: Record, **changes: Any) -> Record:
    """Apply changes that resolve a conflict. They outrank the old values, but no later edit."""
    counts = edit_counts(record)
    raised = {name: counts.get(name, 0) + _LESS_THAN_AN_EDIT for name in changes}
    return _with_counts(record, counts | raised, changes)


def with_placeholders[Record](record: Record, **changes: Any) -> Record:
    """Set placeholder values, which any other copy's values replace in a merge."""
    lowest = dict.fromkeys(map(_counted_as, changes), -1)
    return _with_counts(record, edit_counts(record) | lowest, changes)


def merged[Record](versions: Sequence[Record]) -> Record:
    """Take each field from the version with the highest counter. The greater value wins a tie."""
    first = versions[0]
    if all(version is first or version == first for version in versions):
        return first
    groups: dict[str, list[str]] = {}
    for name in vars(first).keys() - {"edits"}:
        groups.setdefault(_counted_as(name), []).append(name)
    counts, values = dict[str, float](), dict[str, Any]()
    counted = [(edit_counts(version), vars(version)) for version in versions]
    for group, names in groups.items():
        count, _, place = max(
            (edits.get(group, 0), [_comparable(own[name]) for name in sorted(names)], place)
            for place, (edits, own) in enumerate(counted)
        )
        counts[group] = count
        values |= {name: counted[place][1][name] for name in names}
    return _with_counts(first, counts, values)


def _counted_as(name: str) -> str:
    return _COUNTED_AS.get(name, name)


def _comparable(value: Any) -> Any:
    return value.tobytes() if isinstance(value, np.ndarray) else value


def _with_counts(record: Any, counts: dict[str, float], values: dict[str, Any]) -> Any:
    counts = {name: count for name, count in counts.items() if count}
    return replace(record, **values, edits=json.dumps(counts, sort_keys=True) if counts else "")
