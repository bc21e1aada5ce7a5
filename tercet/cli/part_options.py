"""The sources that `new` and `add` take, and which part of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click

from tercet.cli.options import PATH, option_group
from tercet.cli.printing import echo_notes
from tercet.io.formats.roles import parsed_roles
from tercet.io.formats.segment_columns import KNOWN_ROLES, RECORDING, SEGMENT_ROLES
from tercet.io.formats.segments import read_segments
from tercet.io.media.streams import Box
from tercet.workflow.sources.part import WHOLE, Part, media_of
from tercet.workflow.sources.segmenting import with_segments
from tercet.workflow.sources.table import sources_in

type Parts = Callable[[Sequence[Part]], list[Part]]
_ONE_TRACK = "{} has several sound tracks. Only the first is played, unless you give --channel."
_EVERY_SPEAKER_AGAIN = (
    "Every speaker is added once for each channel or box. To give each speaker their own, name "
    "the speakers with --tier, in the same order."
)


@option_group(
    "parts",
    click.argument("sources", nargs=-1, type=PATH, metavar="[SOURCE]..."),
    click.option("--start", type=float, metavar="S", help="Take the first frame here."),
    click.option("--end", type=float, metavar="S", help="Stop sampling before this second."),
    click.option(
        "--crop",
        multiple=True,
        metavar="X,Y,W,H",
        help="Show only this box, in pixels. Repeat it to add each video once for each box.",
    ),
    click.option(
        "--channel",
        multiple=True,
        type=click.IntRange(1),
        metavar="N",
        help="Play only this channel of the sound. Repeat it to add each file once for each.",
    ),
    click.option(
        "--segments",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="The items' ranges: a table, ELAN file, TextGrid, RTTM or subtitles. Give one for "
        "each SOURCE, or one that names them all.",
    ),
    click.option(
        "--tier",
        multiple=True,
        metavar="NAME",
        help="Which tier or speaker. Repeat it for several, who may each have a --channel or "
        "--crop in the same order.",
    ),
    click.option(
        "--columns",
        metavar="ROLE=COLUMN,...",
        help=f"What each column of the segments is: {', '.join(SEGMENT_ROLES)}; and unit=ms if "
        "the times are not seconds.",
    ),
    click.option("--whole", is_flag=True, help="Each file is one item."),
    click.option("--fps", type=float, help="The frame rate of a stream that states none."),
)
def part_options(
    sources: Sequence[Path],
    start: float | None,
    end: float | None,
    crop: Sequence[str],
    channel: Sequence[int],
    segments: Sequence[Path],
    tier: Sequence[str],
    columns: str | None,
    whole: bool,
    fps: float | None,
) -> Parts:
    """A function that lists the parts. It takes those to use if the user gave no source."""

    def chosen(default: Sequence[Part]) -> list[Part]:
        parts = list(map(Part, sources_in(sources))) or list(default)
        if not parts:
            return []
        if (start or end is not None) and all(part.file.is_dir() for part in parts):
            raise click.UsageError("--start and --end apply only to videos.")
        if segments and (whole or len(segments) not in (1, len(parts))):
            raise click.UsageError(
                "Give --segments once for each video or sound file, or once for all, "
                "without --whole."
            )
        if (tier or columns) and not segments:
            raise click.UsageError("--tier and --columns go with --segments.")
        changes = only_given(start_s=start, end_s=end, fps=fps, segments=WHOLE if whole else None)
        parts = [replace(part, **changes) for part in parts]
        views = _views(crop, channel)
        if not channel:
            media = media_of([part.file for part in parts if not part.channel])
            echo_notes(_ONE_TRACK.format(file.name) for file in media if media[file].tracks[1:])
        if len(views) == len(parts) > len({part.file for part in parts}):  # a file once for each
            parts, views = [replace(p, **view) for p, view in zip(parts, views, strict=True)], [{}]
        if not segments:
            return _once_for_each(parts, views)
        speakers = _segmented(parts, segments, tier, columns)
        parts = [part for each in speakers for part in each]
        if len(views) == len(tier) and all(part.tier for part in parts):
            return [replace(part, **views[tier.index(part.tier)]) for part in parts]
        if len(views) > 1 and any(len(each) > 1 for each in speakers):
            echo_notes([_EVERY_SPEAKER_AGAIN])
        return _once_for_each(parts, views)

    return chosen


def only_given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _segmented(
    parts: list[Part], files: Sequence[Path], tiers: Sequence[str], columns: str | None
) -> list[list[Part]]:
    roles = parsed_roles(columns, KNOWN_ROLES) if columns else {}
    found = [read_segments(file, roles) for file in files]
    media = media_of([part.file for part in parts])
    result = with_segments(parts, found, media, tiers, roles.get(RECORDING, ""))
    echo_notes(result.notes)
    return result.speakers


def _views(crops: Sequence[str], channels: Sequence[int]) -> list[dict[str, Any]]:
    """The boxes and channels as changes to a part. Equally many of each are taken in pairs."""
    boxes, numbers = [*map(Box.parsed, crops)] or [None], [*channels] or [0]
    in_pairs = len(boxes) == len(numbers)
    pairs = zip(boxes, numbers, strict=True) if in_pairs else product(boxes, numbers)
    return [only_given(crop=box, channel=number or None) for box, number in pairs]


def _once_for_each(parts: list[Part], views: list[dict[str, Any]]) -> list[Part]:
    viewed = [replace(part, **view) for part in parts for view in views]
    if len({view.get("channel") for view in views}) > 1:
        return [replace(p, name=f"{p.name or p.file.stem}: channel {p.channel}") for p in viewed]
    return viewed
