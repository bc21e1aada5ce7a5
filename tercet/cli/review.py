"""Commands for looking a label over."""

import math
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from tercet.cli.options import (
    PATH,
    codes_option,
    construct_option,
    progress_bar,
    replace_option,
    study_argument,
)
from tercet.errors import InputError
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.words import counted
from tercet.workflow.results import review
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.places import stretch, video_index, with_focus, without_focus
from tercet.workflow.results.review import FOCUS_ANSWERS


def _stretch_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--end", type=float, metavar="S", help="To this second."),
        click.option("--start", type=float, metavar="S", help="From this second."),
        click.option("--video", metavar="NAME", help="Which video, where the study has several."),
        construct_option,
    ):
        command = option(command)
    return command


@click.command()
@study_argument
@click.argument("out", type=PATH)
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
    video: str | None,
    start: float | None,
    end: float | None,
    annotator: tuple[str, ...],
    against: tuple[str, ...],
    curve: tuple[str, ...],
    codes: bool,
    replace: bool,
) -> None:
    """Draw the label and its band, as .png or .svg."""
    from tercet.gui.plots.figures import check_figure_name, label_figure, save_figure

    check_figure_name(out, replace)
    records, items = read_study(study), None
    if (video, start, end) != (None, None, None):
        items = stretch(records, video_index(records, video), *_ends(start, end))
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
        click.echo(f"{each.title}: {each.agreement.words}")
    click.echo(f"Wrote {out}.")


@click.command()
@study_argument
@_stretch_options
@click.option(
    "--answers",
    default=FOCUS_ANSWERS,
    type=click.IntRange(1, 1_000_000),
    help="For this many answers.",
)
@click.option("--clear", is_flag=True, help="Ask about everything again.")
def focus(
    study: Path,
    construct: str | None,
    video: str | None,
    start: float | None,
    end: float | None,
    answers: int,
    clear: bool,
) -> None:
    """Ask more about a stretch of a video."""
    if clear == ((video, start, end) != (None, None, None)):
        raise click.UsageError("Give either a stretch (--video, --start, --end) or --clear.")
    with StudyStore(study) as store:
        records = store.study
        index = records.construct_index(construct)
        if clear:
            store.update(lambda old: without_focus(old, index))
            click.echo("Questions are about all frames again.")
            return
        items = stretch(records, video_index(records, video), *_ends(start, end))
        store.update(lambda old: with_focus(old, index, items, answers))
    click.echo(
        f"For {counted(answers, 'answer')}, questions are about {counted(len(items), 'frame')}."
    )


def _ends(start: float | None, end: float | None) -> tuple[float, float]:
    return start or 0.0, math.inf if end is None else end
