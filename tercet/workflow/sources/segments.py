"""Given ranges of a video or sound file, such as utterances. Each is one item, and plays whole."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.columns import too_many
from tercet.io.formats.segment import Segment, left_out_in_words
from tercet.io.media.frames import frame_path, write_frame
from tercet.io.media.playback import PlaybackCopy
from tercet.io.media.playback_reader import FrameReader
from tercet.io.media.streams import Sound, read_media
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, part_of
from tercet.study import ITEM, Study, Video, joined
from tercet.study.codes import digest
from tercet.workflow.sources.cache import video_folder
from tercet.workflow.sources.items import with_item_names
from tercet.workflow.sources.part import WHOLE
from tercet.workflow.sources.video import VideoFile, content_of, ensure_played

PAST_THE_END = "past the end of the recording"
_SLACK_S = 0.25  # tools differ a little on where a file ends


class VideoSegments(VideoFile):
    name = "video segments"

    def takes(self, file: Path, segmented: bool) -> bool:
        return segmented and not file.is_dir() and isinstance(read_media(file), Sound) != self.shows

    def identified(self, file: Path, draft: Video) -> Video:
        video, given = super().identified(file, draft), _pending(draft)
        if given == list(WHOLE):
            whole = [Segment(draft.start_s, draft.end_s, file.name)]
            return replace(video, ordered=False, pending=json.dumps(whole))
        return replace(video, segments=digest(json.dumps([each[:2] for each in given]))[:16])

    def identities(self, study: Study, index: int) -> list[str]:
        run, content = study.items_of(index), content_of(study.videos[index])
        ranges = study.items[run.start : run.stop][["start_s", "end_s"]].tolist()
        return [digest(f"{content} {start_s:.3f} {end_s:.3f}")[:12] for start_s, end_s in ranges]

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        """The middle frame stands for a segment while it rests."""
        video = store.study.videos[index]
        copy = ensure_played(store.path, store.study, index, part_of(progress, 0, 0.9))
        segments = _pending(video) or segments_of(store.study, index)
        notes: list[str] = []
        if not video.ordered:
            segments = [each._replace(end_s=min(each.end_s, copy.end_s)) for each in segments]
        elif not video.complete:  # a file that was cut short ends sooner than its header says
            late = past_the_end(video.name, segments, copy.end_s)
            segments = [each for each in segments if not is_past(each, copy.end_s)]
            notes += [left_out_in_words(late, PAST_THE_END)] if late else []
        if self.shows:
            folder = video_folder(store.path, store.study, index)
            _write_stills(copy, segments, folder, part_of(progress, 0.9, 1))
        if not video.complete:
            store.update(lambda old: _with_segments(old, index, segments, "\n".join(notes)))
        return tuple(notes)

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


def is_past(segment: Segment, end_s: float) -> bool:
    return segment.end_s > end_s + _SLACK_S or segment.start_s >= end_s


def past_the_end(name: str, segments: Sequence[Segment], end_s: float) -> list[Segment]:
    """The segments that a recording is too short for. Raises if they are more than a slip."""
    late = [each for each in segments if is_past(each, end_s)]
    if too_many(len(late), len(segments)):
        more = f", like {len(late) - 1:,} more" if len(late) > 1 else ""
        raise InputError(
            f"{name} ends at {end_s:.1f} s, so the segment {late[0]} is past its end{more}. "
            "Check that the times are of this file, or set an end."
        )
    return late


def _write_stills(
    copy: PlaybackCopy, segments: list[Segment], folder: Path, progress: Progress
) -> None:
    with closing(FrameReader()) as reader:
        for place, each in enumerate(segments):
            progress(place / len(segments))
            middle = copy.frame_at((each.start_s + each.end_s) / 2)
            write_frame(reader.read(copy, middle), frame_path(folder, place))


def _with_segments(study: Study, index: int, segments: list[Segment], notes: str) -> Study:
    items = np.zeros(len(segments), ITEM)
    starts, ends, names = zip(*segments, strict=True)
    items["video"], items["time_s"], items["start_s"], items["end_s"] = index, starts, starts, ends
    items["source_time_s"] = (items["start_s"] + items["end_s"]) / 2
    videos, first = list(study.videos), study.n_items
    videos[index] = replace(videos[index], complete=True, pending="", notes=notes)
    blanks = ("",) * len(items) * bool(study.item_names)
    study = replace(
        study,
        videos=tuple(videos),
        items=joined(study.items, items),
        item_names=study.item_names + blanks,
    )
    return with_item_names(study, dict(enumerate(names, first))) if any(names) else study
