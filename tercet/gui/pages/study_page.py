"""The study as a whole: its videos and constructs, and the lead's actions on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QTableWidgetItem, QWidget

from tercet.gui.actions import removal, study_actions
from tercet.gui.actions.crowd_dialog import make_browser_pack
from tercet.gui.actions.import_dialog import merge_copies
from tercet.gui.actions.notices import find_videos
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.actions.wording_dialog import edit_wording
from tercet.gui.document import Document, DocumentView
from tercet.gui.widgets.controls import Table, button, explain, text
from tercet.gui.widgets.dialogs import show_error
from tercet.gui.widgets.jobs import IdleJob
from tercet.gui.widgets.layouts import PAGE_MARGIN, card, column, row
from tercet.workflow.lab.rounds import ROUND_HEADINGS, round_rows
from tercet.workflow.results.direction import direction_source, evident_source
from tercet.workflow.results.effort import answers_to_expect, effort_for
from tercet.workflow.results.summary import known_direction, summarise, video_figures, video_remarks

_DIRECTIONS = {"set": "Set by you", "answers": "From answers", "unknown": "Unknown"}
_DIRECTION_COLUMN = 4


class StudyPage(DocumentView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, document.changed, document.prepared)
        self.videos = Table("Videos", ("Name", "Length", "Rate", "Frames", "Compared", "State"))
        explain(
            self.videos, "Compared: the share of frames in an answer about the selected construct."
        )
        self.constructs = Table("Constructs", ("Name", "Low", "High", "Answers", "Direction"))
        self._effort = text(role="muted")
        self._directions: list[str | None] = []  # None until a fit has told
        self._other_fit = IdleJob(self, self._learn_direction, partial(show_error, self))
        self._find = self._button("Find moved videos…", find_videos)
        add_videos = self._button("Add videos…", study_actions.add_videos)
        add_construct = self._button("Add a construct…", study_actions.add_construct)
        change = self._button("Edit…", study_actions.edit_construct)
        video = self.videos.currentRow
        self.remove = button("Remove…", lambda: removal.remove_video(document, video()))
        self.erase = button("Erase…", lambda: removal.erase_video(document, video()))
        explain(self.remove, "For a video that was added by mistake, and has no answers.")
        explain(
            self.erase, "For withdrawn consent: the video's answers, frames and backups go too."
        )
        self.delete = self._button("Delete…", removal.delete_construct)
        self._offer_removal()
        self.videos.itemSelectionChanged.connect(self._offer_removal)
        self.constructs.itemSelectionChanged.connect(self._choose_construct)
        self.constructs.itemActivated.connect(lambda _: study_actions.edit_construct(document))
        videos = row(text("Videos", "strong"), None, self.remove, self.erase, add_videos)
        constructs = row(text("Constructs", "strong"), None, change, self.delete, add_construct)
        lists = row(
            card(videos, self.videos, self._find),
            card(constructs, self.constructs, self._effort),
            spacing=PAGE_MARGIN,
        )
        tasks = row(
            self._task(
                "Set up",
                "Stills or clips, instructions, breaks, quotas, quality checks and keys.",
                {"Settings…": edit_settings, "Wording…": edit_wording},
            ),
            self._task(
                "Use several computers",
                "A pack for someone who has Tercet, or a round for people with only a browser.",
                {
                    "Pack…": study_actions.pack,
                    "Browser pack…": make_browser_pack,
                    "Merge…": merge_copies,
                },
            ),
            self._task(
                "Publish",
                "Plots, annotator quality, reliability and a methods paragraph, in one file.",
                {"Write a report…": study_actions.report},
            ),
            spacing=PAGE_MARGIN,
        )
        for cards in (lists, tasks):
            for index in range(cards.count()):
                cards.setStretch(index, 1)
        self.rounds = Table("Packs", ROUND_HEADINGS)
        self._rounds = card(self.rounds)
        self._rounds.setFixedHeight(140)
        sections = lists, self._rounds, tasks
        self.setLayout(column(*sections, spacing=PAGE_MARGIN, margin=PAGE_MARGIN, grow=lists))
        document.label_changed.connect(self._advise)

    def hideEvent(self, event: QHideEvent) -> None:
        self._other_fit.discard()

    def _button(self, words: str, action: Callable[[Document], object]) -> QWidget:
        return button(words, lambda: action(self.document))

    def _task(
        self, title: str, about: str, actions: dict[str, Callable[[Document], object]]
    ) -> QFrame:
        buttons = row(*(self._button(*action) for action in actions.items()), None)
        return card(text(title, "strong"), text(about, "muted"), buttons)

    def _offer_removal(self) -> None:
        for each in (self.remove, self.erase):
            each.setEnabled(bool(self.videos.selectedItems()))

    def _choose_construct(self) -> None:
        if self.constructs.selectedItems():
            self.document.choose_construct(self.constructs.currentRow())

    def show_document(self) -> None:
        study = self.document.study
        facts = summarise(self.document.path, study, evident_source)
        figures = video_figures(study, self.document.construct)
        rows: list[Sequence[str]] = []
        for video, numbers in zip(facts["videos"], figures, strict=True):
            rows.append((video["name"], *numbers, "; ".join(video_remarks(video)) or "Ready"))
        self.videos.fill(rows)
        self._find.setVisible(any(video["missing"] for video in facts["videos"]))
        rows = []
        for each, summary in zip(study.constructs, facts["constructs"], strict=True):
            rows.append((each.name, each.low, each.high, f"{summary['n_answers']:,}", ""))
        self._other_fit.discard()
        self._directions = [summary["direction"] for summary in facts["constructs"]]
        self.constructs.fill(rows)
        self.rounds.fill(round_rows(study)[::-1])
        self._rounds.setVisible(bool(study.rounds))
        self.delete.setEnabled(len(study.constructs) > 1)
        self.constructs.selectRow(self.document.construct)
        self._advise()

    def _advise(self) -> None:
        if not self.isVisible():
            return
        study, label, index = self.document.study, self.document.label, self.document.construct
        construct, words = study.constructs[index], ""
        if label and len(label.fit.data):
            _, verdict, advice = self.document.verdict()
            words = f"{construct.name}: {verdict}. {advice}"
        elif answers_to_expect(study) and not study.answer_count(index):
            words = f"{construct.name}: Expect {effort_for(study, construct)} in all."
        self._effort.setText(words)
        self._show_directions()

    def _show_directions(self) -> None:
        """The document fits the chosen construct. Any others that need a fit follow in turn."""
        document, study = self.document, self.document.study
        if len(study.constructs) != len(self._directions):
            return  # a merge has just changed the study, and the page is about to start afresh
        if document.label and document.label_is_final:
            self._directions[document.construct] = direction_source(study, document.label)
        for index, (each, known) in enumerate(zip(study.constructs, self._directions, strict=True)):
            words = _DIRECTIONS[known] if known else "Working it out…"
            cell = QTableWidgetItem(words if each.named else "Sorted freely")
            self.constructs.setItem(index, _DIRECTION_COLUMN, cell)
        self.constructs.resizeColumnToContents(_DIRECTION_COLUMN)
        if None in self._directions and not self._other_fit.job:
            index = self._directions.index(None)
            if document.label_is_final or not document.task.named:
                self._other_fit.start(lambda done: (index, known_direction(study, index, done)))

    def _learn_direction(self, found: tuple[int, str]) -> None:
        index, source = found
        self._directions[index] = source
        self._show_directions()
