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
from tercet.errors import InputError
from tercet.study import (
    MAX_ANSWERS,
    Choice,
    Study,
    Table,
    name_key,
    select,
    triplet_rows,
)
from tercet.study.codes import number_for
from tercet.words import counted
from tercet.workflow.kinds.sets import SetKind
from tercet.workflow.kinds.table import KINDS

type Keys = NDArray[np.uint64]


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
    ids = (mixed(plain, *secrets) >> np.uint64(1)).astype(np.int64)
    of_format_1 = (plain >> np.uint64(1)).astype(np.int64)  # which an older study still holds
    return np.where(_count_in(study.answers["id"], of_format_1) > 0, of_format_1, ids)


class AlikeRowsError(InputError):
    """`doubt` is the message without the command line's options."""

    def __init__(self, file_name: str, count: int) -> None:
        self.doubt = (
            f"{file_name} has {counted(count, 'answer')} that the study has too, from the same "
            "annotator, and no ids or times to tell whether they are the same or were given again."
        )
        super().__init__(f"{self.doubt} Settle it with --repeats skip or --repeats keep.")


def identify(
    study: Study, answers: Table, tool_ids: Keys, repeats: str, file_name: str
) -> tuple[Ints, Mask]:
    """The ids of answers of one kind, and which are new. A `tool_id` of 0 is none."""
    content = _content(study, answers)
    marks = np.where(
        tool_ids > 0, tool_ids, np.nan_to_num(answers["time"]).round().astype(np.uint64)
    )
    marked, repeat = marks > 0, occurrence(mixed(content, marks))
    ids = _ids(study, content, marks, np.where(tool_ids > 0, 0, repeat))
    present = _count_in(study.answers["id"], ids) > 0
    known = (marked & present) | ((tool_ids > 0) & (repeat > 0))
    if repeats != "keep" and _was_renamed(study, ids[present & ~marked], answers):
        known |= present

    theirs = np.isin(study.answers["annotator"], answers["annotator"])
    for column in ("kind", "construct"):
        theirs &= np.isin(study.answers[column], answers[column][:1])
    earlier = select(study.answers, theirs)
    earlier_content, undated = _content(study, earlier), np.isnan(earlier["time"])
    # Answers that each have an id or a time of their own are different answers.
    comparable = undated & (earlier["sides_known"] == 0) if marked.all() else slice(None)
    rest, pool = content[~known], earlier_content[comparable]
    alike = occurrence(rest) < _count_in(pool, rest)
    if repeats == "auto" and alike.any():
        n_same = _length_of_earlier_file(rest, pool, earlier["batch"][comparable])
        if n_unsettled := int(alike[n_same:].sum()):
            raise AlikeRowsError(file_name, n_unsettled)
    if repeats != "keep":
        known[~known] = alike

    fresh = ~known & ~marked
    repeat[fresh] = _count_in(earlier_content[undated], content[fresh]) + occurrence(content[fresh])
    while fresh.any():  # an id may be taken by someone who has another name now
        ids[fresh] = _ids(study, content[fresh], marks[fresh], repeat[fresh])
        fresh[fresh] = _count_in(study.answers["id"], ids[fresh]) > 0
        repeat[fresh] += MAX_ANSWERS
    return ids, ~known


def _was_renamed(study: Study, ids: Ints, answers: Table) -> bool:
    """Whether these ids are those of whole imports, by people who have other names now."""
    held = select(study.answers, np.isin(study.answers["id"], ids))
    whole = np.isin(study.answers["batch"], held["batch"]).sum() == len(held)
    return bool(whole and not np.isin(held["annotator"], answers["annotator"]).all())


def _content(study: Study, answers: Table) -> Keys:
    """A hash of who said what, for answers that are all of one kind."""
    kind, who = KINDS[answers["kind"].max(initial=0)], who_and_what(study, answers)
    if isinstance(kind, SetKind):
        return mixed(who, _partitions(study, answers, kind.ordered))
    items = np.append(item_keys(study), np.uint64(0))[triplet_rows(answers)]
    if kind.sides_alike:
        items[:, 1:].sort(axis=1)
    return mixed(who, *items.T, (answers["choice"] == Choice.CANT_TELL) + 2 * answers["kind"])


def _partitions(study: Study, sorts: Table, ordered: bool) -> Keys:
    """A hash of each set's bins. It adds, so the order of items and of unranked bins is ignored."""
    members, sizes = study.members_of(sorts)
    sort = np.repeat(np.arange(len(sorts)), sizes)
    bins = mixed(sort, members["bin"])
    _, firsts, bin_of = np.unique(bins, return_index=True, return_inverse=True)
    of_bins, of_sorts = np.zeros(len(firsts), np.uint64), np.zeros(len(sorts), np.uint64)
    np.add.at(of_bins, bin_of, item_keys(study)[members["item"]])
    bin_hashes = mixed(of_bins, members["bin"][firsts]) if ordered else mixed(of_bins)
    np.add.at(of_sorts, sort[firsts], bin_hashes)
    return of_sorts


def _count_in(pool: NDArray[Any], keys: NDArray[Any]) -> NDArray[np.intp]:
    pool, order = np.sort(pool), np.argsort(keys)  # searching in order is several times quicker
    counts, ordered = np.empty(len(keys), np.intp), keys[order]
    counts[order] = np.searchsorted(pool, ordered, "right") - np.searchsorted(pool, ordered)
    return counts


def _length_of_earlier_file(new: Keys, earlier: Keys, batches: NDArray[Any]) -> int:
    """How many of a file's first rows are exactly the earlier answers, or one earlier import."""
    wholes = [earlier, *(earlier[batches == batch] for batch in np.unique(batches))]
    same = (len(w) for w in wholes if np.array_equal(np.sort(w), np.sort(new[: len(w)])))
    return max(same, default=0)
