"""The sources that `new` and `add` take, and which part of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tercet.cli.options import PATH, option_group
from tercet.io.formats.segments import read_segments
from tercet.io.media.streams import Box
from tercet.workflow.sources.part import WHOLE, Part
from tercet.workflow.sources.table import sources_in

type Parts = Callable[[Sequence[Part]], list[Part]]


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
        "--segments",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="The items' ranges: a table, ELAN file, TextGrid or subtitles. One for each SOURCE.",
    ),
    click.option("--tier", metavar="NAME", help="Which tier, where that file has several."),
    click.option("--whole", is_flag=True, help="Each file is one item."),
    click.option("--fps", type=float, help="The frame rate of a stream that states none."),
)
def part_options(
    sources: Sequence[Path],
    start: float | None,
    end: float | None,
    crop: Sequence[str],
    segments: Sequence[Path],
    tier: str | None,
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
        if segments and (whole or len(segments) != len(parts)):
            raise click.UsageError(
                "Give --segments once for each video or sound file, without --whole."
            )
        if tier and not segments:
            raise click.UsageError("--tier goes with --segments.")
        changes = only_given(start_s=start, end_s=end, fps=fps, segments=WHOLE if whole else None)
        parts = [replace(part, **changes) for part in parts]
        for index, file in enumerate(segments):
            parts[index] = replace(parts[index], segments=read_segments(file, tier))
        return _cropped(parts, list(map(Box.parsed, crop)))

    return chosen


def only_given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _cropped(parts: list[Part], boxes: Sequence[Box | None]) -> list[Part]:
    """Each part once for each box, unless the user has already named a file once for each."""
    if len(boxes) == len(parts) > len({part.file for part in parts}):
        return [replace(part, crop=box) for part, box in zip(parts, boxes, strict=True)]
    return [replace(part, crop=box) for part in parts for box in boxes] or parts
