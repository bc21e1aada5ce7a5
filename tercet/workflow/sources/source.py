"""What every source of items offers. A row of `study.videos` names its source."""

from pathlib import Path
from typing import ClassVar

from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.study import Study, Video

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
