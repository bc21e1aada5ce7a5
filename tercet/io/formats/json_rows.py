"""JSON that holds records, such as Salmon's, NEXT's and jsPsych's, as the rows of a table."""

import json
from collections.abc import Iterator
from typing import Any

from tercet.errors import InputError

_MOST_COLUMNS = 1_000


def json_rows(name: str, content: bytes) -> list[list[str]]:
    """A header, and a row a record. What is nested gets columns such as `center.index`."""
    try:
        records = [dict(_cells(record, "")) for record in _records(json.loads(content))]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    header = list(dict.fromkeys(column for record in records for column in record))
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"{name} has more than {_MOST_COLUMNS:,} different fields.")
    return [header, *([record.get(column, "") for column in header] for record in records)]


def _records(node: Any) -> Iterator[dict[str, Any]]:
    """The objects in the outermost lists."""
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        if isinstance(node, list) and isinstance(part, dict):
            yield part
        else:
            yield from _records(part)


def _cells(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif isinstance(value, list) and all(isinstance(v, dict) and "label" in v for v in value):
            for part in value:
                yield from _cells(part, f"{prefix}{part['label']}.")
        else:
            text = json.dumps(value) if isinstance(value, list) else str(value)
            yield prefix + name, "" if value is None else text
