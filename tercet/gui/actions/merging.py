"""Taking in what comes back from packs of either kind."""

from pathlib import Path

from tercet.gui.actions.import_dialog import import_answers
from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import choose_files, confirm, show_error, tell
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.returned import is_returned
from tercet.workflow.lab.merging import WouldLoseError, merge

_PACK_FILES = "Packs, and answers from a browser (*.h5 *.hdf5 *.txt *.jrzip)"


def merge_copies(document: Document) -> None:
    store, window, agreed = document.store, document.window, set[Path]()

    def start() -> None:
        run_with_progress(
            window, "Merging", lambda done: merge(store, files, done, agreed), ended, ended
        )

    def ended(outcome: list[str] | Exception) -> None:
        if isinstance(outcome, WouldLoseError):
            if confirm(window, str(outcome), "Merge and delete"):
                agreed.add(outcome.file)
                start()
            return
        document.reload()
        document.prepare_if_needed()
        if isinstance(outcome, Exception):
            show_error(window, outcome)
        else:
            tell(window, "\n".join(outcome))

    if not is_sampling(document) and (files := choose_files(window, "Merge packs", _PACK_FILES)):
        if all(map(is_returned, files)):
            import_answers(document, files)
        else:
            start()
