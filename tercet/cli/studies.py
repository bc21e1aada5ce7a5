"""Commands that make a study, add to it and describe it."""

import json
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import click

from tercet.cli.options import PATH, replace_option, stacked, study_argument
from tercet.cli.part_options import Parts, only_given, part_options
from tercet.cli.printing import echo_notes, json_option, progress_bar
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Construct, Study
from tercet.words import counted
from tercet.workflow.exchange.frames import write_frames
from tercet.workflow.kinds.table import FREE_SORTS, TASKS, asked_by
from tercet.workflow.lab.rounds import round_rows
from tercet.workflow.results.effort import effort_for
from tercet.workflow.results.summary import summarise, video_remarks
from tercet.workflow.setup.adding import with_videos
from tercet.workflow.setup.create import SetUp, new_study, with_construct
from tercet.workflow.setup.pilot import carried_in_words, constructs_of, parts_of, read_pilot
from tercet.workflow.sources.preparing import prepare, videos_to_prepare
from tercet.workflow.sources.table import missing_videos
from tercet.workflow.sources.video import relink as find_videos

type Names = tuple[str, ...]
DEFAULT_CONSTRUCT = "intensity"
_DIRECTIONS = {
    "set": "direction set by you",
    "answers": "direction known from answers",
    "unknown": "direction unknown: the label may be upside down (see `tercet direction`)",
}


# Both `new` and `add` take these.
_source_options = stacked(
    study_argument,
    part_options,
    click.option(
        "--construct",
        "constructs",
        multiple=True,
        metavar="NAME",
        help="What to label, such as arousal. Repeat it for several.",
    ),
    click.option("--low", multiple=True, help="What low means, once for each construct."),
    click.option("--high", multiple=True, help="What high means, once for each construct."),
    click.option(
        "--questions",
        type=click.Choice(list(TASKS)),
        help='What to ask. With "discover", people sort by what they see.  [default: triplets]',
    ),
)


def _constructs(
    constructs: Names, low: Names, high: Names, questions: str | None
) -> list[Construct]:
    if any(ends and len(ends) != len(constructs) for ends in (low, high)):
        raise click.UsageError("Give --low and --high once for each --construct.")
    blank = ("",) * len(constructs)
    named = map(Construct, constructs, low or blank, high or blank, strict=True)
    return [asked_by(construct, questions) if questions else construct for construct in named]


@click.command()
@_source_options
@click.option("--rate", type=float, metavar="HZ", help="Frames a second.  [default: 1]")
@click.option("--clips", type=float, metavar="S", help="Compare clips this long, not stills.")
@click.option("--annotators", type=int, metavar="N", help="How many people the plan expects.")
@click.option("--items", type=int, metavar="N", help="No video: N items, for imported answers.")
@click.option(
    "--ordered/--unordered",
    default=None,
    help="Whether the items are in time order.  [default: --items are, images are not]",
)
@click.option(
    "--like",
    type=PATH,
    metavar="STUDY",
    help="Take this study's settings, wording and constructs, its answers about moments that "
    "both have, and with no SOURCE its videos.",
)
@click.option("--no-answers", is_flag=True, help="With --like: start with none.")
def new(
    study: Path,
    parts: Parts,
    items: int | None,
    ordered: bool | None,
    like: Path | None,
    no_answers: bool,
    **asked: Any,
) -> None:
    """Make a study from videos, sound files, folders of those or of images, or bare items."""
    pilot, sources = read_pilot(like) if like else Study(), parts(())
    if like and not sources and items is None:
        sources = parts(parts_of(like.resolve(), pilot))
    if bool(sources) == (items is not None):
        raise click.UsageError("Give videos or folders of images, or else --items N.")
    if ordered is False and not all(part.file.is_dir() for part in sources):
        raise click.UsageError("A video's frames are in time order, so --unordered does not apply.")
    sources = [replace(part, **only_given(ordered=ordered)) for part in sources]
    given = only_given(
        rate=asked.pop("rate"), clip_s=asked.pop("clips"), annotators=asked.pop("annotators")
    )
    settings = replace(pilot.settings, **given)
    task = asked["questions"]
    name = FREE_SORTS if task and not TASKS[task].named else DEFAULT_CONSTRUCT
    names = asked.pop("constructs") or (() if like else (name,))
    wanted = [asked_by(each, task) if task else each for each in constructs_of(pilot)]
    wanted += _constructs(names, **asked)
    carry = bool(like) and not no_answers
    notes: list[str] = []
    with progress_bar("Sampling frames") as progress:
        steps = SetUp(pilot, carry, sample=True, progress=progress, on_notes=notes.extend)
        store = new_study(study, sources, wanted, settings, items, ordered is not False, steps)
    store.close()
    echo_notes(notes)
    if carry:
        click.echo(carried_in_words(store.study, pilot))
    effort = effort_for(store.study, wanted[0])
    click.echo(f"Made {study} with {store.study.n_items:,} items. Each construct needs {effort}.")


@click.command()
@_source_options
def add(study: Path, parts: Parts, **asked: Any) -> None:
    """Add videos or constructs to a study."""
    sources, wanted = parts(()), _constructs(**asked)
    if not sources and not wanted:
        raise click.UsageError("Give a video or a --construct to add.")
    with StudyStore(study) as store:
        store.update(lambda old: with_videos(reduce(with_construct, wanted, old), study, sources))
        prepare_media(store)
    click.echo(f"{study} has {store.study.n_items:,} items now.")


@click.command()
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
@replace_option
def frames(study: Path, folder: Path, replace: bool) -> None:
    """Write the frames as shown, and frames.csv."""
    records = read_whole(study)
    if videos_to_prepare(study.resolve(), records):  # only then is the study's lock needed
        with StudyStore(study) as store:
            prepare_media(store)
        records = store.study
    with progress_bar("Writing frames") as progress:
        write_frames(study.resolve(), records, folder, progress, replace)
    click.echo(f"Wrote {records.n_items:,} frames and frames.csv to {folder}.")


@click.command()
@study_argument
@click.argument("places", nargs=-1, required=True, type=PATH, metavar="FILE_OR_FOLDER...")
def relink(study: Path, places: tuple[Path, ...]) -> None:
    """Find moved videos by their content."""
    with StudyStore(study) as store:
        click.echo(f"Found {', '.join(find_videos(store, places))}.")
        if missing := missing_videos(store.path, store.study):
            click.echo(f"Still missing: {', '.join(video.name for video in missing)}.")
        else:
            prepare_media(store)


@click.command()
@study_argument
@json_option
def info(study: Path, as_json: bool) -> None:
    """Say what a study holds."""
    records = read_whole(study)
    facts = summarise(study.resolve(), records)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    totals = (counted(facts[f"n_{noun}s"], noun) for noun in ("item", "answer", "annotator"))
    click.echo(f"{facts['name']}: {', '.join(totals)}")
    for video in facts["videos"]:
        remarks = [counted(video["n_items"], "item"), *video_remarks(video)]
        click.echo(f"Video {video['name']}: {'; '.join(remarks)}")
    excluded = [person["name"] for person in facts["annotators"] if person["excluded"]]
    for construct, record in zip(facts["constructs"], records.constructs, strict=True):
        answers = counted(construct["n_answers"], "answer")
        remark = _DIRECTIONS[construct["direction"]]
        if not record.named:
            remark = "sorted freely (see `tercet attributes`)"
        if facts["expected_answers"]:
            answers += f"; a label takes {effort_for(records, record)}"
        if only_here := [name for name in construct["excluded"] if name not in excluded]:
            remark += f"; without {', '.join(only_here)}"
        click.echo(f"Construct {construct['name']}: {answers}; {remark}")
    for imported in facts["imports"]:
        click.echo(f"Imported {imported['file']}: {counted(imported['n_answers'], 'answer')}")
    for name, made, who, back in round_rows(records):
        click.echo(f"Pack {name}, of {made}, for {who}: {back[0].lower()}{back[1:]}")
    if excluded:
        click.echo(f"Excluded: {', '.join(excluded)}")


def prepare_media(store: StudyStore) -> None:
    with progress_bar("Sampling frames") as progress:
        notes = prepare(store, progress)
    echo_notes(notes)
