"""What an item is called outside its study, and which item such a name means when it comes back.

In item_000012_3fa2c1d8_12000ms, the number only keeps files in order: it shifts when videos come
and go. The rest is the video's fingerprint and the time, or a hash of an image and its name.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tercet.study import NONE, Study
from tercet.workflow.sources.source import ANY_VIDEO
from tercet.workflow.sources.table import source_of

_NAME = re.compile(r"item_(\d{6})_([0-9a-z]{3,12})(?:_(\d{1,12})ms)?")


class FrameName(NamedTuple):
    number: int
    source: str
    time_ms: int | None


def frame_names(study: Study) -> list[str]:
    videos = enumerate(study.videos)
    identities = (one for at, video in videos for one in source_of(video).identities(study, at))
    return [f"item_{item:06d}_{one}".rstrip("_") for item, one in enumerate(identities)]


def parsed(name: str) -> FrameName | None:
    if not (match := _NAME.fullmatch(name)):
        return None
    return FrameName(int(match[1]), match[2], int(match[3]) if match[3] else None)


def items_named(study: Study, names: Sequence[FrameName], video: int | None) -> list[int] | None:
    """Each name's item, or NONE. The result is None if the study has none of their sources.

    The frames of a single other video are taken to be of `video`, where that is given.
    """
    own = list(map(parsed, frame_names(study)))
    theirs, ours = {name.source for name in names}, {name.source for name in own if name}
    if len(theirs) == 1 and theirs.isdisjoint(ours) and names[0].time_ms is not None:
        if video is None and len(study.videos) == 1 and ANY_VIDEO in theirs | ours:
            video = 0
        first = own[study.items_of(video).start] if video is not None else None
        if first and first.time_ms is not None:
            # Bare items' times count from their first, wherever in the video that was.
            start = first.time_ms if ANY_VIDEO in theirs else 0
            names = [FrameName(n.number, first.source, (n.time_ms or 0) + start) for n in names]
            theirs = {first.source}
    if theirs.isdisjoint(ours):
        return None
    known = {name[1:]: item for item, name in reversed(list(enumerate(own))) if name}

    def item_of(name: FrameName) -> int:
        if name.number < len(own) and own[name.number] == name:
            return name.number  # one video may be in the study twice
        if name.time_ms is None:
            return known.get(name[1:], NONE)
        near = ((name.source, name.time_ms + rounding) for rounding in (0, -1, 1))
        return next((known[each] for each in near if each in known), NONE)

    return list(map(item_of, names))
