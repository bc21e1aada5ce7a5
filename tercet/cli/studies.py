"""Commands that make a study, add to it and describe it."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tercet.cli.options import PATH, QUESTIONS, progress_bar, study_argument

if TYPE_CHECKING:
    from tercet.io.store import StudyStore
    from tercet.study import Study

DEFAULT_CONSTRUCT = "intensity"
_DIRECTIONS = {
    "set": "direction set by you",
    "answers": "direction known from answers",
    "unknown": "direction unknown: the label may be upside down (see `tercet direction`)",
}


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    """What `new` and `add` both take."""
    for option in (
        click.option(
            "--questions",
            type=QUESTIONS,
            default="triplets",
            help='What to ask. With "discover", people sort by whatever they see.',
        ),
        click.option("--high", multiple=True, help="What high means, once for each construct."),
        click.option("--low", multiple=True, help="What low means, once for each construct."),
        click.option(
            "--construct",
            "constructs",
            multiple=True,
            metavar="NAME",
            help="What to label, such as arousal. Repeat it for several.",
        ),
        click.option("--end", type=float, metavar="S", help="Stop sampling before this second."),
        click.option("--start", default=0.0, metavar="S", help="Take the first frame here."),
        click.argument("videos", nargs=-1, type=PATH, metavar="[VIDEO]..."),
        study_argument,
    ):
        command = option(command)
    return command


def _constructs(
    names: tuple[str, ...], low: tuple[str, ...], high: tuple[str, ...], task: str
) -> list[Any]:
    from tercet.study import Construct
    from tercet.workflow.sorting.sorts import asked_by

    if any(ends and len(ends) != len(names) for ends in (low, high)):
        raise click.UsageError("Give --low and --high once for each --construct.")
    blank = ("",) * len(names)
    return [asked_by(each, task) for each in map(Construct, names, low or blank, high or blank)]


def prepare_media(store: "StudyStore") -> None:
    from tercet.workflow.sampling import prepare

    with progress_bar("Sampling frames") as progress:
        notes = prepare(store, progress)
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def with_frames_ready(study: Path) -> "Study":
    """Takes the lock only where frames are missing."""
    from tercet.io.store import StudyStore
    from tercet.io.study_file import read_study
    from tercet.workflow.sampling import videos_to_prepare

    records = read_study(study)
    if not videos_to_prepare(study.resolve(), records):
        return records
    with StudyStore(study) as store:
        prepare_media(store)
    return store.study


@click.command()
@_source_options
@click.option("--rate", default=1.0, metavar="HZ", help="Frames a second.")
@click.option("--clips", default=0.0, metavar="S", help="Compare clips this long, not stills.")
@click.option("--items", type=int, metavar="N", help="No video: N items, for imported answers.")
@click.option(
    "--ordered/--unordered",
    default=None,
    help="Whether the items are in time order.  [default: --items are, images are not]",
)
def new(
    study: Path,
    videos: tuple[Path, ...],
    start: float,
    end: float | None,
    constructs: tuple[str, ...],
    low: tuple[str, ...],
    high: tuple[str, ...],
    questions: str,
    rate: float,
    clips: float,
    items: int | None,
    ordered: bool | None,
) -> None:
    """Make a study from videos, folders of images, or bare items."""
    from tercet.study import Settings
    from tercet.workflow.create import abandon, new_study
    from tercet.workflow.sorting.sorts import FREE_SORTS
    from tercet.workflow.summary import answers_to_expect, effort_in_words

    if bool(videos) == (items is not None):
        raise click.UsageError("Give videos or folders of images, or else --items N.")
    if ordered is False and not all(video.is_dir() for video in videos):
        raise click.UsageError("A video's frames are in time order, so --unordered does not apply.")
    if (start or end is not None) and all(video.is_dir() for video in videos):
        raise click.UsageError("--start and --end apply only to videos.")
    default = FREE_SORTS if questions == "discover" else DEFAULT_CONSTRUCT
    wanted = _constructs(constructs or (default,), low, high, questions)
    settings = Settings(rate=rate, clip_s=clips)
    end_s = math.inf if end is None else end
    store = new_study(study, videos, wanted, settings, start, end_s, items, ordered)
    try:
        prepare_media(store)
    except BaseException:
        abandon(store)
        raise
    store.close()
    effort = effort_in_words(answers_to_expect(store.study), construct=wanted[0])
    click.echo(f"Made {study} with {store.study.n_items:,} items. Each construct needs {effort}.")


@click.command()
@_source_options
def add(
    study: Path,
    videos: tuple[Path, ...],
    start: float,
    end: float | None,
    constructs: tuple[str, ...],
    low: tuple[str, ...],
    high: tuple[str, ...],
    questions: str,
) -> None:
    """Add videos or constructs to a study."""
    from functools import reduce

    from tercet.io.store import StudyStore
    from tercet.workflow.create import with_construct, with_videos

    if not videos and not constructs:
        raise click.UsageError("Give a video or a --construct to add.")
    wanted, end_s = _constructs(constructs, low, high, questions), math.inf if end is None else end
    with StudyStore(study) as store:
        store.update(
            lambda old: with_videos(
                reduce(with_construct, wanted, old), study, videos, start, end_s
            )
        )
        prepare_media(store)
    click.echo(f"{study} has {store.study.n_items:,} items now.")


@click.command()
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
def frames(study: Path, folder: Path) -> None:
    """Write the frames as shown, and frames.csv."""
    from tercet.workflow.frames import write_frames

    records = with_frames_ready(study)
    with progress_bar("Writing frames") as progress:
        write_frames(study.resolve(), records, folder, progress)
    click.echo(f"Wrote {records.n_items:,} frames and frames.csv to {folder}.")


@click.command()
@study_argument
@click.argument("places", nargs=-1, required=True, type=PATH, metavar="FILE_OR_FOLDER...")
def relink(study: Path, places: tuple[Path, ...]) -> None:
    """Find moved videos by their content."""
    from tercet.io.store import StudyStore
    from tercet.workflow import media

    with StudyStore(study) as store:
        click.echo(f"Found {', '.join(media.relink(store, places))}.")
        if missing := media.missing_videos(store.path, store.study):
            click.echo(f"Still missing: {', '.join(video.name for video in missing)}.")
        else:
            prepare_media(store)


@click.command()
@study_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
def info(study: Path, as_json: bool) -> None:
    """Say what a study holds."""
    from tercet.io.study_file import read_study
    from tercet.workflow.summary import counted, effort_in_words, summarise, video_remarks

    records = read_study(study)
    facts = summarise(study.resolve(), records)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    totals = (counted(facts[f"n_{noun}s"], noun) for noun in ("item", "answer", "annotator"))
    click.echo(f"{facts['name']}: {', '.join(totals)}")
    for video in facts["videos"]:
        remarks = [counted(video["n_items"], "item"), *video_remarks(video)]
        click.echo(f"Video {video['name']}: {'; '.join(remarks)}")
    for construct, record in zip(facts["constructs"], records.constructs, strict=True):
        answers = counted(construct["n_answers"], "answer")
        remark = _DIRECTIONS[construct["direction"]]
        if construct["questions"] == "discover":
            remark = "sorted freely (see `tercet attributes`)"
        if expected := facts["expected_answers"]:
            answers += (
                f"; a label takes {effort_in_words(expected, records.settings, construct=record)}"
            )
        click.echo(f"Construct {construct['name']}: {answers}; {remark}")
    if excluded := [person["name"] for person in facts["annotators"] if person["excluded"]]:
        click.echo(f"Excluded: {', '.join(excluded)}")


COMMANDS = (new, add, frames, relink, info)
