"""Making sure of a study's frames, with a progress bar."""

from pathlib import Path

import click

from tercet.cli.options import progress_bar
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Study
from tercet.workflow.sources.preparing import prepare, videos_to_prepare


def prepare_media(store: StudyStore) -> None:
    with progress_bar("Sampling frames") as progress:
        notes = prepare(store, progress)
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def with_frames_ready(study: Path) -> Study:
    """Takes the lock only where frames are missing."""
    records = read_study(study)
    if not videos_to_prepare(study.resolve(), records):
        return records
    with StudyStore(study) as store:
        prepare_media(store)
    return store.study
