"""The dates in Mechanical Turk's results."""

from datetime import datetime
from functools import lru_cache

import numpy as np

_ZONES = {"PDT": "-0700", "PST": "-0800", "GMT": "+0000", "UTC": "+0000"}


def moment(text: str) -> float:
    """Of "Mon Jul 30 17:50:45 PDT 2018". Each day and each time of day is parsed only once."""
    return _midnight(text[:11] + text[20:]) + _seconds(text[11:19])


@lru_cache(maxsize=4096)
def _midnight(date: str) -> float:
    try:
        _, month, day, zone, year = date.split()
        # Not by %b, which follows the computer's language.
        number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
        return datetime.strptime(f"{year} {number} {day} {_ZONES[zone]}", "%Y %m %d %z").timestamp()
    except ValueError, KeyError:
        return np.nan


@lru_cache(maxsize=86_400)
def _seconds(clock: str) -> float:
    try:
        hours, minutes, seconds = map(int, clock.split(":"))
    except ValueError:
        return np.nan
    return 3600 * hours + 60 * minutes + seconds
