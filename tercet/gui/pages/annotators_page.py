"""Who answered how well, and how far people agree."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QHideEvent
from PySide6.QtWidgets import QPushButton, QScrollArea, QTabWidget

from tercet.gui.actions import removal
from tercet.gui.actions.crowd_dialog import save_pay_list
from tercet.gui.actions.sentinel_dialog import edit_sentinels
from tercet.gui.document import Document, DocumentView
from tercet.gui.plots.success_plot import SuccessPlot
from tercet.gui.widgets.controls import Table, button, explain, text, tooltip
from tercet.gui.widgets.jobs import LatestJob
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, card, column, frame, row, stack
from tercet.gui.widgets.theme import colours
from tercet.study import Study
from tercet.words import counted
from tercet.workflow.lab.agreement import TABLE_TITLE, table_rows
from tercet.workflow.lab.findings import Findings, first_findings, with_halves
from tercet.workflow.lab.quality import Person
from tercet.workflow.lab.quality_table import COLUMNS, HEADINGS, person_row
from tercet.workflow.lab.rounds import visits_by_person


class AnnotatorsPage(DocumentView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, document.changed)
        self.people: list[Person] = []
        self.found: Findings | None = None
        self._examined: tuple[Study, int] | None = None
        self._work = LatestJob(self, self._show)
        self.table = Table("Annotators", HEADINGS)
        for index, about in enumerate(COLUMNS):
            if (item := self.table.horizontalHeaderItem(index)) and about.meaning:
                item.setToolTip(tooltip(about.meaning))
        self.table.itemSelectionChanged.connect(self._show_selection)
        self.summary = text(role="strong")
        self.exclude = self._on_person("Exclude", removal.toggle_exclusion)
        self.rename = self._on_person("Rename…", removal.rename_annotator)
        self.delete = self._on_person("Delete…", removal.delete_annotator)
        self.plot, self.agreement = SuccessPlot(), text()
        self.agreement.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.agreement.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.pairs = Table(TABLE_TITLE)
        explain(self.pairs, f"{TABLE_TITLE}.")
        self.pairs.setSelectionMode(Table.SelectionMode.NoSelection)
        self.pay = button("Who to pay…", lambda: save_pay_list(document))
        sentinels_button = partial(button, "Set sentinels…", lambda: edit_sentinels(document))
        actions = self.pay, sentinels_button(), self.rename, self.delete, self.exclude
        heading = row(self.summary, *actions, grow=self.summary)
        advice = (
            "Tercet already gives a guesser's answers little weight. Excluding someone removes "
            "theirs from the label. It can be taken back, and exports record it."
        )
        explain(self.exclude, advice)
        lines = QScrollArea(widgetResizable=True)
        lines.setFrameShape(QScrollArea.Shape.NoFrame)
        lines.setStyleSheet("QScrollArea, QScrollArea QWidget { background: transparent; }")
        lines.setAccessibleName("Between people")
        lines.setWidget(self.agreement)
        between = card(text("Between people", "strong"), lines, grow=lines)
        between.setFixedWidth(500)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Details")
        self.tabs.tabBar().setProperty("role", "pages")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setExpanding(False)
        self.tabs.addTab(self.pairs, "Person by person")
        self.tabs.addTab(self.plot, "Success against difficulty")
        details = card(self.tabs, grow=self.tabs)
        below = self._below = frame(row(details, between, spacing=PAGE_MARGIN, grow=details))
        both = column(card(heading, self.table, grow=self.table), below, spacing=PAGE_MARGIN)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self._content, self._message = frame(both), Message("", "", sentinels_button())
        self._stack = stack(self._message, self._content)
        self.setLayout(column(self._stack, margin=PAGE_MARGIN))

    def hideEvent(self, event: QHideEvent) -> None:
        if self._work.job:  # it would hold up the live label
            self._work.discard()
            self._examined = None

    def _on_person(self, words: str, action: Callable[[Document, int], object]) -> QPushButton:
        def act() -> None:
            if person := self._selected():
                action(self.document, person.annotator)

        return button(words, act)

    def show_document(self) -> None:
        study, construct = self.document.study, self.document.construct
        last = self._examined
        if last and last[0] is study and last[1] == construct:
            return
        self._work.discard()
        self._examined, self.found = (study, construct), None
        self._show_selection()
        if not study.answer_count(construct):
            self._say("Nobody has answered yet", "Each person's pace and accuracy will show here.")
            return
        if self._stack.currentWidget() is self._message or not last or last[1] != construct:
            self._say("Working out the label", "People's answers are judged against it.")
        self.agreement.setText("Working it out…")
        self._work.request(lambda: partial(first_findings, study, construct))

    def _say(self, title: str, advice: str) -> None:
        self._message.say(title, advice)
        self._stack.setCurrentWidget(self._message)

    def _show(self, found: Findings) -> None:
        study, self.found = self.document.study, found
        lines, rows = found.lines(study), table_rows(found.between)
        if found.halves is None and not found.attributes:
            lines.append("Working out the split-half reliability…")
            self._work.request(lambda: partial(with_halves, study, found))
        self.agreement.setText("\n\n".join(lines))
        if found.halves:
            return
        self.tabs.setTabVisible(0, bool(rows))
        if rows:
            self.pairs.set_headings(rows[0])
            self.pairs.fill(rows[1:])
        self._show_people(found.people)

    def _show_people(self, people: list[Person]) -> None:
        pass_mark, selected = self.document.study.settings.sentinel_pass, self._selected()
        self.people = sorted(people, key=lambda p: (not p.concerns(pass_mark), -p.n_answers))
        self._below.setVisible(self.document.task.named)  # both of its cards need a label
        for index, about in enumerate(COLUMNS):
            unused = self.document.task.main.in_bins and all(about.cell(p) == "–" for p in people)
            self.table.setColumnHidden(index, unused)
        self.table.clearSelection()
        visits = visits_by_person(self.document.study)
        self.pay.setVisible(bool(visits))
        rows = [person_row(each, pass_mark, visits.get(each.annotator, ())) for each in self.people]
        self.table.fill(rows)
        flagged = [person for person in people if person.concerns(pass_mark)]
        for index, person in enumerate(self.people):
            if person in flagged and (status := self.table.item(index, len(COLUMNS))):
                status.setForeground(QColor(colours().bad))
            if selected and person.name == selected.name:
                self.table.selectRow(index)
        counts = {"flagged": len(flagged), "excluded": sum(person.excluded for person in people)}
        remarks = [f"{count} {state}" for state, count in counts.items() if count]
        self.summary.setText(", ".join([counted(len(people), "annotator"), *remarks]))
        self._stack.setCurrentWidget(self._content)
        self._show_selection()

    def _selected(self) -> Person | None:
        index = self.table.selected_row
        return None if index is None else self.people[index]

    def _show_selection(self) -> None:
        person = self._selected()
        for each in (self.exclude, self.rename, self.delete):
            each.setEnabled(bool(person and self.found))
        self.exclude.setText("Include again" if person and person.excluded else "Exclude")
        self.plot.show_people(self.people, [person] if person else self.people)
