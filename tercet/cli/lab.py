"""Commands for running a study: settings, quality, direction, packs and the report."""

from pathlib import Path
from typing import Any

import click

from tercet.cli.options import PATH, codes_option, construct_option, progress_bar, study_argument
from tercet.errors import InputError


@click.command("set")
@study_argument
@click.argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
def set_settings(study: Path, changes: tuple[str, ...]) -> None:
    """Change settings, or list them."""
    from tercet.cli.studies import prepare_media
    from tercet.io.store import StudyStore
    from tercet.io.study_file import read_study
    from tercet.workflow.settings import OPTIONS, parsed_setting, with_settings

    wanted = dict(map(parsed_setting, changes))
    if wanted:
        with StudyStore(study) as store:
            store.update(lambda old: with_settings(old, **wanted))
            if "clip_s" in wanted:
                prepare_media(store)
    settings = read_study(study).settings
    for option in OPTIONS:
        if option.name in wanted or not wanted:
            click.echo(f"{f'{option.name}={getattr(settings, option.name)}':32} {option.help}")


@click.command()
@study_argument
@construct_option
@click.option("--name", help="A new name for it.")
@click.option("--low", help="What low means.")
@click.option("--high", help="What high means.")
@click.option("--instructions", help="Shown to annotators after the study's own.")
def reword(study: Path, construct: str | None, **words: str | None) -> None:
    """Change what a construct is called, and how it is explained."""
    from tercet.io.store import StudyStore
    from tercet.workflow.create import with_wording

    given = {field: text for field, text in words.items() if text is not None}
    if not given:
        raise click.UsageError("Give --name, --low, --high or --instructions.")
    with StudyStore(study) as store:
        store.update(lambda old: with_wording(old, old.construct_index(construct), **given))


@click.command()
@study_argument
@click.argument("video")
def remove(study: Path, video: str) -> None:
    """Take out a video that has no answers yet, by its name in the study."""
    from tercet.io.store import StudyStore
    from tercet.study import index_of
    from tercet.workflow.lab.renumbering import without_video

    with StudyStore(study) as store:
        store.update(lambda old: without_video(old, index_of(old.videos, video, "video")))


@click.command()
@study_argument
@construct_option
@codes_option
def annotators(study: Path, construct: str | None, codes: bool) -> None:
    """Show each annotator's quality, and how far people agree."""
    from tercet.io.study_file import read_study
    from tercet.workflow.codes import with_codes
    from tercet.workflow.lab.agreement import shared_agreement
    from tercet.workflow.lab.quality_table import (
        HEADINGS,
        agreement_in_words,
        person_row,
        split_half_in_words,
    )
    from tercet.workflow.lab.report import examine, examine_all

    records = with_codes(read_study(study)) if codes else read_study(study)
    with progress_bar("Fitting") as progress:
        if construct:
            findings = [examine(records, records.construct_index(construct), progress)]
        else:
            findings = examine_all(records, progress)
    for found in findings:
        pass_mark = records.settings.sentinel_pass
        rows: list[Any] = [HEADINGS, *(person_row(person, pass_mark) for person in found.people)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo(f"{records.constructs[found.label.construct].name}:")
        for row in rows:
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
        if found.attributes:
            continue
        click.echo(agreement_in_words(shared_agreement(records, found.label.construct)))
        click.echo(f"{split_half_in_words(found.halves)}\n")


@click.command()
@study_argument
@click.argument("names", nargs=-1, required=True, metavar="ANNOTATOR...")
@click.option("--undo", is_flag=True, help="Include them again.")
def exclude(study: Path, names: tuple[str, ...], undo: bool) -> None:
    """Leave people's answers out of the labels. The answers are kept."""
    from tercet.io.store import StudyStore
    from tercet.study import Study, index_of

    def change(records: Study) -> Study:
        for name in names:
            person = index_of(records.annotators, name, "annotator")
            records = records.with_annotator_changed(person, excluded=not undo)
        return records

    with StudyStore(study) as store:
        store.update(change)
    click.echo(f"{'Included' if undo else 'Excluded'} {', '.join(names)}.")


@click.command()
@study_argument
@click.argument("items", nargs=3, type=int, required=False, metavar="[REFERENCE NEARER FARTHER]")
@construct_option
@click.option("--clear", is_flag=True, help="Remove all your sentinels first.")
def sentinel(
    study: Path, items: tuple[int, int, int] | None, construct: str | None, clear: bool
) -> None:
    """Add a question whose right answer you know, and list them. Items count from 0."""
    from tercet.io.store import StudyStore
    from tercet.study import Study, triplet_rows
    from tercet.workflow.questions.sentinels import lead_sentinels, with_sentinel, without_sentinels

    with StudyStore(study) as store:
        index = store.study.construct_index(construct)

        def change(records: Study) -> Study:
            records = without_sentinels(records, index) if clear else records
            return with_sentinel(records, index, items) if items else records

        store.update(change)
    click.echo("reference,nearer,farther")
    for row in triplet_rows(lead_sentinels(store.study, index)):
        click.echo(",".join(map(str, row)))


@click.command()
@study_argument
@construct_option
@click.option("--flip/--keep", default=None, help="The label is upside down, or it is right.")
def direction(study: Path, construct: str | None, flip: bool | None) -> None:
    """Say where the label is highest and lowest, or set which end is high."""
    from tercet.io.store import StudyStore
    from tercet.io.study_file import read_study
    from tercet.workflow.direction import extremes, with_direction
    from tercet.workflow.labels import fit_label

    records = read_study(study)
    index = records.construct_index(construct)
    with progress_bar("Fitting") as progress:
        label = fit_label(records, index, progress=progress)
    values = -label.values if flip else label.values
    if not len(extremes(values, 1)[0]):
        raise InputError("There is no label yet, so it has no direction.")
    if flip is not None:
        with StudyStore(study) as store:
            store.update(lambda old: with_direction(old, index, values))
    for end, (item,) in zip(("Lowest", "Highest"), extremes(values, 1), strict=True):
        video, time_s = records.items[item][["video", "time_s"]]
        click.echo(f"{end}: item {item}, at {time_s:g} s of {records.videos[video].name}")
    if flip is None and not label.direction_known:
        click.echo("The direction is unknown. Add --keep if this is right, or --flip if not.")


@click.command()
@study_argument
@click.argument("annotator")
@click.option("--out", type=PATH, metavar="DIR", help="A new folder. Default: beside the study.")
def pack(study: Path, annotator: str, out: Path | None) -> None:
    """Make a self-contained copy for one annotator."""
    from tercet.io.store import StudyStore
    from tercet.workflow.lab.packs import make_pack, pack_folder

    with StudyStore(study) as store, progress_bar("Packing") as progress:
        file = make_pack(store, annotator, out or pack_folder(study, annotator), progress)
    click.echo(f"Copy the folder {file.parent} to the other computer, and open {file.name} there.")


@click.command()
@study_argument
@click.argument("others", nargs=-1, required=True, type=PATH, metavar="OTHER...")
def merge(study: Path, others: tuple[Path, ...]) -> None:
    """Add the answers of packs or copies of the study."""
    from tercet.io.store import StudyStore
    from tercet.workflow.lab import merging

    with StudyStore(study) as store, progress_bar("Merging") as progress:
        lines = merging.merge(store, others, progress)
    click.echo("\n".join(lines))


@click.command()
@study_argument
def restore(study: Path) -> None:
    """Replace a damaged study by its newest backup."""
    from tercet.workflow.restoring import describe_backup, restore_newest

    backup, kept = restore_newest(study)
    click.echo(f"Restored the backup {describe_backup(backup)}. The damaged file is now {kept}.")


@click.command()
@study_argument
@click.argument("out", type=PATH)
@codes_option
def report(study: Path, out: Path, codes: bool) -> None:
    """Write an HTML report: plots, annotators, reliability and methods."""
    from tercet.gui.plots.report_plots import report_plots
    from tercet.io.study_file import read_study
    from tercet.workflow.codes import with_codes
    from tercet.workflow.lab.report import check_report_name, examine_all, write_report

    check_report_name(out)
    records = with_codes(read_study(study)) if codes else read_study(study)
    with progress_bar("Fitting") as progress:
        findings = examine_all(records, progress)
    write_report(out, records, findings, [report_plots(records, found) for found in findings])
    click.echo(f"Wrote {out}.")


COMMANDS = (
    set_settings,
    reword,
    remove,
    annotators,
    exclude,
    sentinel,
    direction,
    pack,
    merge,
    restore,
    report,
)
