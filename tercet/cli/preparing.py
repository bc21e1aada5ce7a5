"""Sampling a study's frames, with a progress bar."""

from tercet.cli.options import progress_bar
from tercet.cli.printing import echo_notes
from tercet.io.study.store import StudyStore
from tercet.workflow.sources.preparing import prepare


def prepare_media(store: StudyStore) -> None:
    with progress_bar("Sampling frames") as progress:
        notes = prepare(store, progress)
    echo_notes(notes)
