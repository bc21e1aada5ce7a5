"""Starting a study with no video: from a folder of images, or from other tools' answers."""

from collections.abc import Sequence
from pathlib import Path

from tercet.gui.actions.columns_dialog import read_asking
from tercet.gui.actions.import_dialog import ANSWER_FILES, ImportDialog, import_answers
from tercet.gui.shell.frame import Frame
from tercet.gui.widgets.dialogs import choose_files, choose_folder
from tercet.gui.widgets.items_form import ItemsForm
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile
from tercet.io.study.store import StudyStore
from tercet.workflow.exchange.import_preview import items_needed
from tercet.workflow.sources.images import checked_images
from tercet.workflow.sources.table import sources_in


def open_images(window: Frame, folders: Sequence[Path] = ()) -> None:
    if not folders and (chosen := choose_folder(window, "Open a folder of images")):
        folders = sources_in([chosen])
    if folders and not folders[0].is_dir():
        window.open_videos(folders)
    elif folders:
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
    def count_items(files: list[AnswerFile]) -> None:
        run_with_progress(
            window,
            "Counting the items",
            lambda _: items_needed(files),
            lambda found: set_up(files, *found),
        )

    def set_up(files: list[AnswerFile], count: int, numbered: bool) -> None:
        def created(store: StudyStore) -> None:
            window.open_store(store)
            if window.document:
                ImportDialog(window.document, files).open()

        window.set_up_study(paths, [], ItemsForm(count, bare=True, ordered=numbered), created)

    if paths := paths or choose_files(window, "Open answers from another tool", ANSWER_FILES):
        read_asking(window, paths, count_items)
