"""The menu bar."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from tercet.gui.actions import (
    crowd_dialog,
    curve_actions,
    export_dialog,
    import_dialog,
    notices,
    removal,
    sentinel_dialog,
    settings_dialog,
    study_actions,
    wording_dialog,
)
from tercet.gui.actions.import_dialog import merge_copies
from tercet.gui.document import Document
from tercet.gui.pages.annotate_page import AnnotatePage
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.gui.pages.annotators_page import AnnotatorsPage
from tercet.gui.pages.explore.page import ExplorePage
from tercet.gui.pages.methods_page import MethodsPage
from tercet.gui.pages.new_study_page import NewStudyPage
from tercet.gui.pages.review.page import ReviewPage
from tercet.gui.pages.simulate_page import SimulatePage
from tercet.gui.pages.study_page import StudyPage
from tercet.gui.questions.save_elsewhere import save_elsewhere
from tercet.gui.shell.base_window import BaseWindow
from tercet.gui.shell.other_sources import open_images, study_from_answers, study_like
from tercet.gui.widgets.application import application
from tercet.gui.widgets.controls import literal
from tercet.gui.widgets.dialogs import show_log, tell
from tercet.gui.widgets.manual import CONTENTS, Manual
from tercet.gui.widgets.preferences import preference, recent_studies, set_preference
from tercet.gui.widgets.theme import APPEARANCES, apply_theme
from tercet.version import __version__

Key = QKeySequence.StandardKey
_ON_MAC = sys.platform == "darwin"
TOPICS: dict[type[QWidget], str] = {
    NewStudyPage: "guide.md#1-make-the-study",
    AnnotatePage: "guide.md#3-answer",
    AnnotatorMode: "guide.md#3-answer",
    ReviewPage: "review.md",
    ExplorePage: "sorting.md#explore",
    MethodsPage: "technical/other-methods.md",
    AnnotatorsPage: "quality.md#the-annotators-page",
    StudyPage: "guide.md#2-set-it-up",
    SimulatePage: "simulating.md",
}
_ABOUT = (
    f"Tercet {__version__}, under the MIT licence. It uses no network.\n\n"
    "It builds on the method of Mundnich, Booth, Girault and Narayanan (2019), "
    "“Generating Labels for Regression of Subjective Constructs using Triplet Embeddings”."
)


class Menus:
    def __init__(self, window: BaseWindow) -> None:
        self._window = window
        self._needing_a_study: list[QAction] = []
        bar = window.menuBar()

        menu = bar.addMenu("&File")
        self._add(menu, "&New study from video or sound…", window.choose_videos, Key.New)
        self._add(menu, "New study from ima&ges…", lambda: open_images(window))
        self._add(menu, "New study from &answers…", lambda: study_from_answers(window))
        self._on_study(
            menu, "New study like t&his one…", lambda this: study_like(window, this.path)
        )
        self._add(menu, "&Open study…", window.choose_study, Key.Open)
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "Try the &demo", window.open_demo)
        self._add(menu, "Try the so&rting demo", lambda: window.open_demo(sorts=True))
        self._add(menu, "S&imulate a study…", window.simulate)
        menu.addSeparator()
        self._on_study(menu, "I&mport answers…", import_dialog.import_answers, "Ctrl+I")
        self._on_study(menu, "Import s&lider ratings…", curve_actions.import_sliders)
        self._on_study(menu, "Import a &truth or other curve…", curve_actions.add_curve)
        self._on_study(menu, "&Export…", export_dialog.export_label, "Ctrl+E")
        self._on_study(menu, "Write a re&port…", study_actions.report)
        self._on_study(menu, "Save the &frames…", study_actions.save_frames)
        self._on_study(menu, "Save else&where…", save_elsewhere)
        self._needing_a_study.append(self._add(menu, "&Close study", window.close_study, Key.Close))
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        menu = bar.addMenu("&Edit")
        # The shortcut belongs to the window, since macOS's menu bar always repeats a held key.
        undo = QShortcut(Key.Undo, window, autoRepeat=False)
        undo.activated.connect(window.undo)
        words = "&Undo answer" + ("" if _ON_MAC else "\tCtrl+Z")
        self._needing_a_study.append(self._add(menu, words, window.undo))
        self._on_study(menu, "Undo an &import…", removal.undo_import)

        menu = bar.addMenu("&Study")
        self._on_study(
            menu, "&Annotator mode", lambda _: window.start_annotator_mode(), "Ctrl+Shift+A"
        )
        self._on_study(menu, "&Settings…", settings_dialog.edit_settings, "Ctrl+,")
        self._on_study(menu, "&Wording…", wording_dialog.edit_wording)
        self._on_study(menu, "Set se&ntinels…", sentinel_dialog.edit_sentinels)
        menu.addSeparator()
        self._on_study(menu, "A&dd videos…", study_actions.add_videos)
        self._on_study(menu, "Add a &construct…", study_actions.add_construct)
        self._on_study(menu, "Find moved &videos…", notices.find_videos)
        menu.addSeparator()
        self._on_study(menu, "Make a &pack…", study_actions.pack)
        self._on_study(menu, "Make a &browser pack…", crowd_dialog.make_browser_pack)
        self._on_study(menu, "&Merge…", merge_copies)

        menu = bar.addMenu("&View")
        control = "Meta" if _ON_MAC else "Ctrl"  # there, Qt's Ctrl is Cmd, which switches apps
        for words, step, key in (("&Next", 1, "Tab"), ("&Previous", -1, "Shift+Tab")):
            key = f"{control}+{key}"
            action = self._add(menu, f"{words} page", partial(window.turn_page, step), key)
            self._needing_a_study.append(action)
        self._add_appearances(menu.addMenu("&Appearance"))

        menu = bar.addMenu("&Help")
        self._add(menu, "&Manual", self._show_manual, Key.HelpContents)
        self._add(menu, "Show the error &log", show_log)
        about = self._add(menu, "&About Tercet", lambda: tell(window, _ABOUT))
        about.setMenuRole(QAction.MenuRole.AboutRole)
        window.document_changed.connect(self._enable)
        self._enable()

    def _show_manual(self) -> None:
        window = self._window
        shown = {type(widget) for widget in window.findChildren(QWidget) if widget.isVisible()}
        topic = next((TOPICS[page] for page in TOPICS if page in shown), CONTENTS)
        (window.findChild(Manual) or Manual(window)).open_at(topic)

    def _enable(self) -> None:
        for action in self._needing_a_study:
            action.setEnabled(self._window.document is not None)

    def _add(
        self, menu: QMenu, words: str, action: Callable[[], object], key: Key | str = ""
    ) -> QAction:
        entry = menu.addAction(words)
        entry.setShortcuts(
            QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)]
        )
        entry.triggered.connect(lambda: action())
        return entry

    def _on_study(
        self, menu: QMenu, words: str, action: Callable[[Document], object], key: Key | str = ""
    ) -> None:
        def call() -> None:
            if document := self._window.document:
                action(document)

        self._needing_a_study.append(self._add(menu, words, call, key))

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_studies():
            self._add(self._recent, literal(str(path)), partial(self._window.open_study, path))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)

    def _add_appearances(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        for appearance in APPEARANCES:
            entry = group.addAction(menu.addAction(appearance))
            entry.setCheckable(True)
            entry.setChecked(appearance == preference("appearance", "System"))
        group.triggered.connect(_choose_appearance)


def _choose_appearance(entry: QAction) -> None:
    set_preference("appearance", entry.text())
    apply_theme(application(), entry.text())
