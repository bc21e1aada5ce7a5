"""Going on in another file when the study's own disk is full or gone."""

from collections.abc import Callable
from pathlib import Path

from tercet.errors import TercetError
from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import STUDY_FILES, choose_target, show_error
from tercet.gui.widgets.preferences import remember_study
from tercet.gui.widgets.progress import run_with_progress
from tercet.workflow.sources.cache import copy_media, seen_from


def save_elsewhere(document: Document, then: Callable[[], object] = lambda: None) -> None:
    """`then` runs once the study is in its new place, before its pictures use up any room."""
    window, old = document.window, document.path
    new = choose_target(window, "Save the study elsewhere", Path.home() / old.name, STUDY_FILES)
    if new is None:
        return
    try:
        document.store.move_to(new, lambda study: seen_from(new, old, study))
    except TercetError as error:
        show_error(window, error)
        return
    remember_study(document.path)
    then()
    run_with_progress(
        window,
        "Copying the pictures",
        lambda progress: copy_media(old, new, document.study, progress),
        lambda _: document.media_moved(),
    )
