"""Bringing an older study's tables up to today's format, one version at a time."""

from collections.abc import Callable

from tercet.io.study.tables import Columns

Tables = dict[str, Columns]

# For each version, what turns its tables into those of the next. A new field of a record needs no
# step of its own, since it takes its default; so far, version 2 differs only in those.
STEPS: list[Callable[[Tables], Tables]] = [dict]
FORMAT_VERSION = len(STEPS) + 1


def upgraded(tables: Tables, version: int) -> Tables:
    for step in STEPS[version - 1 :]:
        tables = step(tables)
    return tables
