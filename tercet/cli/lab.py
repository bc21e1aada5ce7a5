"""Commands for running a study: settings, quality, direction, packs and the report."""

from pathlib import Path

import click

from tercet.cli.options import (
    PATH,
    codes_option,
    construct_option,
    replace_option,
    study_argument,
    yes_option,
)
from tercet.cli.printing import echo_table, go_ahead, progress_bar
from tercet.cli.studies import prepare_media
from tercet.errors import InputError
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Study, index_of
from tercet.workflow.exchange import merging
from tercet.workflow.kinds.asked import Known
from tercet.workflow.kinds.sentinels import (
    row_kind,
    suggested_rows,
    with_sentinel,
    with_sentinel_row,
    without_sentinels,
)
from tercet.workflow.kinds.sets import as_bins, each_set
from tercet.workflow.kinds.sort import SORT
from tercet.workflow.lab.agreement import TABLE_TITLE, table_rows
from tercet.workflow.lab.findings import examine, examine_all
from tercet.workflow.lab.packs import make_pack, pack_folder
from tercet.workflow.lab.paying import write_pay_lists
from tercet.workflow.lab.quality_table import HEADINGS, person_row
from tercet.workflow.lab.report import check_report_name, write_report
from tercet.workflow.lab.rounds import visits_by_person
from tercet.workflow.label import extremes
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.labels import fit_label
from tercet.workflow.setup.create import with_wording
from tercet.workflow.setup.people import with_codes
from tercet.workflow.setup.settings import OPTIONS, parsed_setting, with_settings
from tercet.workflow.sitting.phrases import (
    ENGLISH,
    own_words,
    read_phrases,
    with_phrases,
    write_phrases,
)


@click.command("set")
@study_argument
@click.argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
def set_settings(study: Path, changes: tuple[str, ...]) -> None:
    """Change settings, or list them."""
    wanted = dict(map(parsed_setting, changes))
    if wanted:
        with StudyStore(study) as store:
            store.update(lambda old: with_settings(old, **wanted))
            if wanted.keys() & {"clip_s", "channels"}:
                prepare_media(store)
    settings = read_whole(study).settings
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
    given = {field: text for field, text in words.items() if text is not None}
    if not given:
        raise click.UsageError("Give --name, --low, --high or --instructions.")
    with StudyStore(study) as store:
        store.update(lambda old: with_wording(old, old.construct_index(construct), **given))


@click.command()
@study_argument
@construct_option
@codes_option
@click.option(
    "--pay",
    type=PATH,
    metavar="CSV",
    help="Write who did how much of a browser pack, and lists for Prolific.",
)
@click.option(
    "--wage", default=0.0, help="With --pay: an hour's pay, for those who did not finish."
)
@replace_option
def annotators(
    study: Path, construct: str | None, codes: bool, pay: Path | None, wage: float, replace: bool
) -> None:
    """Show each annotator's quality, and how far people agree."""
    records = with_codes(read_whole(study)) if codes else read_whole(study)
    if pay:
        with progress_bar("Checking everyone's answers") as progress:
            files = write_pay_lists(pay, records, wage, replace, progress)
        click.echo("\n".join(f"Wrote {file}." for file in files))
        return
    with progress_bar("Fitting") as progress:
        if construct:
            findings = [examine(records, records.construct_index(construct), progress)]
        else:
            findings = examine_all(records, progress)
    visits = visits_by_person(records)
    for found in findings:
        pass_mark = records.settings.sentinel_pass
        click.echo(f"{records.constructs[found.label.construct].name}:")
        people = (
            person_row(each, pass_mark, visits.get(each.annotator, ())) for each in found.people
        )
        echo_table(HEADINGS, people, words=True)
        click.echo("\n".join(["", *found.lines(records), ""]))
        if rows := table_rows(found.between):
            click.echo(f"{TABLE_TITLE}:")
            echo_table(rows[0], rows[1:], words=True)


@click.command()
@study_argument
@click.argument("items", nargs=-1, type=int, metavar="[ITEM]...")
@construct_option
@click.option("--clear", is_flag=True, help="Remove all your sentinels first.")
@click.option(
    "--suggest", type=click.IntRange(1, 100), metavar="N", help="List N obvious candidates."
)
def sentinel(
    study: Path, items: tuple[int, ...], construct: str | None, clear: bool, suggest: int | None
) -> None:
    """Add a question whose right answer you know, and list them. Items count from 0.

    For triplets, give the reference, the nearer and the farther. For pairs and rankings, give the
    items from most to least.
    """
    with StudyStore(study) as store:
        index = store.study.construct_index(construct)

        def change(records: Study) -> Study:
            records = without_sentinels(records, index) if clear else records
            return with_sentinel_row(records, index, items) if items else records

        records = store.update(change)
    kind = row_kind(records.constructs[index])
    click.echo(kind.row_layout)
    if suggest:
        with progress_bar("Fitting") as progress:
            rows = suggested_rows(records, fit_label(records, index, progress=progress), suggest)
    else:
        rows = [known.items for known in kind.as_known(records, kind.gold_answers(records, index))]
    for row in rows:
        click.echo(",".join(map(str, row)))


@click.command("sentinel-sort")
@study_argument
@click.argument("bins", nargs=-1, metavar="[BIN]...")
@construct_option
def sentinel_sort(study: Path, bins: tuple[str, ...], construct: str | None) -> None:
    """Add a sort whose right answer you know, and list them. A bin is items, such as 0,5,9."""
    placed = [(click.INT(item), at) for at, pile in enumerate(bins) for item in pile.split(",")]
    with StudyStore(study) as store:
        index = store.study.construct_index(construct)
        if placed:
            known = Known(*zip(*placed, strict=True))
            store.update(lambda old: with_sentinel(old, index, SORT, known))
    for members in each_set(store.study, SORT.gold_answers(store.study, index)):
        click.echo(" ".join(",".join(map(str, pile)) for pile in as_bins(members)))


@click.command()
@study_argument
@click.option("--save", type=PATH, metavar="CSV", help="Write every text, with a column for yours.")
@click.option("--load", type=PATH, metavar="FILE", help="Use the texts of such a table.")
@click.option("--clear", is_flag=True, help="Go back to Tercet's English first.")
@replace_option
def wording(study: Path, save: Path | None, load: Path | None, clear: bool, replace: bool) -> None:
    """Change the texts that annotators read, or put them into another language."""
    if load or clear:
        words = dict.fromkeys(ENGLISH if clear else (), "") | (read_phrases(load) if load else {})
        with StudyStore(study) as store:
            store.update(lambda old: with_phrases(old, words))
    words = own_words(read_whole(study))
    if save:
        write_phrases(save, words, replace)
    click.echo(f"{sum(map(bool, words.values()))} of {len(words)} texts are in your own words.")


@click.command()
@study_argument
@construct_option
@click.option("--flip/--keep", default=None, help="The label is upside down, or it is right.")
def direction(study: Path, construct: str | None, flip: bool | None) -> None:
    """Say where the label is highest and lowest, or set which end is high."""
    records = read_whole(study)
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
@click.option("--video", multiple=True, metavar="NAME", help="Only this video. Repeat for more.")
def pack(study: Path, annotator: str, out: Path | None, video: tuple[str, ...]) -> None:
    """Make a self-contained copy for one annotator."""
    with StudyStore(study) as store, progress_bar("Packing") as progress:
        videos = {index_of(store.study.videos, name, "video") for name in video}
        file = make_pack(store, annotator, out or pack_folder(study, annotator), progress, videos)
    click.echo(f"Copy the folder {file.parent} to the other computer, and open {file.name} there.")


@click.command()
@study_argument
@click.argument("others", nargs=-1, required=True, type=PATH, metavar="OTHER...")
@yes_option
def merge(study: Path, others: tuple[Path, ...], yes: bool) -> None:
    """Add the answers of packs, copies of the study, and files from browsers."""
    with StudyStore(study) as store:
        agreed: set[Path] = set()
        while True:
            try:
                with progress_bar("Merging") as progress:
                    lines = merging.merge(store, others, progress, agreed)
                break
            except merging.WouldLoseError as error:
                go_ahead(str(error), yes)
                agreed.add(error.file)
    click.echo("\n".join(lines))


@click.command()
@study_argument
@click.argument("out", type=PATH)
@codes_option
@replace_option
def report(study: Path, out: Path, codes: bool, replace: bool) -> None:
    """Write an HTML report: plots, annotators, reliability and methods."""
    from tercet.gui.plots.figures import report_plots

    check_report_name(out, replace)
    records = with_codes(read_whole(study)) if codes else read_whole(study)
    with progress_bar("Fitting") as progress:
        findings = examine_all(records, progress)
    write_report(
        out, records, findings, [report_plots(records, found) for found in findings], replace
    )
    click.echo(f"Wrote {out}.")
