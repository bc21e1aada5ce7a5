"""The main window: the start page, a new study's set-up, or an open study."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from tercet.errors import InputError
from tercet.gui.actions.other_sources import open_answers, open_images
from tercet.gui.dialogs import (
    STUDY_FILES,
    VIDEO_FILES,
    choose_file,
    choose_files,
    confirm,
    show_error,
)
from tercet.gui.document import Document
from tercet.gui.items_form import ItemsForm
from tercet.gui.jobs import Job, running_jobs
from tercet.gui.menus import Menus
from tercet.gui.pages.annotator_mode import start_annotator_mode
from tercet.gui.pages.new_study_page import NewStudyPage
from tercet.gui.pages.simulate_page import open_simulation
from tercet.gui.pages.start_page import StartPage
from tercet.gui.preferences import preference, remember_study, set_preference
from tercet.gui.progress import run_with_progress
from tercet.gui.questions.panel import QuestionPanel
from tercet.gui.workspace import Workspace
from tercet.io.backups import newest_sound_backup
from tercet.io.formats.cells import TABLE_SUFFIXES
from tercet.io.store import StudyStore
from tercet.io.study_file import DamagedStudyError, looks_like_a_study
from tercet.progress import Progress
from tercet.workflow.create import abandon
from tercet.workflow.demo import create_demo, new_demo_folder
from tercet.workflow.restoring import describe_backup, restore_newest
from tercet.workflow.sorting.sort_demo import create_sort_demo

_FRAME = QSize(16, 48)  # room for the title bar and borders


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document: Document | None = None
        self.workspace: Workspace | None = None
        self.new_study_page: NewStudyPage | None = None
        self.start_page = StartPage(
            self.choose_videos, self.choose_study, self.open_demo, self.open_study, self.simulate
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.setCentralWidget(self._pages)
        self._menus = Menus(self)
        self._state_before = self.windowState()
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1280, 800)))
        self.restoreGeometry(bytes.fromhex(preference("geometry")))
        self._show_state()

    def warm_up(self) -> None:
        """Load the engine, compiling it on the first launch, while the user finds a video."""
        Job(self, lambda _: import_module("tercet.engine.fitting").warm_up(), engine=True)

    def choose_videos(self) -> None:
        if videos := choose_files(self, "Open one or more videos", VIDEO_FILES):
            self.open_videos(videos)

    def choose_study(self) -> None:
        if path := choose_file(self, "Open a study", STUDY_FILES):
            self.open_study(path)

    def open_paths(self, paths: Sequence[Path]) -> None:
        if looks_like_a_study(paths[0]):
            self.open_study(paths[0])
        elif all(path.is_dir() for path in paths):
            open_images(self, paths)
        elif paths[0].suffix.lower() in TABLE_SUFFIXES:
            open_answers(self, paths)
        else:
            self.open_videos(paths)

    def open_videos(self, videos: Sequence[Path]) -> None:
        def measure(progress: Progress) -> list[float]:
            from tercet.io.video import probe

            durations: list[float] = []
            for video in videos:
                progress(len(durations) / len(videos))
                durations.append(probe(video).duration_s)
            return durations

        run_with_progress(
            self, "Looking at the video", measure, lambda found: self.set_up_study(videos, found)
        )

    def set_up_study(
        self,
        sources: Sequence[Path],
        durations: Sequence[float],
        items: ItemsForm | None = None,
        created: Callable[[StudyStore], object] | None = None,
    ) -> None:
        if self.close_study():
            page = NewStudyPage(
                sources, durations, created or self._open_new, self.close_study, items
            )
            self.new_study_page = page
            self.show_page(page)

    def open_study(self, path: Path) -> None:
        if self.document and self.document.path == path.resolve():
            return
        run_with_progress(
            self,
            f"Opening {path.name}",
            lambda _: StudyStore(path),
            self.open_store,
            self._opening_failed,
        )

    def open_demo(self, sorts: bool = False) -> None:
        folder, create = new_demo_folder(), create_sort_demo if sorts else create_demo
        run_with_progress(
            self, "Making the demo's video", lambda done: create(folder, done), self.open_store
        )

    def simulate(self) -> None:
        open_simulation(self)

    def open_store(self, store: StudyStore) -> None:
        if self.close_study():
            self._show_study(store)
            remember_study(store.path)
        else:
            store.close()

    def show_page(self, page: QWidget) -> None:
        """Put `page` over the whole window until `drop_page`."""
        self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        self._show_state()

    def drop_page(self, page: QWidget) -> None:
        self._pages.removeWidget(page)
        page.deleteLater()
        self._pages.setCurrentIndex(self._pages.count() - 1)
        self._show_state()

    def show_full_screen(self, page: QWidget) -> None:
        """With no menus, so that nothing but `page` can be reached."""
        self._state_before = self.windowState()
        self.menuBar().hide()
        self.menuBar().setEnabled(False)
        self.show_page(page)
        self.showFullScreen()

    def leave_full_screen(self, page: QWidget) -> None:
        self.menuBar().setEnabled(True)
        self.menuBar().show()
        self.setWindowState(self._state_before)
        self.drop_page(page)
        if self.document and self.document.study.packed_for:
            self.close_study()  # a pack has nothing else to show its annotator

    def close_study(self) -> bool:
        """Back to the start page, unless the user stays to save an answer."""
        question = "The last answer is not saved yet, and would be lost."
        if any(panel.unsaved for panel in self.panels()) and not confirm(self, question, "Close"):
            return False
        self._close_document()
        self.new_study_page = None
        for page in [self._pages.widget(index) for index in range(1, self._pages.count())]:
            self.drop_page(page)  # type: ignore[arg-type]
        return True

    def undo(self) -> None:
        for panel in self.panels():
            if panel.isVisible():
                panel.undo()

    def turn_page(self, step: int) -> None:
        if self.workspace:
            tabs = self.workspace.tabs
            shown = [index for index in range(tabs.count()) if tabs.isTabVisible(index)]
            tabs.setCurrentIndex(shown[(shown.index(tabs.currentIndex()) + step) % len(shown)])

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_study())
        if event.isAccepted():
            if not self.isFullScreen():
                set_preference("geometry", bytes(self.saveGeometry().data()).hex())
            for job in running_jobs():
                job.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls) and self.menuBar().isEnabled():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def panels(self) -> list[QuestionPanel]:
        return list(self.findChildren(QuestionPanel))

    def _show_study(self, store: StudyStore) -> Document:
        document = self.document = Document(store, self)
        self.workspace = Workspace(document)
        self.show_page(self.workspace)
        document.changed.connect(self._show_state)
        document.prepare_if_needed()
        if store.study.packed_for:
            start_annotator_mode(document)
        return document

    def _open_new(self, store: StudyStore) -> None:
        """The set-up page stays behind the study, in case the video turns out to be unusable."""

        def check(outcome: object) -> None:
            document.prepared.disconnect(check)
            if not isinstance(outcome, InputError) or len(store.study.answers):
                remember_study(store.path)
            elif self.new_study_page:
                self._close_document()
                abandon(store)
                self.new_study_page.show_problem(outcome)

        document = self._show_study(store)
        document.prepared.connect(check)

    def _close_document(self) -> None:
        document, workspace = self.document, self.workspace
        self.document = self.workspace = None
        if document and workspace:
            self.drop_page(workspace)
            document.close()

    def _opening_failed(self, error: Exception) -> None:
        backup = newest_sound_backup(error.path) if isinstance(error, DamagedStudyError) else None
        if not (backup and isinstance(error, DamagedStudyError)):
            show_error(self, error)
            return
        question = (
            f"{error.path.name} is damaged. Go back to its newest backup, "
            f"{describe_backup(backup)}? The damaged file is kept beside it."
        )
        if confirm(self, question, "Restore the backup"):
            path = error.path
            run_with_progress(
                self, "Restoring", lambda _: restore_newest(path), lambda _: self.open_study(path)
            )

    def _show_state(self) -> None:
        self.setWindowTitle(f"{self.document.path.stem} — Tercet" if self.document else "Tercet")
        for action in self._menus.needing_a_study:
            action.setEnabled(self.document is not None)
