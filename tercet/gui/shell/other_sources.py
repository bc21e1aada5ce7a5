"""Starting a study with no video: from a folder of images, or from other tools' answers."""

from collections.abc import Sequence
from pathlib import Path

from tercet.gui.actions.import_dialog import ANSWER_FILES, ImportDialog, import_answers
from tercet.gui.shell.frame import Frame
from tercet.gui.widgets.dialogs import choose_files, choose_folder
from tercet.gui.widgets.items_form import ItemsForm
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile
from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.workflow.exchange.import_preview import items_needed
from tercet.workflow.exchange.importing import read_files
from tercet.workflow.sources.images import checked_images


def open_images(window: Frame, folders: Sequence[Path] = ()) -> None:
    if not folders and (chosen := choose_folder(window, "Open a folder of images")):
        folders = [chosen]
    if folders:
        run_with_progress(
            window,
            "Looking at the images",
            lambda _: sum(len(checked_images(folder)) for folder in folders),
            lambda count: window.set_up_study(
                folders, [], ItemsForm(count, bare=False, ordered=False)
            ),
        )


def open_answers(window: Frame, paths: Sequence[Path]) -> None:
    """Dropped answers go into the open study, if there is one."""
    if window.document:
        import_answers(window.document, paths)
    else:
        study_from_answers(window, paths)


def study_from_answers(window: Frame, paths: Sequence[Path] = ()) -> None:
    def read(progress: Progress) -> tuple[list[AnswerFile], int, bool]:
        files = read_files(paths, progress)
        return files, *items_needed(files)

    def set_up(found: tuple[list[AnswerFile], int, bool]) -> None:
        files, count, numbered = found

        def created(store: StudyStore) -> None:
            window.open_store(store)
            if window.document:
                ImportDialog(window.document, files).open()

        window.set_up_study(paths, [], ItemsForm(count, bare=True, ordered=numbered), created)

    if paths := paths or choose_files(window, "Open answers from another tool", ANSWER_FILES):
        run_with_progress(window, "Reading the answers", read, set_up)
