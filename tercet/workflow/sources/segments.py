"""Given ranges of a video or sound file, such as utterances. Each is one item, and plays whole."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.segments import Segment
from tercet.io.media.frames import frame_path, write_frame
from tercet.io.media.playback import PlaybackCopy
from tercet.io.media.playback_reader import FrameReader
from tercet.io.media.streams import Sound, read_media
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, part_of
from tercet.study import ITEM, Study, Video, joined
from tercet.study.codes import digest
from tercet.workflow.sources.items import with_item_names
from tercet.workflow.sources.part import WHOLE
from tercet.workflow.sources.video import VideoFile, content_of, ensure_played

_SLACK_S = 0.25  # tools differ a little on where a file ends


class VideoSegments(VideoFile):
    name = "video segments"

    def takes(self, file: Path, segmented: bool) -> bool:
        return segmented and not file.is_dir() and isinstance(read_media(file), Sound) != self.shows

    def identified(self, file: Path, draft: Video) -> Video:
        """The video's part shrinks to the segments that lie wholly in it."""
        video, given = super().identified(file, draft), _pending(draft)
        if given == list(WHOLE):
            whole = [Segment(draft.start_s, draft.end_s, file.name)]
            return replace(video, ordered=False, pending=json.dumps(whole))
        inside = [
            each for each in given if draft.start_s <= each.start_s and each.end_s <= draft.end_s
        ]
        if not inside:
            raise InputError(f"No segment of {file.name} lies between its start and its end.")
        _check_ends(file.name, inside, video.duration_s)
        part = {"start_s": inside[0].start_s, "end_s": max(each.end_s for each in inside)}
        ranges = digest(json.dumps([each[:2] for each in inside]))[:16]
        return replace(video, **part, segments=ranges, pending=json.dumps(inside))  # type: ignore[arg-type]

    def identities(self, study: Study, index: int) -> list[str]:
        run, content = study.items_of(index), content_of(study.videos[index])
        ranges = study.items[run.start : run.stop][["start_s", "end_s"]].tolist()
        return [digest(f"{content} {start_s:.3f} {end_s:.3f}")[:12] for start_s, end_s in ranges]

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        """The middle frame stands for a segment while it rests."""
        video = store.study.videos[index]
        copy = ensure_played(store.path, store.study, index, part_of(progress, 0, 0.9))
        segments = _pending(video) or segments_of(store.study, index)
        if video.ordered:
            _check_ends(video.name, segments, copy.end_s)
        else:
            segments = [each._replace(end_s=min(each.end_s, copy.end_s)) for each in segments]
        if self.shows:
            _write_stills(copy, segments, part_of(progress, 0.9, 1))
        if not video.complete:
            store.update(lambda old: _with_segments(old, index, segments))
        return ()

    def played(self, study: Study, item: int) -> tuple[float, float]:
        return study.items[item][["start_s", "end_s"]].item()


class SoundSegments(VideoSegments):
    name, shows = "audio segments", False


def segments_of(study: Study, index: int) -> list[Segment]:
    names = study.item_names or ("",) * study.n_items
    ranges = study.items[["start_s", "end_s"]]
    return [Segment(*ranges[item].item(), names[item]) for item in study.items_of(index)]  # type: ignore[call-arg]


def _pending(video: Video) -> list[Segment]:
    return [Segment(*each) for each in json.loads(video.pending or "[]")]


def _check_ends(name: str, segments: list[Segment], end_s: float) -> None:
    for each in segments:
        if each.end_s > end_s + _SLACK_S or each.start_s >= end_s:
            raise InputError(
                f"{name} ends at {end_s:.1f} s, so {each} is past its end. "
                "Check that the times are in seconds, and of this file."
            )


def _write_stills(copy: PlaybackCopy, segments: list[Segment], progress: Progress) -> None:
    with closing(FrameReader()) as reader:
        for place, each in enumerate(segments):
            progress(place / len(segments))
            middle = copy.frame_at((each.start_s + each.end_s) / 2)
            write_frame(reader.read(copy, middle), frame_path(copy.folder, place))


def _with_segments(study: Study, index: int, segments: list[Segment]) -> Study:
    items = np.zeros(len(segments), ITEM)
    starts, ends, names = zip(*segments, strict=True)
    items["video"], items["time_s"], items["start_s"], items["end_s"] = index, starts, starts, ends
    items["source_time_s"] = (items["start_s"] + items["end_s"]) / 2
    videos, first = list(study.videos), study.n_items
    videos[index] = replace(videos[index], complete=True, pending="")
    blanks = ("",) * len(items) * bool(study.item_names)
    study = replace(
        study,
        videos=tuple(videos),
        items=joined(study.items, items),
        item_names=study.item_names + blanks,
    )
    return with_item_names(study, dict(enumerate(names, first))) if any(names) else study
