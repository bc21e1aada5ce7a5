"""Whether an imported answer is one that the study has already, or the same one given again.

An imported answer's id follows from what it says, so copies of a study that import the same file
still merge into one set of answers.
"""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints, Mask
from tercet.study import MAX_ANSWERS, Choice, Kind, Study, Table, name_key, select, triplet_rows
from tercet.study.codes import number_for

Keys = NDArray[np.uint64]

_NEARLY_ALL = 0.95
_SHORTEST_OVERLAP = 10
_RUN = 4


def mixed(*parts: NDArray[Any]) -> Keys:
    """A hash of each row of integers, the same on every computer (SplitMix64)."""
    key = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        key += part.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            key ^= key >> np.uint64(shift)
            key *= np.uint64(factor)
    return key


def text_keys(texts: Iterable[str]) -> Keys:
    """Never 0, which stands for no text."""
    return np.fromiter(
        ((text and 1 + zlib.crc32(text.encode(errors="replace"))) or 0 for text in texts), np.uint64
    )


def item_keys(study: Study) -> Keys:
    videos = study.items["video"]
    within = np.arange(study.n_items) - np.searchsorted(videos, videos)
    return mixed(text_keys(video.key for video in study.videos)[videos], within)


def who_and_what(study: Study, answers: Table) -> Keys:
    people = text_keys(name_key(person.name) for person in study.annotators)
    constructs = text_keys(construct.key for construct in study.constructs)
    return mixed(people[answers["annotator"]], constructs[answers["construct"]])


def occurrence(keys: Keys) -> NDArray[np.intp]:
    """How many equal keys come before each one."""
    order = np.argsort(keys, kind="stable")
    ordered, result = keys[order], np.empty(len(keys), np.intp)
    result[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return result


def _ids(study: Study, content: Keys, mark: NDArray[Any], repeat: NDArray[Any]) -> Ints:
    """Mixed with the study's own id, or a pack's ids would let anyone try names on them."""
    plain = mixed(content, mark, repeat)
    secrets = (np.full(len(plain), number_for(f"{turn} {study.id}")) for turn in range(2))
    ids, of_format_1 = (
        (keys >> np.uint64(1)).astype(np.int64) for keys in (mixed(plain, *secrets), plain)
    )
    return np.where(_count_in(study.answers["id"], of_format_1) > 0, of_format_1, ids)


def identify(
    study: Study, answers: Table, tool_ids: Keys, repeats: str = "auto"
) -> tuple[NDArray[np.int64], Mask, int]:
    """The ids of triplets, or of sorts, which of them are new, and how many new ones say what an
    answer in the study says. `tool_ids` is 0 where the other tool gave an answer no id.
    """
    content = _content(study, answers)
    marks = np.where(
        tool_ids > 0, tool_ids, np.nan_to_num(answers["time"]).round().astype(np.uint64)
    )
    marked, repeat = marks > 0, occurrence(mixed(content, marks))
    ids = _ids(study, content, marks, np.where(tool_ids > 0, 0, repeat))
    present = _count_in(study.answers["id"], ids) > 0
    known = marked & present
    if repeats != "keep" and _was_renamed(study, ids[present & ~marked], answers):
        known = present
    known |= (tool_ids > 0) & (repeat > 0)

    theirs = np.isin(study.answers["annotator"], answers["annotator"])
    theirs &= np.isin(study.answers["kind"], answers["kind"][:1]) & np.isin(
        study.answers["construct"], answers["construct"][:1]
    )
    earlier = select(study.answers, theirs)
    earlier_content, undated = _content(study, earlier), np.isnan(earlier["time"])
    # Answers that each have an id or a time of their own are different answers.
    comparable = undated & (earlier["sides_known"] == 0) if marked.all() else slice(None)
    rest, pool = content[~known], earlier_content[comparable]
    alike = occurrence(rest) < _count_in(pool, rest)
    if repeats == "skip" or (repeats == "auto" and _is_overlap(rest, pool, alike)):
        known[~known], alike = alike, alike[:0]

    fresh = ~known & ~marked
    taken = _count_in(earlier_content[undated], content[fresh])
    repeat[fresh] = taken + occurrence(content[fresh])
    while fresh.any():  # an id may be taken by someone who has another name now
        ids[fresh] = _ids(study, content[fresh], marks[fresh], repeat[fresh])
        fresh[fresh] = _count_in(study.answers["id"], ids[fresh]) > 0
        repeat[fresh] += MAX_ANSWERS
    return ids, ~known, int(alike.sum())


def _was_renamed(study: Study, ids: Ints, answers: Table) -> bool:
    """Whether a file's answers have these ids because it was imported under people's old names."""
    held = select(study.answers, np.isin(study.answers["id"], ids))
    if np.isin(held["annotator"], answers["annotator"]).all():
        return False
    n_imported = np.isin(study.answers["batch"], held["batch"]).sum()
    return bool(len(held) >= _NEARLY_ALL * min(len(answers), n_imported))


def _content(study: Study, answers: Table) -> Keys:
    if (answers["kind"] == Kind.SORT).any():
        return mixed(who_and_what(study, answers), _partitions(study, answers))
    reference, nearer, farther = item_keys(study)[triplet_rows(answers).T]
    undecided = answers["choice"] == Choice.CANT_TELL
    return mixed(who_and_what(study, answers), reference, nearer, farther, undecided)


def _partitions(study: Study, sorts: Table) -> Keys:
    """Sums, so that neither the order of the items nor the numbers of the bins matter."""
    members, sizes = study.members_of(sorts)
    sort = np.repeat(np.arange(len(sorts)), sizes)
    bins = mixed(sort, members["bin"])
    _, firsts, bin_of = np.unique(bins, return_index=True, return_inverse=True)
    of_bins, of_sorts = np.zeros(len(firsts), np.uint64), np.zeros(len(sorts), np.uint64)
    np.add.at(of_bins, bin_of, item_keys(study)[members["item"]])
    np.add.at(of_sorts, sort[firsts], mixed(of_bins))
    return of_sorts


def _count_in(pool: NDArray[Any], keys: NDArray[Any]) -> NDArray[np.intp]:
    pool, order = np.sort(pool), np.argsort(keys)  # searching in order is several times quicker
    counts, ordered = np.empty(len(keys), np.intp), keys[order]
    counts[order] = np.searchsorted(pool, ordered, "right") - np.searchsorted(pool, ordered)
    return counts


def _is_overlap(new: Keys, earlier: Keys, alike: Mask) -> bool:
    """Whether a file repeats earlier answers because it holds them, and not by chance.

    It may be the same file, or one that has since grown, been cut, sorted or corrected.
    """
    n_alike = int(alike.sum())
    if n_alike in (0, max(len(new), len(earlier))):
        return n_alike > 0
    # Among few items, any answer is likely to have been given before. Then order must agree too.
    if len(np.unique(earlier)) < 0.7 * len(earlier) and n_alike >= _RUN:
        runs = _count_in(_runs(earlier), _runs(new[alike])) > 0
        if runs.mean() < 0.5:
            return False
    edges = np.flatnonzero(np.diff(alike, prepend=False, append=False))
    longest_stretch = np.diff(edges)[::2].max()
    return bool(
        n_alike >= _NEARLY_ALL * min(len(new), len(earlier))
        or longest_stretch >= max(_SHORTEST_OVERLAP, 0.9 * n_alike)
    )


def _runs(keys: Keys) -> Keys:
    return mixed(*np.lib.stride_tricks.sliding_window_view(keys, _RUN).T)
