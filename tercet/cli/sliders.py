"""Commands for curves from elsewhere: slider ratings, and truth files."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from tercet.cli.method_options import hint_options
from tercet.cli.options import PATH, construct_option, replace_option, study_argument
from tercet.cli.printing import echo_notes, echo_table, progress_bar
from tercet.engine.sliders.fusion import FusionSettings
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Study
from tercet.workflow.evaluation import sliders
from tercet.workflow.evaluation.sliders import FusedRatings
from tercet.workflow.label import Label
from tercet.workflow.results.curves import (
    agreement,
    curves_of,
    read_curve,
    with_curves,
    without_curve,
)
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.trace_files import Hints


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("--out", type=PATH, metavar="CSV", help="Write the fused curves, at 10 Hz.")
@click.option("--study", type=PATH, help="Keep them in this study, for its Review page.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(["mean", "evaldep", "em"], case_sensitive=False),
    multiple=True,
    default=("mean", "evaldep", "em"),
    help="Repeat for more.",
)
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="FILE|label|brightness|motion",
    help="What to measure each rater's lag against. The three words need --study.  "
    "[default: the other raters]",
)
@click.option("--window", default=16, help="EM's filter length, in tenths of a second.")
@click.option("--max-lag", "max_lag_s", default=6.0, metavar="S", help="The longest lag to try.")
@click.option(
    "--reaction",
    "reaction_s",
    default=0.3,
    metavar="S",
    help="With no feature, the lag assumed of the quickest rater.",
)
@click.option("--standardise", is_flag=True, help="Give each rater mean 0 and SD 1 first.")
@construct_option
@hint_options
@replace_option
def fuse(
    files: tuple[Path, ...],
    out: Path | None,
    study: Path | None,
    features: tuple[str, ...],
    construct: str | None,
    hints: Hints,
    replace: bool,
    **chosen: Any,
) -> None:
    """Fuse slider ratings: plain, RECOLA, CARMA or PAGAN files."""
    settings = FusionSettings(**chosen)
    if out is None and study is None:
        raise click.UsageError("Say where the result goes: --out FILE.csv, --study STUDY, or both.")
    if out is not None:
        if out.resolve() in {file.resolve() for file in (*files, *map(Path, features))}:
            raise click.UsageError(f"{out} is one of the files to read. Use another name.")
        sliders.FUSED_TABLE.check(out, replace)
    if study is None:
        for name in features:
            if name in sliders.STUDY_FEATURES:
                raise click.UsageError(f'The feature "{name}" needs a --study.')
        hints = dataclasses.replace(hints, column=hints.column or construct)
        with progress_bar("Fusing") as progress:
            fused = sliders.fuse_files(files, list(map(Path, features)), settings, hints, progress)
        _echo_raters(fused)
    else:
        with StudyStore(study) as store, progress_bar("Fusing") as progress:
            index = store.study.construct_index(construct)
            label = _label(store.study, index) if "label" in features else None
            values = label.values if label else None
            fused = sliders.fuse_for_study(
                store.path, store.study, index, files, features, settings, values, hints, progress
            )
            store.update(lambda old: with_curves(old, fused.curves(old, index)))
        _echo_raters(fused)
        _echo_curves(store.study, index)
    if out is not None:
        fused.write_csv(out, replace)
        click.echo(f"Wrote {out}.")


@click.command()
@study_argument
@click.option("--add", type=PATH, metavar="FILE", help="Keep a truth, or any values over time.")
@click.option("--remove", metavar="NAME", help="Remove a curve.")
@construct_option
@hint_options
def curves(
    study: Path, add: Path | None, remove: str | None, construct: str | None, hints: Hints
) -> None:
    """List, add or remove the curves shown beside the label."""
    records = read_whole(study)
    index = records.construct_index(construct)
    if add is not None or remove is not None:
        with StudyStore(study) as store:
            records = store.study if remove is None else without_curve(store.study, index, remove)
            if add is not None:
                curve, notes = read_curve(records, index, add, hints)
                records = with_curves(records, [curve])
                echo_notes(notes)
            store.update(lambda _: records)
    _echo_curves(records, index)


def _label(study: Study, construct: int) -> Label | None:
    return fit_label(study, construct) if len(study.evidence(construct)) else None


def _echo_raters(fused: FusedRatings) -> None:
    for ratings in fused.videos:
        whose = f"raters of {ratings.video}" if ratings.video else "rater"
        echo_table((whose, "lag", "unexplained"), ratings.table)
    echo_notes(fused.notes)


def _echo_curves(study: Study, construct: int) -> None:
    kept = curves_of(study, construct)
    if not kept:
        click.echo("The study has no curves. Add one with --add, or with `tercet fuse --study`.")
        return
    label = _label(study, construct)
    if label and not label.direction_known:
        echo_notes(["The label's direction is unknown, and so are these signs."])
    rows = [
        (
            curve.name,
            agreement(study, curve.values, label.values).words if label else "no label yet",
        )
        for curve in kept
    ]
    echo_table(("curve", "against the label"), rows)
