"""Starting a study from a folder of images, from other tools' answers, or like another."""

from collections.abc import Sequence
from pathlib import Path

from tercet.gui.actions.columns_dialog import read_asking
from tercet.gui.actions.import_dialog import ANSWER_FILES, ImportDialog, import_answers
from tercet.gui.shell.base_window import BaseWindow
from tercet.gui.widgets.dialogs import choose_files, choose_folder, tell
from tercet.gui.widgets.parts_editor import ItemsForm, Media, PartsEditor
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile
from tercet.io.formats.returned import is_returned
from tercet.io.study.store import StudyStore
from tercet.progress import Progress
from tercet.study import Study
from tercet.workflow.exchange.import_preview import items_needed
from tercet.workflow.setup.create import unused_path
from tercet.workflow.setup.pilot import parts_of, read_pilot
from tercet.workflow.sources.images import checked_images
from tercet.workflow.sources.part import Part, media_of
from tercet.workflow.sources.table import sources_in


def open_images(window: BaseWindow, folders: Sequence[Path] = ()) -> None:
    if not folders and (chosen := choose_folder(window, "Open a folder of images")):
        folders = sources_in([chosen])
    if folders and not folders[0].is_dir():
        window.open_videos(folders)
    elif folders:
        run_with_progress(
            window,
            "Looking at the images",
            lambda _: sum(len(checked_images(folder)) for folder in folders),
            lambda count: window.set_up_study(folders, ItemsForm(count, bare=False, ordered=False)),
        )


def study_like(window: BaseWindow, path: Path) -> None:
    """Set up a new study with the design and the videos of the study at `path`."""

    def read(progress: Progress) -> tuple[Study, list[Part], Media]:
        pilot = read_pilot(path)
        parts = parts_of(path, pilot)
        return pilot, parts, media_of([part.file for part in parts], progress)

    def set_up(pilot: Study, parts: list[Part], media: Media) -> None:
        recorded = [part for part in parts if part.file in media]
        material: PartsEditor | ItemsForm
        if recorded:
            material = PartsEditor(recorded, media)
        else:
            material = ItemsForm(pilot.n_items, bare=False, ordered=parts[0].ordered)
        if page := window.set_up_study([part.file for part in recorded or parts], material):
            page.copy_design(pilot)
            page.file.setText(str(unused_path(path.with_suffix(""), path.suffix)))

    run_with_progress(window, "Looking at the videos", read, lambda found: set_up(*found))


def open_answers(window: BaseWindow, paths: Sequence[Path]) -> None:
    """Dropped answers go into the open study, if there is one."""
    if window.document:
        import_answers(window.document, paths)
    elif any(map(is_returned, paths)):
        tell(window, "These answers are from a browser pack. Open its study, and drop them there.")
    else:
        study_from_answers(window, paths)


def study_from_answers(window: BaseWindow, paths: Sequence[Path] = ()) -> None:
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

        window.set_up_study(paths, ItemsForm(count, bare=True, ordered=numbered), created)

    if paths := paths or choose_files(window, "Open answers from another tool", ANSWER_FILES):
        read_asking(window, paths, count_items)
