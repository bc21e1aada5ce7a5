"""Which of a study's items a file means. Where that is in doubt, stop and say what settles it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.answer_rows import ItemCells, LeftOut
from tercet.io.formats.columns import Indices
from tercet.io.formats.frame_list import is_frame_list
from tercet.study import NONE, Removed, Study, index_of, name_key
from tercet.study.codes import public_id
from tercet.workflow.exchange import frame_names, item_names
from tercet.workflow.exchange.frames import FRAME_LIST
from tercet.workflow.exchange.item_texts import OUR_PATTERN, ItemTexts
from tercet.workflow.exchange.item_times import at_times
from tercet.workflow.sources.items import natural_key, with_item_names
from tercet.workflow.sources.source import ANY_VIDEO
from tercet.workflow.sources.table import has_pictures, is_all_film, source_of

_BY_NAME = "Items were found by name."


@dataclass(frozen=True)
class Numbering:
    """What the user says about a file's items."""

    count_from: int | None = None
    video: str | None = None  # the numbers count within this video
    frames: Path | None = None  # a frames.csv
    by_name: bool = False  # even numbers are only names
    times: bool = False  # they are seconds in the video

    def __post_init__(self) -> None:
        if self.count_from not in (None, 0, 1):
            raise InputError("Items are counted from 0 or from 1.")
        given = [self.count_from is not None, self.frames is not None, self.by_name, self.times]
        if sum(given) > 1:
            raise InputError("Give only one of --count-from, --frames, --by-name and --times.")


class UnclearItemsError(InputError):
    """`doubt` is the message without the command line's options."""

    def __init__(self, doubt: str, options: str) -> None:
        super().__init__(f"{doubt} Settle it with {options}.")
        self.doubt = doubt


@dataclass(frozen=True, eq=False)
class PlacedItems:
    items: list[Indices]  # for each column, the item of each row; NONE for one that is not there
    how: str  # to tell the user
    left_out: LeftOut = field(default_factory=dict)  # the rows whose items are faulty


def place_items(
    study: Study, files: Sequence[tuple[Path, ItemCells]], numbering: Numbering
) -> tuple[Study, list[PlacedItems]]:
    """Find each file's items. The study comes back too, as bare items take the files' names."""
    if not all(video.complete for video in study.videos):
        raise InputError("The study's video is not fully sampled yet. Import when it is.")
    readings = [_texts_to_go_by(path, cells, numbering) for path, cells in files]
    placed = []
    for cells in readings:
        if numbering.times:
            placed.append(PlacedItems(*at_times(study, cells, numbering.video), cells.left_out))
        elif by_source := _by_source(study, cells, numbering):
            placed.append(by_source)
        else:
            study, items, how = _place(study, cells, readings, numbering)
            placed.append(PlacedItems(cells.spread(items), how, cells.left_out))
    return study, placed


class _Found(NamedTuple):
    study: Study
    items: Sequence[int] | Indices  # for each distinct text
    how: str = _BY_NAME


def _texts_to_go_by(path: Path, given: ItemCells, numbering: Numbering) -> ItemTexts:
    cells = ItemTexts(path, given)
    if numbering.count_from is not None and cells.pattern is None and given.positions:
        return ItemTexts(path, ItemCells((), given.positions))
    return cells


def _by_source(study: Study, cells: ItemTexts, numbering: Numbering) -> PlacedItems | None:
    """Place items by the names that Tercet gives to frames, unless the user says otherwise."""
    if numbering != Numbering(video=numbering.video):
        return None
    given = cells.given
    named = ItemTexts(cells.path, ItemCells(given.frames)) if given.frames else cells
    if not any("item_" in text.casefold() for text in named.texts[:10]):
        return None
    # Frames that Tercet wrote may be another study's images, and then have both names.
    if study.item_names and NONE not in (same := item_names.look_up(named.texts, study.item_names)):
        return PlacedItems(named.spread(same), _BY_NAME)
    if named is not cells and all(frame_names.parsed(item_names.stem(t)) for t in cells.texts):
        named = cells
    parsed = [frame_names.parsed(item_names.stem(text)) for text in named.texts]
    if not (names := [name for name in parsed if name]):
        return None
    named.leave_out([not name for name in parsed], "is not the name of a frame, as the others are")
    video = None if numbering.video is None else index_of(study.videos, numbering.video, "video")
    items, bare = frame_names.items_named(study, names, video), not has_pictures(study)
    if items is None:
        by_image_name = given.frames and given.positions and not is_all_film(study)
        if bare or by_image_name or {name.source for name in names} == {ANY_VIDEO}:
            return None
        raise UnclearItemsError(
            f"{cells.path.name} is about frames of a video or of images that the study lacks.",
            "--video NAME if it is one video from another file, or --count-from 0 to go by number",
        )
    if bare and NONE in items:
        raise UnclearItemsError(
            f"{cells.path.name} is about frames at other times than the study's items stand for.",
            "--count-from 0 to go by their numbers, or make the study with the same --rate",
        )
    found = iter(items)
    items = [next(found) if name else NONE for name in parsed]
    how = "Items were found by their source and time."
    return PlacedItems(named.spread(items), how, named.left_out)


def _place(study: Study, cells: ItemTexts, batch: list[ItemTexts], numbering: Numbering) -> _Found:
    if not cells.texts:
        return _Found(study, [], "")
    if numbering.frames is not None:
        items = item_names.by_frame_list(study, numbering.frames, cells.texts)
        cells.leave_out([item == NONE for item in items], f"is not in {numbering.frames.name}")
        return _Found(study, items, f"Items were found in {numbering.frames.name}.")
    if numbering.by_name:
        return _by_name(study, cells)
    if numbering.count_from is None and cells.pattern != "":
        if found := _by_file_name(study, cells):
            return found
        if _are_names(study, cells):
            return _by_name(study, cells)
    if cells.pattern is None:
        raise UnclearItemsError(
            f'{cells.path.name} names items, such as "{cells.texts[0]}", that the study lacks.',
            "--frames and a list of file,video,time_s"
            + (", or --count-from 0 to go by the file's indices" if cells.given.positions else ""),
        )
    return _by_number(study, cells, batch, numbering)


def _by_file_name(study: Study, cells: ItemTexts) -> _Found | None:
    """Place items by their pictures' file names. None unless the texts are such names."""
    ours, made_for = cells.pattern == OUR_PATTERN, cells.given.study_id
    own_batch = bool(made_for) and public_id(made_for) == study.public_id
    # With one video, and never another, the numbers in such names cannot have shifted.
    unshifted = len(study.videos) == 1 and Removed.VIDEO not in study.removals["what"]
    if not (ours and own_batch and unshifted):
        items = item_names.look_up(cells.texts, study.item_names)
        if NONE not in items:
            return _Found(study, items)
        for frames in (cells.path.parent / FRAME_LIST, cells.path.parent / "frames" / FRAME_LIST):
            if is_frame_list(frames):
                items = item_names.by_frame_list(study, frames, cells.texts)
                if cells.mostly([item != NONE for item in items]):
                    cells.leave_out([item == NONE for item in items], f"is not in {FRAME_LIST}")
                    return _Found(study, items, f"Items were found in {frames}.")
    if not ours:
        return None
    if made_for and not own_batch:
        raise UnclearItemsError(
            f"{cells.path.name} answers a batch that was made from another study.",
            "--frames and that batch's frames.csv",
        )
    if not unshifted:
        raise UnclearItemsError(
            f"{cells.path.name} knows its frames only by number, which may have shifted.",
            "--frames and the frames.csv that was written with them",
        )
    outside = (cells.numbers < 0) | (cells.numbers >= study.n_items)
    cells.leave_out(outside.tolist(), "is not one of the study's frames")
    how = "Items were found by the names that Tercet gave their frames."
    return _Found(study, np.where(outside, NONE, cells.numbers), how)


def _are_names(study: Study, cells: ItemTexts) -> bool:
    """Whether a number in a name, as in face12.png, says nothing about the item's place."""
    sources = [source_of(video) for video in study.videos]
    if any(source.plays for source in sources):
        return False
    if any(source.has_pictures for source in sources) or cells.pattern is None:
        return True
    if study.item_names and not study.videos[0].ordered:
        return True
    numbered_already = len(study.answers) > 0 and not study.item_names
    return not (numbered_already or cells.are_frame_numbers)


def _by_name(study: Study, cells: ItemTexts) -> _Found:
    items = item_names.look_up(cells.texts, study.item_names)
    new = [index for index, item in enumerate(items) if item == NONE]
    if not (new and (free := item_names.unclaimed_items(study))):
        cells.leave_out([item == NONE for item in items], "is not the name of an item in the study")
        return _Found(study, items)
    spellings: dict[str, list[int]] = {}
    key: Callable[[str], str] = str if cells.case_matters else name_key
    for index in sorted(new, key=lambda index: natural_key(cells.texts[index])):
        spellings.setdefault(key(cells.texts[index]), []).append(index)
    if len(spellings) > len(free):
        raise InputError(
            f"{cells.path.name} names {len(spellings):,} new items, and the study has room for "
            f"{len(free):,}. Make one with --items {study.n_items - len(free) + len(spellings)}."
        )
    firsts = [indices[0] for indices in spellings.values()]
    if cells.positions is not None and set(own := cells.positions[firsts].tolist()) <= set(free):
        free = own
    for item, indices in zip(free, spellings.values(), strict=False):
        for index in indices:
            items[index] = item
    study = with_item_names(study, {items[i]: cells.texts[i] for i in firsts})
    how = f"{len(firsts):,} items took their names from the file. They are in no time order."
    return _Found(item_names.without_time_order(study), items, how)


def _by_number(
    study: Study, cells: ItemTexts, batch: list[ItemTexts], numbering: Numbering
) -> _Found:
    span, where = range(study.n_items), "the study"
    if numbering.video is not None:
        span = study.items_of(index_of(study.videos, numbering.video, "video"))
        where = f'"{numbering.video}"'
    start = numbering.count_from
    if start is None and not cells.pattern and (named := _numbers_as_names(study, cells)):
        return named
    if start is None:
        start = _start(cells, batch, len(span))
    outside = (cells.numbers < start) | (cells.numbers >= len(span) + start)
    cells.leave_out(
        outside.tolist(),
        f"is outside the {len(span):,} items of {where}, counted from {start}",
        "" if has_pictures(study) else ". If the numbers are only names, use --by-name",
    )
    if numbering.video is None and numbering.count_from is None:
        _refuse_other_places(study, cells.path, int(cells.numbers[~outside].max()), start)
    items = np.where(outside, NONE, cells.numbers - start + span.start)
    if cells.pattern not in ("", "#") and not has_pictures(study):
        names = dict(zip(items.tolist(), cells.texts, strict=True))
        study = with_item_names(study, {item: names[item] for item in names.keys() - {NONE}})
    return _Found(study, items, f"Items were counted from {start}.")


def _start(cells: ItemTexts, batch: list[ItemTexts], n_items: int) -> int:
    """Whether the file counts from 0 or from 1."""
    # Files of one kind that are imported together count alike.
    kind = cells.pattern, cells.counts_from
    alike = [other for other in batch if (other.pattern, other.counts_from) == kind]
    for files in ([cells], alike):
        if len(starts := {other.shown_start(n_items) for other in files} - {None}) == 1:
            return starts.pop() or 0
    both_ends = 0 in cells.numbers
    if cells.counts_from is not None and (both_ends or not cells.lacks_only_zero):
        return cells.counts_from
    if cells.counts_from is None and cells.lacks_only_zero:
        return 1
    lowest = cells.numbers[cells.numbers >= 0].min(initial=n_items)
    raise UnclearItemsError(
        f"{cells.path.name} numbers its items {lowest} to {cells.numbers.max()}, which does not "
        f"show whether it counts the study's {n_items:,} from 0 or from 1.",
        "--count-from 0 or --count-from 1",
    )


def _numbers_as_names(study: Study, cells: ItemTexts) -> _Found | None:
    """Match numbers to names: in a study of 1.png to 50.png, "7" may be a name or a position."""
    items = item_names.look_up(cells.texts, study.item_names)
    if not (cells.given.shown and cells.mostly(found := [item != NONE for item in items])):
        return None
    start = cells.shown_start(study.n_items)
    positions = cells.numbers - (start or 0)
    if positions[found].max() >= study.n_items or (positions == items)[found].all():
        cells.leave_out([item == NONE for item in items], "is not the name of an item in the study")
        return _Found(study, items)
    raise UnclearItemsError(
        f"The numbers in {cells.path.name} could be the items' names, or their positions.",
        "--by-name or --count-from",
    )


def _refuse_other_places(study: Study, path: Path, highest: int, start: int) -> None:
    """Stop where the numbers fit the study, but could as well mean other items of it."""
    if Removed.VIDEO in study.removals["what"]:
        raise UnclearItemsError(
            f"{path.name} numbers its items, and numbers shifted when a video was removed.",
            f"--video NAME, or --count-from {start} if they count through today's videos",
        )
    later = [len(study.items_of(video)) for video in range(1, len(study.videos))]
    if highest <= max(later, default=-1):
        raise UnclearItemsError(
            f"{path.name} does not say which video its items are from.",
            f"--video NAME, or --count-from {start} to count through all videos",
        )
    first = study.videos[0]
    if study.item_names and not source_of(first).has_pictures and not first.ordered:
        raise UnclearItemsError(
            f"{path.name} numbers its items, and the study knows them only by name.",
            f"--count-from {start}, if the numbers follow the order of the study's label table",
        )
