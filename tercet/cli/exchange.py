"""Commands that bring answers in and send labels, answers and browser packs out."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from tercet.cli.method_options import method_options
from tercet.cli.options import PATH, codes_option, construct_option, replace_option, study_argument
from tercet.cli.printing import echo_notes, progress_bar
from tercet.io.formats.roles import ROLES, parsed_roles
from tercet.io.formats.writers import WRITERS
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Study
from tercet.words import counted
from tercet.workflow.browser.writing import RoundDesign, RoundDraft
from tercet.workflow.exchange.export_options import RATE_WORDS, ExportOptions
from tercet.workflow.exchange.exporting import export
from tercet.workflow.exchange.importing import (
    REPEATS,
    ImportOptions,
    import_answers,
    read_any,
    with_files,
)
from tercet.workflow.exchange.numbering import Numbering
from tercet.workflow.results.scale import SCALES
from tercet.workflow.setup.removal import import_removal, latest_import


@click.command("import")
@study_argument
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@construct_option
@click.option(
    "--columns",
    multiple=True,
    metavar="ROLE=COLUMN,...",
    help=f"What each column is: {', '.join(ROLES)}; and first=VALUE for a coded choice. "
    "Repeat it where a row holds several answers.",
)
@click.option("--count-from", type=click.IntRange(0, 1), help="The first item's number.")
@click.option("--video", metavar="NAME", help="The video that the items are from.")
@click.option("--frames", type=PATH, metavar="FILE", help="A frames.csv that lists the pictures.")
@click.option("--by-name", is_flag=True, help="Take even numbers as the items' names.")
@click.option("--times", is_flag=True, help="The items are seconds in the video.")
@click.option("--annotator", metavar="NAME", help="Who gave the answers that name nobody.")
@click.option(
    "--repeats",
    type=click.Choice(REPEATS),
    default="auto",
    help="For rows with no id or time that equal answers in the study.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be read, and change nothing.")
@click.option("--undo", is_flag=True, help="Take back the last import of these files.")
def import_files(
    study: Path, files: tuple[Path, ...], dry_run: bool, undo: bool, **given: Any
) -> None:
    """Add triplets, pairs, rankings or sorts, from any table or a browser pack."""
    if undo:
        _undo_imports(study, files, dry_run)
        return
    numbering = Numbering(**{field.name: given.pop(field.name) for field in fields(Numbering)})
    given["columns"] = list(map(parsed_roles, given["columns"]))
    options = ImportOptions(numbering=numbering, **given)
    with progress_bar("Importing") as progress:
        if dry_run:
            read = read_any(files, progress, options.columns)
            _, reports = with_files(read_whole(study), read, options)
        else:
            with StudyStore(study) as store:
                reports = import_answers(store, files, options, progress)
    for report in reports:
        click.echo("\n  ".join(report.lines()))
    if dry_run:
        click.echo("Nothing was changed.")


def _undo_imports(study: Path, files: tuple[Path, ...], dry_run: bool) -> None:
    def undone(records: Study) -> Study:
        for file in files:
            records = import_removal(records, latest_import(records, file)).study
        return records

    with StudyStore(study) as store:
        before = store.study
        after = undone(before) if dry_run else store.update(undone)
    answers = counted(len(before.answers) - len(after.answers), "answer")
    click.echo(f"That would take back {answers}." if dry_run else f"Took back {answers}.")


@click.command("export")
@study_argument
@click.argument("out", type=PATH)
@click.option(
    "--format",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    help="By default what OUT's extension means: .csv, .h5, .eaf, .TextGrid, .arff or .npy.",
)
@method_options
@click.option(
    "--scale",
    type=click.Choice(list(SCALES)),
    help="Mean 0 and SD 1, from 0 to 1, or by your examples.  [default: examples, if any]",
)
@click.option("--construct", metavar="NAME", help="Only this construct.")
@click.option(
    "--rate",
    metavar="HZ|samples|frames",
    help="Values a second, or one a video frame.  [default: samples; 25 for arff]",
)
@click.option("--derivative", is_flag=True, help="Add the label's change per second.")
@click.option("--per-video", is_flag=True, help="One file a video, named after OUT.")
@click.option(
    "--like", type=PATH, metavar="FILE", help="For carma: take this file's axis and bins."
)
@codes_option
@replace_option
def export_files(study: Path, out: Path, rate: str | None, **given: Any) -> None:
    """Fit the label and write it, or write the answers."""
    hertz = rate if rate is None or rate in RATE_WORDS else click.FLOAT(rate)
    options = ExportOptions(rate=hertz, **given)
    with progress_bar("Exporting") as progress:
        result = export(read_whole(study), out, options, progress, study)
    for file in result.files:
        click.echo(f"Wrote {file}")
    echo_notes(result.notes)


@click.command()
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--people", type=int, required=True, metavar="N", help="How many will answer.")
@click.option("--questions", "-n", default=200, metavar="M", help="How many each of them gets.")
@click.option("--jatos", is_flag=True, help="Write a JATOS archive, for use with Prolific.")
@click.option(
    "--completion-url", default="", metavar="URL", help="Where JATOS sends people at the end."
)
@construct_option
@click.option("--yes", is_flag=True, help="Do not ask before the media are written.")
def crowd(
    study: Path,
    folder: Path,
    people: int,
    questions: int,
    jatos: bool,
    completion_url: str,
    construct: str | None,
    yes: bool,
) -> None:
    """Write a round of questions that people answer in a browser."""
    asks = sys.stdin.isatty() and not yes
    if asks and jatos and not completion_url:
        prompt = "Prolific's completion address (Enter for none)"
        completion_url = click.prompt(prompt, "", show_default=False).strip()
    with StudyStore(study) as store:
        index = store.study.construct_index(construct)
        design = RoundDesign(folder, people, questions, index, jatos, completion_url)
        with progress_bar("Choosing the questions") as progress:
            draft = RoundDraft(store, design, progress)
        echo_notes(draft.notes)
        click.echo(draft.contents + "\n")
        if asks:
            click.confirm("Go ahead?", abort=True)
        with progress_bar("Writing the pack") as progress:
            written = draft.write(progress)
    click.echo("\n".join(written.steps))
