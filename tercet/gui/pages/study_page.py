"""The study as a whole: its videos and constructs, and the lead's actions on it."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from tercet.gui.actions import removal, study_actions
from tercet.gui.actions.crowd_dialog import make_browser_pack
from tercet.gui.actions.media_notice import find_videos
from tercet.gui.actions.merging import merge_copies
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.actions.wording_dialog import edit_wording
from tercet.gui.document import Document
from tercet.gui.widgets.parts import PAGE_MARGIN, Table, button, card, column, row, text, tooltip
from tercet.workflow.lab.rounds import ROUND_HEADINGS, round_rows
from tercet.workflow.results.effort import answers_to_expect, effort_for, stopping_advice
from tercet.workflow.results.summary import summarise, video_figures, video_remarks

_DIRECTIONS = {"set": "Set by you", "answers": "From answers", "unknown": "Unknown"}


class StudyPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.videos = Table("Videos", ("Name", "Length", "Rate", "Frames", "Compared", "State"))
        self.videos.setToolTip(
            tooltip("Compared: the share of frames in an answer about the selected construct.")
        )
        self.constructs = Table("Constructs", ("Name", "Low", "High", "Answers", "Direction"))
        self._effort = text(role="muted")
        self._find = self._button("Find moved videos…", find_videos)
        add_videos = self._button("Add videos…", study_actions.add_videos)
        add_construct = self._button("Add a construct…", study_actions.add_construct)
        change = self._button("Edit…", study_actions.edit_construct)
        self.remove = button(
            "Remove…", lambda: removal.remove_video(document, self.videos.currentRow())
        )
        self.erase = button(
            "Erase…", lambda: removal.erase_video(document, self.videos.currentRow())
        )
        self.remove.setToolTip(
            tooltip("For a video that was added by mistake, and has no answers.")
        )
        self.erase.setToolTip(
            tooltip("For withdrawn consent: the video's answers, frames and backups go too.")
        )
        self.delete = self._button("Delete…", removal.delete_construct)
        self._offer_removal()
        self.videos.itemSelectionChanged.connect(self._offer_removal)
        self.constructs.itemSelectionChanged.connect(self._choose_construct)
        self.constructs.itemActivated.connect(lambda _: study_actions.edit_construct(document))
        lists = row(
            card(
                row(text("Videos", "strong"), None, self.remove, self.erase, add_videos),
                self.videos,
                self._find,
            ),
            card(
                row(text("Constructs", "strong"), None, change, self.delete, add_construct),
                self.constructs,
                self._effort,
            ),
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
        parts = lists, self._rounds, tasks
        self.setLayout(column(*parts, spacing=PAGE_MARGIN, margin=PAGE_MARGIN, grow=lists))
        document.changed.connect(self._refresh)
        document.prepared.connect(self._refresh)
        document.label_changed.connect(self._advise)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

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

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        study = self.document.study
        facts = summarise(self.document.path, study)
        self.videos.fill(
            [
                (video["name"], *figures, "; ".join(video_remarks(video)) or "Ready")
                for video, figures in zip(
                    facts["videos"], video_figures(study, self.document.construct), strict=True
                )
            ]
        )
        self._find.setVisible(any(video["missing"] for video in facts["videos"]))
        self.constructs.fill(
            [
                (
                    each.name,
                    each.low,
                    each.high,
                    f"{told['n_answers']:,}",
                    _DIRECTIONS[told["direction"]] if each.named else "Sorted freely",
                )
                for each, told in zip(study.constructs, facts["constructs"], strict=True)
            ]
        )
        self.rounds.fill(round_rows(study)[::-1])
        self._rounds.setVisible(bool(study.rounds))
        self.delete.setEnabled(len(study.constructs) > 1)
        self.constructs.selectRow(self.document.construct)
        self._advise()

    def _advise(self) -> None:
        document, advice = self.document, ""
        construct = document.study.constructs[document.construct]
        if not self.isVisible():
            return
        if document.label and len(document.label.fit.data):
            advice = "{1}. {2}".format(*stopping_advice(document.study, document.label))
        elif answers_to_expect(document.study) and not document.study.answer_count(
            document.construct
        ):
            advice = f"Expect {effort_for(document.study, construct)} in all."
        self._effort.setText(advice and f"{construct.name}: {advice}")
