"""Counts, figures and lengths of time, as people read them."""

import math
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: float | None, layout: str) -> str:
    """A dash stands for a figure that is not known."""
    return "–" if value is None or math.isnan(value) else layout.format(value)


def duration_in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if minutes < 100:
        return counted(minutes, "minute")
    return f"{minutes / 60:.1f} hours".replace(".0", "")


def clock(seconds: float, tenths: bool = False) -> str:
    """As players show it: 1:05, or 1:01:05."""
    minutes, rest = divmod(round(seconds, 1) if tenths else round(seconds), 60)
    hours, minutes = divmod(int(minutes), 60)
    ending = f"{rest:04.1f}" if tenths else f"{rest:02.0f}"
    return f"{hours}:{minutes:02d}:{ending}" if hours else f"{minutes}:{ending}"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join([*names[:most], "…"] if len(names) > most else names)
