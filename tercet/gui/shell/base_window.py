"""What the window shows: the start page, a new study's set-up, or an open study."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from tercet.errors import InputError, TercetError
from tercet.gui.document import Document
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.pages.new_study_page import NewStudyPage
from tercet.gui.pages.simulate_page import SimulatePage, form_for
from tercet.gui.pages.start_page import StartPage
from tercet.gui.questions.panel import QuestionPanel
from tercet.gui.shell.workspace import Workspace
from tercet.gui.widgets.dialogs import (
    STUDY_FILES,
    VIDEO_FILES,
    choose_file,
    choose_files,
    confirm,
    show_error,
    tell,
)
from tercet.gui.widgets.jobs import Job, running_jobs
from tercet.gui.widgets.layouts import stack
from tercet.gui.widgets.parts_editor import ItemsForm, Media, PartsEditor
from tercet.gui.widgets.preferences import preference, remember_study, set_preference
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.study.backups import newest_sound_backup
from tercet.io.study.file import DamagedStudyError
from tercet.io.study.store import StudyStore
from tercet.study import MIN_ITEMS
from tercet.workflow.evaluation.demo import DISCOVERY_DEMO, LABEL_DEMO, create_demo, new_demo_folder
from tercet.workflow.setup.create import abandon
from tercet.workflow.setup.removal import describe_backup, restore_newest
from tercet.workflow.sources.part import Part, media_of
from tercet.workflow.sources.table import has_pictures

_BORDERS = QSize(16, 48)  # room for the title bar and borders
_WATCH_MS = 2000


class BaseWindow(QMainWindow):
    document_changed = Signal()

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        """`rng` draws the questions."""
        super().__init__()
        self._rng = rng or np.random.default_rng()
        self.document: Document | None = None
        self.workspace: Workspace | None = None
        self.new_study_page: NewStudyPage | None = None
        self.start_page = StartPage(
            self.choose_videos, self.choose_study, self.open_demo, self.open_study, self.simulate
        )
        self._pages = stack(self.start_page)
        self.setCentralWidget(self._pages)
        self._state_before = self.windowState()
        self.resize((self.screen().availableSize() - _BORDERS).boundedTo(QSize(1280, 800)))
        self.restoreGeometry(bytes.fromhex(preference("geometry")))
        self._show_state()
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self.watch_file)
        self._watch.start()

    def watch_file(self) -> None:
        """A sync service may replace the open study's file, and the user may rename it."""
        document = self.document
        if not document or running_jobs() or QApplication.activeModalWidget():
            return
        with suppress(TercetError):  # saving the next answer, or closing, will report it
            document.store.keep_up()
        asking = any(panel.isVisible() or panel.unsaved for panel in self.panels())
        if not (asking or self.findChild(AnnotatorMode)):
            document.take_in()
        if self.windowTitle() != self._title():
            remember_study(document.path)
            self._show_state()

    def warm_up(self) -> None:
        """Load the engine, compiling it on the first launch, while the user finds a video."""
        Job(self, lambda _: import_module("tercet.engine.simulation.trial").warm_up(), engine=True)

    def choose_videos(self) -> None:
        if videos := choose_files(self, "Open one or more videos", VIDEO_FILES):
            self.open_videos(videos)

    def choose_study(self) -> None:
        if path := choose_file(self, "Open a study", STUDY_FILES):
            self.open_study(path)

    def open_videos(self, videos: Sequence[Path]) -> None:
        def set_up(media: Media) -> None:
            self.set_up_study(videos, PartsEditor(list(map(Part, videos)), media))

        run_with_progress(self, "Looking at the video", partial(media_of, videos), set_up)

    def set_up_study(
        self,
        sources: Sequence[Path],
        material: PartsEditor | ItemsForm,
        created: Callable[[StudyStore], object] | None = None,
    ) -> NewStudyPage | None:
        if not self.close_study():
            return None
        page = NewStudyPage(sources, material, created or self._open_new, self.close_study)
        self.new_study_page = page
        self.show_page(page)
        return page

    def open_study(self, path: Path) -> None:
        if self.document and self.document.path == path.resolve():
            return
        title, failed = f"Opening {path.name}", self._opening_failed
        run_with_progress(self, title, lambda _: StudyStore(path), self.open_store, failed)

    def open_demo(self, sorts: bool = False) -> None:
        create = partial(
            create_demo, new_demo_folder(), demo=DISCOVERY_DEMO if sorts else LABEL_DEMO
        )
        run_with_progress(self, "Making the demo's video", create, self.open_store)

    def simulate(self) -> None:
        """Show the Simulate page over the current one, set up for any open study."""
        if not self.findChild(SimulatePage):
            page: SimulatePage = SimulatePage(form_for(self.document), lambda: self.drop_page(page))
            self.show_page(page)
            page.run_button.setFocus()

    def open_store(self, store: StudyStore) -> None:
        if self.close_study():
            self._show_study(store)
            remember_study(store.path)
            if store.notes:
                tell(self, "\n\n".join(store.notes))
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

    def start_annotator_mode(self) -> None:
        """Go full screen and hide the menus, so that annotators can reach nothing else."""
        document = self.document
        if not (document and has_pictures(document.study) and document.study.n_items >= MIN_ITEMS):
            show_error(self, InputError("The study has no pictures to ask about yet."))
            return
        page: AnnotatorMode = AnnotatorMode(document, lambda: self._leave_annotator_mode(page))
        self._state_before = self.windowState()
        self.menuBar().hide()
        self.menuBar().setEnabled(False)
        self.show_page(page)
        self.showFullScreen()

    def _leave_annotator_mode(self, page: QWidget) -> None:
        self.menuBar().setEnabled(True)
        self.menuBar().show()
        self.setWindowState(self._state_before)
        self.drop_page(page)
        if self.document and self.document.study.packed_for:
            self.close_study()  # a pack has nothing else to show its annotator

    def close_study(self) -> bool:
        """Go back to the start page. Returns False if the user stays, to save an answer."""
        question = "The last answer is not saved yet, and would be lost."
        if any(panel.unsaved for panel in self.panels()) and not confirm(self, question, "Close"):
            return False
        if self.document and self.document.store.has_saved:
            try:
                self.document.store.keep_up()
            except TercetError as error:
                advice = "If you close now, the latest answers are only in the study's backup."
                if not confirm(self, f"{error}\n\n{advice}", "Close"):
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

    def panels(self) -> list[QuestionPanel]:
        return list(self.findChildren(QuestionPanel))

    def _show_study(self, store: StudyStore) -> Document:
        document = self.document = Document(store, self, self._rng)
        self.workspace = Workspace(document, self.start_annotator_mode)
        self.show_page(self.workspace)
        document.changed.connect(self._show_state)
        document.refit()  # only now, since it takes the cores that building the pages needs
        document.prepare_if_needed()
        if store.study.packed_for:
            self.start_annotator_mode()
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
        if all(video.complete for video in store.study.videos):
            check(None)

    def _close_document(self) -> None:
        document, workspace = self.document, self.workspace
        self.document = self.workspace = None
        if document and workspace:
            self.drop_page(workspace)
            document.close()

    def _opening_failed(self, error: Exception) -> None:
        if isinstance(error, DamagedStudyError) and (backup := newest_sound_backup(error.path)):
            self._offer_backup(error.path, backup, error.lost)
        else:
            show_error(self, error)

    def _offer_backup(self, path: Path, backup: Path, lost: bool) -> None:
        question = (
            f"{path.name} is {'gone' if lost else 'damaged'}. Go back to its newest "
            f"backup, {describe_backup(backup)}?"
        )
        if not lost:
            question += " The damaged file is kept beside it."
        if confirm(self, question, "Restore the backup"):
            run_with_progress(
                self, "Restoring", lambda _: restore_newest(path), lambda _: self.open_study(path)
            )

    def _title(self) -> str:
        return f"{self.document.path.stem} — Tercet" if self.document else "Tercet"

    def _show_state(self) -> None:
        self.setWindowTitle(self._title())
        self.document_changed.emit()
