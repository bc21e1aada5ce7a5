"""Commands that mend a mistake, or take something out of a study."""

from pathlib import Path

import click

from tercet.cli.options import PATH, study_argument, yes_option
from tercet.cli.printing import go_ahead
from tercet.io.study.store import StudyStore
from tercet.study import Study, index_of
from tercet.words import counted
from tercet.workflow.setup.people import with_exclusion, with_name
from tercet.workflow.setup.removal import (
    annotator_removal,
    construct_removal,
    describe_backup,
    go_back,
    restore_newest,
    video_removal,
)


@click.command()
@study_argument
@click.argument("video", required=False)
@click.option("--erase", is_flag=True, help="The video's answers go too, and all backups.")
@click.option("--construct", metavar="NAME", help="Delete this construct, with its answers.")
@click.option("--annotator", metavar="NAME", help="Delete this annotator, with their answers.")
@yes_option
def remove(
    study: Path,
    video: str | None,
    erase: bool,
    construct: str | None,
    annotator: str | None,
    yes: bool,
) -> None:
    """Take out a video, a construct or an annotator, by its name in the study."""
    if sum(name is not None for name in (video, construct, annotator)) != 1:
        raise click.UsageError("Give one of VIDEO, --construct and --annotator.")
    if erase and video is None:
        raise click.UsageError("--erase goes with a video.")
    with StudyStore(study) as store:
        old = store.study
        if video is not None:
            removal = video_removal(old, index_of(old.videos, video, "video"), erase)
        elif annotator is not None:
            removal = annotator_removal(old, index_of(old.annotators, annotator, "annotator"))
        else:
            removal = construct_removal(old, old.construct_index(construct))
        if removal.needs_consent:
            go_ahead(removal.question, yes)
        store.update(lambda _: removal.study)
    answers = counted(len(old.real_answers) - len(removal.study.real_answers), "answer")
    done = "Erased" if erase else "Removed"
    click.echo(f"{done} {video or construct or annotator}, with {answers}.")


@click.command()
@study_argument
@click.argument("annotator")
@click.argument("name", metavar="NEW_NAME")
@click.option("--join", is_flag=True, help="NEW_NAME is in the study too, and is the same person.")
def rename(study: Path, annotator: str, name: str, join: bool) -> None:
    """Change an annotator's name, or join two names that are one person."""
    with StudyStore(study) as store:
        person = index_of(store.study.annotators, annotator, "annotator")
        store.update(lambda old: with_name(old, person, name, join))
    click.echo(f"The answers of {annotator} are now those of {name}.")


@click.command()
@study_argument
@click.argument("names", nargs=-1, required=True, metavar="ANNOTATOR...")
@click.option("--construct", metavar="NAME", help="From this construct only.")
@click.option("--undo", is_flag=True, help="Include them again.")
def exclude(study: Path, names: tuple[str, ...], construct: str | None, undo: bool) -> None:
    """Leave people's answers out of the labels. The answers are kept."""

    def change(records: Study) -> Study:
        only = None if construct is None else records.construct_index(construct)
        for name in names:
            person = index_of(records.annotators, name, "annotator")
            records = with_exclusion(records, person, not undo, only)
        return records

    with StudyStore(study) as store:
        store.update(change)
    where = f", for {construct} only" if construct else ""
    click.echo(f"{'Included' if undo else 'Excluded'} {', '.join(names)}{where}.")


@click.command()
@study_argument
@click.argument("copy", required=False, type=PATH)
def restore(study: Path, copy: Path | None) -> None:
    """Bring back a damaged or lost study from its newest backup, or go back to an earlier COPY."""
    if copy:
        about, last_state = describe_backup(copy), go_back(study, copy)
        click.echo(f"Went back to the copy {about}, less any video that was erased since.")
        click.echo(f"The study was kept as {last_state}.")
        return
    backup, kept = restore_newest(study)
    damaged = f" The damaged file is now {kept}." if kept else ""
    click.echo(f"Restored the backup {describe_backup(backup)}.{damaged}")
