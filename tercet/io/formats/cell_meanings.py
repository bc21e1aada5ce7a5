"""What the cells of a table of answers say: which option was chosen, when, and why it was asked."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.errors import UnsettledError
from tercet.io.formats.columns import Column, Indices, column_key, quoted, to_number, too_many
from tercet.study import NONE, Reason, name_key

UNDECIDED = -2
_UNDECIDED_WORDS = {"canttell", "cannottell", "icanttell", "tie", "equal", "unsure", "dontknow"}
_SIDES = dict.fromkeys(("left", "arrowleft", "l", "first"), 0)
_SIDES |= dict.fromkeys(("right", "arrowright", "r", "second"), 1)


def value_codes(*columns: Column) -> list[Indices]:
    """Number the distinct values of these columns. 2 and 2.0 are one, as R and pandas mix them."""
    known: dict[object, int] = {}

    def codes(column: Column) -> Indices:
        values = (text if (number := to_number(text)) is None else number for text in column.texts)
        return np.array([known.setdefault(v, len(known)) for v in values], np.int32)[column.codes]

    return list(map(codes, columns))


def chosen(answer: Column, ways: Sequence[Sequence[Column]], first: str | None) -> Indices:
    """Each row's option from 0, UNDECIDED, or NONE. `ways` has the options by number, and by name.

    The answer repeats the item, or is a word such as "left" or "B". Any other code needs `first`.
    """
    n_options = len(ways[0])
    by_word = np.array([_by_word(text, n_options) for text in answer.texts], np.int32)[answer.codes]
    if first is not None:
        readings = [_by_code(answer, n_options, first, by_word == UNDECIDED)]
    else:
        readings = [*(_by_item(answer, options) for options in ways), by_word]
    places = max(readings, key=lambda each: np.count_nonzero(each >= 0))
    places = np.where((places == NONE) & (by_word == UNDECIDED), UNDECIDED, places)
    codes = sorted(answer.take(by_word != UNDECIDED).texts)
    unread = too_many(int(np.sum(places == NONE)), len(places))
    coded = 0 < len(codes) <= n_options + 2 and (len(codes) > 1 or len(codes[0]) == 1)
    if first is None and unread and coded:
        raise UnsettledError(
            f"{answer.source}: column {quoted(answer.name)} holds codes, or none of the items "
            f"shown. Which value means {quoted(ways[0][0].name)}?",
            "first=VALUE in --columns",
            codes,
        )
    return places


def _by_word(text: str, n_options: int) -> int:
    key = column_key(text)
    letter = key.removeprefix("option")
    if key in _UNDECIDED_WORDS or (key == "optionc" and n_options == 2):
        return UNDECIDED
    if len(letter) == 1 and 0 <= ord(letter) - ord("a") < n_options:
        return ord(letter) - ord("a")
    return _SIDES.get(key, NONE) if n_options == 2 else NONE


def _by_item(answer: Column, options: Sequence[Column]) -> Indices:
    places = np.full(len(answer.codes), NONE, np.int32)
    for spelling in (name_key, str):  # an exact match counts for more
        given, *shown = value_codes(*(column.mapped(spelling) for column in (answer, *options)))
        same = np.equal(shown, given)
        places = np.where(same.any(axis=0), same.argmax(axis=0), places).astype(np.int32)
    return places


def _by_code(answer: Column, n_options: int, first: str, undecided: NDArray[np.bool_]) -> Indices:
    start = to_number(first)
    if n_options > 2:
        numbers = np.array(list(map(to_number, answer.texts)), float)[answer.codes]
        steps = numbers - (np.nan if start is None else start)
        return np.where(np.isin(steps, range(n_options)), steps, NONE).astype(np.int32)
    is_first = answer.where(
        lambda t: name_key(t) == name_key(first) if start is None else to_number(t) == start
    )
    (codes,) = value_codes(answer.mapped(name_key))
    second = np.bincount(codes[~is_first & ~undecided], minlength=1).argmax()
    return np.select([is_first, (codes == second) & ~undecided], [0, 1], NONE).astype(np.int32)


def moments(column: Column) -> Floats:
    """Seconds since 1970. NaN for a date in a local form: 01/02/2024 could be either month."""
    read = _mturk_moment if column.texts and column.texts[0][:3].isalpha() else _moment
    seconds = np.fromiter(map(read, column.texts), float)[column.codes]
    if n_undated := int(np.sum(np.isnan(seconds) & ~column.blank)):
        column.notes.append(
            f"Kept without their date, which is not written like 2024-01-31 10:00: {n_undated:,}."
        )
    return seconds


def _moment(text: str) -> float:
    if (number := to_number(text)) is not None:
        # A spreadsheet counts days since 1900, and a browser milliseconds.
        readings = (number, round((number - 25_569) * 86_400, 3), number / 1000)
        return next((seconds for seconds in readings if 5e8 < seconds < 5e9), np.nan)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def reasons(sampler: Column) -> NDArray[np.int8]:
    """Each row's `Reason`, from the name of the algorithm that chose its question."""
    at_random = sampler.where(
        lambda name: any(word in column_key(name) for word in ("random", "test", "roundrobin"))
    )
    unsaid = sampler.where(lambda name: not name or "validation" in column_key(name))
    why = np.select([at_random, unsaid], [Reason.RANDOM, Reason.IMPORTED], Reason.ACTIVE)
    return why.astype(np.int8)


_ZONES = {"PDT": "-0700", "PST": "-0800", "GMT": "+0000", "UTC": "+0000"}


def _mturk_moment(text: str) -> float:
    """Parse "Mon Jul 30 17:50:45 PDT 2018". Each day and time of day is parsed only once."""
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
