"""An open study: a bar of pages, what is being prepared, and the current page."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from tercet.gui.actions.export_dialog import export_label
from tercet.gui.actions.notices import FitNotice, MediaNotice
from tercet.gui.document import Document
from tercet.gui.pages.annotate_page import AnnotatePage
from tercet.gui.pages.annotators_page import AnnotatorsPage
from tercet.gui.pages.explore.page import ExplorePage
from tercet.gui.pages.methods_page import MethodsPage
from tercet.gui.pages.review.page import ReviewPage
from tercet.gui.pages.study_page import StudyPage
from tercet.gui.widgets.controls import button, choices, text
from tercet.gui.widgets.layouts import PAGE_MARGIN, column, frame, row


@dataclass(frozen=True)
class Page:
    """A page is built on its first visit, and refreshes itself from the document's signals."""

    title: str
    build: Callable[[Document], QWidget]
    applies: Callable[[Document], bool] = lambda _: True


PAGES = (
    Page("Annotate", AnnotatePage),
    Page("Review", ReviewPage, lambda document: document.task.named),
    Page("Explore", ExplorePage, lambda document: not document.task.named),
    Page(
        "Methods",
        MethodsPage,
        lambda document: (
            any(kind.compares_methods for kind in document.task.kinds)
            and document.study.settings.scope == "study"
        ),
    ),
    Page("Annotators", AnnotatorsPage),
    Page("Study", StudyPage),
)


class Workspace(QWidget):
    def __init__(self, document: Document, start_annotator_mode: Callable[[], object]) -> None:
        super().__init__()
        self.document = document
        self._built: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setProperty("role", "pages")
        self.tabs.setAccessibleName("Pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for page in PAGES:
            self.tabs.addTab(page.title)
        self.constructs = choices(name="Construct", letters=14)
        self.constructs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._chooser = frame(row(text("Construct", "muted", wrap=False), self.constructs))
        actions = [
            button("Annotator mode", start_annotator_mode),
            button("Export…", lambda: export_label(document)),
        ]
        bar = row(self.tabs, None, self._chooser, *actions)
        bar.setContentsMargins(PAGE_MARGIN, 0, PAGE_MARGIN, 0)
        self.notice = MediaNotice(document)
        above = frame(bar, "bar"), self.notice, FitNotice(document)
        self.setLayout(column(*above, self._stack, spacing=0, grow=self._stack))
        self._refresh()
        self.show_page(PAGES[0].title)
        self.tabs.currentChanged.connect(lambda index: self.show_page(PAGES[index].title))
        self.constructs.activated.connect(document.choose_construct)
        document.changed.connect(self._refresh)
        document.page_wanted.connect(self.show_page)

    def show_page(self, title: str) -> QWidget:
        index = [page.title for page in PAGES].index(title)
        if title not in self._built:
            self._built[title] = PAGES[index].build(self.document)
            self._stack.addWidget(self._built[title])
        self._stack.setCurrentWidget(self._built[title])
        self.tabs.setCurrentIndex(index)
        return self._built[title]

    def _refresh(self) -> None:
        constructs = self.document.study.constructs
        self.constructs.clear()
        self.constructs.addItems([construct.name for construct in constructs])
        self.constructs.setCurrentIndex(self.document.construct)
        self._chooser.setVisible(len(constructs) > 1)
        for index, page in enumerate(PAGES):
            self.tabs.setTabVisible(index, page.applies(self.document))
        self.tabs.setIconSize(self.tabs.iconSize())  # Qt otherwise leaves a gap for a hidden tab
