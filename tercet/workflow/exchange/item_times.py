"""Items that a file gives as times in a video."""

import numpy as np

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.columns import Indices, quoted, too_many
from tercet.io.formats.trace_table import to_seconds
from tercet.study import NONE, Study
from tercet.workflow.exchange.item_texts import ItemTexts
from tercet.workflow.results.places import video_index
from tercet.workflow.results.trace_files import matching_video


def at_times(study: Study, cells: ItemTexts, video: str | None) -> tuple[list[Indices], str]:
    """For each column, the item at each row's time. Also returns a note for the user."""
    seconds = np.array(list(map(to_seconds, cells.texts)), float)
    cells.leave_out(np.isnan(seconds).tolist(), "is not a time")
    times = seconds[np.array(cells.spread(range(len(seconds))))]
    videos = _videos(study, cells, video)
    items = np.full(times.shape, NONE, np.int32)
    for index in np.unique(videos[videos != NONE]).tolist():
        run, theirs = study.items_of(index), times[:, videos == index]
        sampled = study.items[run.start : run.stop]
        found = np.searchsorted(sampled["start_s"], theirs, "right") - 1
        inside = (found >= 0) & (theirs <= sampled["end_s"][found])
        items[:, videos == index] = np.where(inside, found + run.start, NONE)
    outside = ((items == NONE) & np.isfinite(times))[:, videos != NONE].any(axis=0)
    if too_many(int(outside.sum()), len(outside)):
        raise InputError(
            f"{cells.path.name} has times up to {np.nanmax(times):,g} s, and {outside.sum():,} "
            "rows lie outside the study's frames. Times must be seconds from the video's start."
        )
    moved = np.abs(study.items["time_s"][items] - times)[items != NONE].max(initial=0)
    return list(items), f"Times were taken to the nearest frame, at most {moved:.2g} s away."


def _videos(study: Study, cells: ItemTexts, video: str | None) -> Indices:
    named, names = cells.given.videos, [each.name for each in study.videos]
    n_rows = len(cells.columns[0].codes)
    if named is None or (len(named.texts) == 1 and (video or len(names) == 1)):
        if video is None and len(names) > 1:
            question = f"Which video is {quoted(cells.path.name)} about?"
            raise UnsettledError(question, "--video", names)
        return np.full(n_rows, video_index(study, video), np.int32)
    found = (matching_video(name, names, named.texts) for name in named.texts)
    indices = np.array([NONE if name is None else names.index(name) for name in found], np.int32)
    return indices[named.codes]
