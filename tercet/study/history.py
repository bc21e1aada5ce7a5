"""Which of two copies' values for a field is the later one, with no regard to any clock.

A record counts how often each of its fields was edited. Whoever edits a field has seen all the
edits that the count includes, so a higher count never gives way to a value that it replaced.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

# Fields that mean something only together count as one.
_COUNTED_AS = dict.fromkeys(("focus_first", "focus_last", "focus_until"), "focus")
_COUNTED_AS["named"] = "questions"
_COUNTED_AS["shard"] = "share"  # its name in the file
_LESS_THAN_AN_EDIT = 1e-9


def edit_counts(record: Any) -> dict[str, float]:
    return json.loads(record.edits or "{}")


def edited[Record](record: Record, **changes: Any) -> Record:
    """With a user's changes. A value that the record has already is no edit."""
    counts, old = edit_counts(record), vars(record)
    new = {name: value for name, value in changes.items() if _plain(value) != _plain(old[name])}
    raised = {name: max(int(counts.get(name, 0)), 0) + 1 for name in map(_counted_as, new)}
    return _with_counts(record, counts | raised, new) if new else record


def mended[Record](record: Record, **changes: Any) -> Record:
    """With changes that a merge had to make. They last, and yield to any edit by a user."""
    counts = edit_counts(record)
    raised = {name: counts.get(name, 0) + _LESS_THAN_AN_EDIT for name in changes}
    return _with_counts(record, counts | raised, changes)


def stand_in[Record](record: Record, **changes: Any) -> Record:
    """With values that yield to whatever another copy has."""
    return _with_counts(
        record, edit_counts(record) | dict.fromkeys(map(_counted_as, changes), -1), changes
    )


def merged[Record](versions: Sequence[Record]) -> Record:
    """Each field from the version that edited it most often. Among equals, the greater value."""
    first = versions[0]
    if all(version is first for version in versions):
        return first
    groups: dict[str, list[str]] = {}
    for name in vars(first).keys() - {"edits"}:
        groups.setdefault(_counted_as(name), []).append(name)
    counts, values = dict[str, float](), dict[str, Any]()
    counted = [(edit_counts(version), vars(version)) for version in versions]
    for group, names in groups.items():
        count, _, place = max(
            (edits.get(group, 0), [_plain(own[name]) for name in sorted(names)], place)
            for place, (edits, own) in enumerate(counted)
        )
        counts[group] = count
        values |= {name: counted[place][1][name] for name in names}
    return _with_counts(first, counts, values)


def _counted_as(name: str) -> str:
    return _COUNTED_AS.get(name, name)


def _plain(value: Any) -> Any:
    return value.tobytes() if isinstance(value, np.ndarray) else value


def _with_counts(record: Any, counts: dict[str, float], values: dict[str, Any]) -> Any:
    counts = {name: count for name, count in counts.items() if count}
    return replace(record, **values, edits=json.dumps(counts, sort_keys=True) if counts else "")
