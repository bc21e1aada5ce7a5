"""Who answered how well, and how far people agree."""

from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tercet.engine.results.quality import Tally
from tercet.gui.actions.sentinel_dialog import edit_sentinels
from tercet.gui.document import Document
from tercet.gui.plots.success_plot import SuccessPlot
from tercet.gui.widgets.jobs import Job, Newest, Work
from tercet.gui.widgets.parts import (
    PAGE_MARGIN,
    Message,
    Table,
    button,
    card,
    column,
    frame,
    row,
    text,
    tooltip,
)
from tercet.gui.widgets.theme import colours
from tercet.study import Kind
from tercet.words import counted
from tercet.workflow.lab.agreement import SplitHalf, shared_agreement, split_half
from tercet.workflow.lab.quality import Person, assess_people
from tercet.workflow.lab.quality_table import (
    COLUMNS,
    HEADINGS,
    agreement_in_words,
    person_row,
    split_half_in_words,
)


class AnnotatorsPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.people: list[Person] = []
        self._assessing: Job | None = None
        self._halves = Newest(self, self._show_halves)
        self.table = Table("Annotators", HEADINGS)
        for index, about in enumerate(COLUMNS):
            if (item := self.table.horizontalHeaderItem(index)) and about.meaning:
                item.setToolTip(tooltip(about.meaning))
        self.table.itemSelectionChanged.connect(self._show_selection)
        self.summary = text(role="strong")
        self.exclude = button("Exclude", self._toggle_exclusion)
        self.plot, self.agreement, self.halves = SuccessPlot(), text(), text()
        sentinels = [button("Set sentinels…", lambda: edit_sentinels(document)) for _ in "12"]
        heading = row(self.summary, sentinels[0], self.exclude, grow=self.summary)
        advice = (
            "Tercet already gives careless answers little weight. Excluding someone removes "
            "theirs from the label. It can be taken back, and exports record it."
        )
        between = card(
            text("Between people", "strong"),
            self.agreement,
            self.halves,
            None,
            text(advice, "muted"),
        )
        between.setFixedWidth(380)
        curves = card(text("Success against difficulty", "strong"), self.plot, grow=self.plot)
        below = self._below = frame(row(curves, between, spacing=PAGE_MARGIN, grow=curves))
        both = column(card(heading, self.table, grow=self.table), below, spacing=PAGE_MARGIN)
        for part in (0, 1):
            both.setStretch(part, 1)
        self._content, self._message = frame(both), Message("", "", sentinels[1])
        self._stack = QStackedWidget()
        self._stack.addWidget(self._message)
        self._stack.addWidget(self._content)
        self.setLayout(column(self._stack, margin=PAGE_MARGIN))
        document.changed.connect(self._refresh)
        document.label_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._halves.discard()  # it would hold up the live label

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        study, label = self.document.study, self.document.label
        attributes = self.document.attributes
        if self._assessing:
            self._assessing.cancel()
        self.exclude.setEnabled(False)
        if not study.answer_count(self.document.construct):
            self._say("Nobody has answered yet", "Each person's pace and accuracy will show here.")
        elif label is None or len(label.values) != study.n_items:
            if self._stack.currentWidget() is self._message:
                self._say("Working out the label", "People's answers are judged against it.")
        else:
            self._assessing = Job(
                self,
                lambda _: (
                    assess_people(study, label, attributes),
                    shared_agreement(study, label.construct),
                ),
                lambda found: self._show_people(*found) if label is self.document.label else None,
            )

    def _say(self, title: str, advice: str) -> None:
        self._message.say(title, advice)
        self._stack.setCurrentWidget(self._message)

    def _show_people(self, people: list[Person], agreement: Tally) -> None:
        pass_mark, selected = self.document.study.settings.sentinel_pass, self._selected()
        self.people = sorted(people, key=lambda p: (not p.concerns(pass_mark), -p.n_answers))
        self._below.setVisible(self.document.task.named)  # both parts need a label
        for index, about in enumerate(COLUMNS):
            unused = self.document.task.main == Kind.SORT and all(
                about.cell(p) == "–" for p in people
            )
            self.table.setColumnHidden(index, unused)
        self.table.clearSelection()
        self.table.fill([person_row(person, pass_mark) for person in self.people])
        flagged = [person for person in people if person.concerns(pass_mark)]
        for index, person in enumerate(self.people):
            if person in flagged and (status := self.table.item(index, len(COLUMNS))):
                status.setForeground(QColor(colours().bad))
            if selected and person.name == selected.name:
                self.table.selectRow(index)
        counts = {"flagged": len(flagged), "excluded": sum(person.excluded for person in people)}
        remarks = [f"{count} {state}" for state, count in counts.items() if count]
        self.summary.setText(", ".join([counted(len(people), "annotator"), *remarks]))
        self.agreement.setText(agreement_in_words(agreement))
        self.halves.setText("Working out the split-half reliability…")
        self._stack.setCurrentWidget(self._content)
        self._show_selection()
        if self.isVisible():
            self._halves.discard()
            self._halves.request(self._split_half)

    def _split_half(self) -> Work:
        study, construct = self.document.study, self.document.construct
        return lambda progress: split_half(study, construct, progress)

    def _show_halves(self, halves: SplitHalf) -> None:
        self.halves.setText(split_half_in_words(halves))

    def _selected(self) -> Person | None:
        rows = self.table.selectionModel().selectedRows()
        return self.people[rows[0].row()] if rows else None

    def _show_selection(self) -> None:
        person = self._selected()
        self.exclude.setEnabled(person is not None)
        self.exclude.setText("Include again" if person and person.excluded else "Exclude")
        self.plot.show_people(self.people, [person] if person else self.people)

    def _toggle_exclusion(self) -> None:
        if person := self._selected():
            index, excluded = person.annotator, not person.excluded
            self.document.apply(
                lambda study: study.with_annotator_changed(index, excluded=excluded)
            )
