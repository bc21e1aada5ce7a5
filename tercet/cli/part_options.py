"""The sources that `new` and `add` take, and which part of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from tercet.cli.options import PATH
from tercet.io.formats.segments import read_segments
from tercet.io.media.crop import Box
from tercet.workflow.sources.part import WHOLE, Part
from tercet.workflow.sources.table import sources_in

_OPTIONS = (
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


def part_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets `parts`, and calls it with those to use if the user gave no source."""

    @wraps(command)
    def with_parts(**given: Any) -> None:
        names = ("sources", "start", "end", "crop", "segments", "tier", "whole", "fps")
        command(parts=partial(_parts, *map(given.pop, names)), **given)

    decorated: Callable[..., None] = with_parts
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _parts(
    sources: Sequence[Path],
    start: float | None,
    end: float | None,
    crop: Sequence[str],
    segments: Sequence[Path],
    tier: str | None,
    whole: bool,
    fps: float | None,
    otherwise: Sequence[Part],
) -> list[Part]:
    parts = list(map(Part, sources_in(sources))) or list(otherwise)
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
    given: dict[str, Any] = {
        "start_s": start,
        "end_s": end,
        "fps": fps,
        "segments": WHOLE if whole else None,
    }
    parts = [replace(part, **{k: v for k, v in given.items() if v is not None}) for part in parts]
    for place, file in enumerate(segments):
        parts[place] = replace(parts[place], segments=read_segments(file, tier))
    if (
        len(crop) == len(parts) > len({part.file for part in parts})
    ):  # a file given once for each box
        return [replace(part, crop=Box.parsed(box)) for part, box in zip(parts, crop, strict=True)]
    return [replace(part, crop=Box.parsed(box)) for part in parts for box in crop] or parts
