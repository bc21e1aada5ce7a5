"""Commands for looking a label over."""

import math
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import click
import numpy as np

from tercet.cli.options import (
    PATH,
    codes_option,
    construct_option,
    option_group,
    replace_option,
    study_argument,
)
from tercet.cli.printing import progress_bar
from tercet.errors import InputError
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Study
from tercet.words import counted
from tercet.workflow.label import EMPTY_ABOVE
from tercet.workflow.results import review
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.places import (
    item_near,
    items_between,
    place_in_words,
    stretch,
    stretch_in_words,
    stretches_in_words,
    video_index,
    with_focus,
    without_focus,
)
from tercet.workflow.results.ratable import unratable, with_skipped
from tercet.workflow.results.review import FOCUS_ANSWERS
from tercet.workflow.results.scale import with_example

type Finder = Callable[[Study], range]

_video_option = click.option(
    "--video", metavar="NAME", help="Which video, where the study has several."
)
_start_option = click.option("--start", type=float, metavar="S", help="From this second.")


@option_group(
    "find_stretch",
    _video_option,
    _start_option,
    click.option("--end", type=float, metavar="S", help="To this second."),
)
def _stretch_options(video: str | None, start: float | None, end: float | None) -> Finder | None:
    """A function that finds the stretch's items in a study, or None if no stretch was given."""
    if (video, start, end) == (None, None, None):
        return None
    return lambda study: stretch(study, video_index(study, video), *_ends(start, end))


@click.command()
@study_argument
@click.argument("out", type=PATH)
@construct_option
@_stretch_options
@click.option("--annotator", multiple=True, metavar="NAME", help="Overlay this person's own label.")
@click.option("--against", multiple=True, metavar="NAME", help="Overlay another construct.")
@click.option("--curve", multiple=True, metavar="NAME", help="Overlay a curve kept in the study.")
@codes_option
@replace_option
def plot(
    study: Path,
    out: Path,
    construct: str | None,
    find_stretch: Finder | None,
    annotator: tuple[str, ...],
    against: tuple[str, ...],
    curve: tuple[str, ...],
    codes: bool,
    replace: bool,
) -> None:
    """Draw the label and its band, as .png or .svg."""
    from tercet.gui.plots.figures import check_figure_name, label_figure, save_figure

    check_figure_name(out, replace)
    records = read_whole(study)
    items = find_stretch(records) if find_stretch else None
    overlays = [
        *(review.Overlay("curve", name) for name in curve),
        *(review.Overlay("construct", name) for name in against),
        *(review.Overlay("annotator", name) for name in annotator),
    ]
    with progress_bar("Fitting") as progress:
        label = fit_label(records, records.construct_index(construct), progress=progress)
    if np.isnan(review.over_time(label).values).all():
        raise InputError("There is no label to plot yet: the construct has no answers.")
    with progress_bar("Comparing") as progress:
        comparisons = review.compare(records, label, overlays, progress)
    if codes:
        comparisons = review.coded(records, comparisons)
    save_figure(label_figure(records, label, review.by_title(comparisons), items), out, replace)
    for each in comparisons:
        click.echo(f"{each.title}: {each.words}")
    click.echo(f"Wrote {out}.")


@click.command()
@study_argument
@construct_option
@_stretch_options
@click.option(
    "--answers",
    default=FOCUS_ANSWERS,
    type=click.IntRange(1, 1_000_000),
    help="For this many answers.",
)
@click.option("--clear", is_flag=True, help="Ask about everything again.")
def focus(
    study: Path, construct: str | None, find_stretch: Finder | None, answers: int, clear: bool
) -> None:
    """Ask more about a stretch of a video."""
    if clear == bool(find_stretch):
        raise click.UsageError("Give either a stretch (--video, --start, --end) or --clear.")
    with StudyStore(study) as store:
        index = store.study.construct_index(construct)
        if not find_stretch:
            store.update(lambda old: without_focus(old, index))
            click.echo("Questions are about all frames again.")
            return
        items = find_stretch(store.study)
        store.update(lambda old: with_focus(old, index, items, answers))
    click.echo(
        f"For {counted(answers, 'answer')}, questions are about {counted(len(items), 'frame')}."
    )


def _ends(start: float | None, end: float | None) -> tuple[float, float]:
    return start or 0.0, math.inf if end is None else end


@click.command()
@study_argument
@_video_option
@_start_option
@click.option("--end", type=float, metavar="S", help="Until just before this second.")
@click.option("--restore", is_flag=True, help="Rate them again, whatever annotators have said.")
def skip(
    study: Path, video: str | None, start: float | None, end: float | None, restore: bool
) -> None:
    """Never ask about a stretch, and give it no value. With no stretch, list what has none."""
    if (start, end) == (None, None) and not restore:
        records = read_whole(study)
        for index, construct in enumerate(records.constructs):
            empty = unratable(records, index, evidence_of(records, index).segment_of) > EMPTY_ABOVE
            empty &= video is None or records.items["video"] == video_index(records, video)
            click.echo(f"{construct.name}: {stretches_in_words(records, empty, 1000) or 'none'}")
        return
    with StudyStore(study) as store:
        items = items_between(store.study, video_index(store.study, video), *_ends(start, end))
        records = store.update(lambda old: with_skipped(old, items, not restore))
    done = "Restored" if restore else "Skipped"
    click.echo(f"{done} {counted(len(items), 'item')}: {stretch_in_words(records, items)}.")


@click.command()
@study_argument
@construct_option
@_video_option
@click.option("--at", type=float, metavar="S", help="The item at this second, or with this number.")
@click.option("--value", type=float, help="Its value on your scale.")
@click.option("--clear", is_flag=True, help="Take this example away, or with no item all of them.")
def example(
    study: Path,
    construct: str | None,
    video: str | None,
    at: float | None,
    value: float | None,
    clear: bool,
) -> None:
    """Give an item a value, which sets the scale of exports. Lists the examples."""
    named = (video, at) != (None, None)
    if (clear and value is not None) or (not clear and named != (value is not None)):
        raise click.UsageError("Give --at with either --value or --clear.")
    with StudyStore(study) as store:
        records = store.study
        index = records.construct_index(construct)
        items = records.examples_of(index)["item"].tolist() if clear else []
        if named:
            items = [item_near(records, video_index(records, video), at)]
        records = store.update(
            lambda old: reduce(lambda new, item: with_example(new, index, item, value), items, old)
        )
    for item, given in records.examples_of(index)[["item", "value"]].tolist():
        click.echo(f"{given:g}: {place_in_words(records, item)}")
