"""What every source of items offers. A row of `study.videos` names its source."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.study import Study, Video
from tercet.study.removing import BARE
from tercet.workflow.sources.items import check_count, sampled_items

ANY_VIDEO = "any"  # bare items in time order stand for a video that the study does not know


def timed_identities(source: str, study: Study, index: int) -> list[str]:
    run = study.items_of(index)
    times = study.items["time_s"][run.start : run.stop].tolist()
    return [f"{source}_{round(1000 * time_s)}ms" for time_s in times]


class Source:
    """The defaults are those of a source with nothing to prepare, show or play."""

    name: ClassVar[str]
    has_pictures: ClassVar[bool] = False  # or sound; without, only imported files name its items
    shows: ClassVar[bool] = False  # each item has a frame
    plays: ClassVar[bool] = False  # it has clips, and something between its items

    def takes(self, file: Path, segmented: bool) -> bool:
        """Whether a file or folder that the user gave is a source of this kind."""
        return False

    def identified(self, file: Path, draft: Video) -> Video:
        """The draft with a name, a fingerprint, and only those of its settings that apply."""
        raise NotImplementedError

    def identities(self, study: Study, index: int) -> list[str]:
        """A name for each item that is the same in any study. Empty where there is none."""
        raise NotImplementedError

    def is_ready(self, study_path: Path, study: Study, index: int) -> bool:
        return True

    def is_missing(self, study_path: Path, video: Video) -> bool:
        """Whether its file has gone from where it was, so that `relink` has to find it."""
        return False

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        """Give the study its items, and the cache what they show. Returns notes on damage."""
        return ()

    def played(self, study: Study, item: int) -> tuple[float, float] | None:
        """The seconds that are played for an item. The player cuts them short at the ends."""
        return None


class BareItems(Source):
    """Items with nothing to show, which imported answers refer to by number or name."""

    name = BARE

    def identities(self, study: Study, index: int) -> list[str]:
        if study.videos[index].ordered and not study.item_names:
            return timed_identities(ANY_VIDEO, study, index)
        return [""] * len(study.items_of(index))


def with_bare_items(study: Study, count: int, ordered: bool) -> Study:
    """Give items to a study that has none. If `ordered`, item k stands for k / rate seconds."""
    check_count(count, f"That is {count:,}")
    source = Video("items", source=BareItems.name, ordered=ordered, complete=True)
    items = sampled_items(0, np.arange(count) / study.settings.rate, study.settings.rate)
    return replace(study, videos=(source,), items=items)
