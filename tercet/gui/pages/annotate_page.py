"""Questions beside the live label."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from tercet.gui.actions.import_dialog import import_answers
from tercet.gui.document import Document
from tercet.gui.pages.explore.side_card import AttributesCard
from tercet.gui.pages.label_card import LabelCard
from tercet.gui.questions.panel import QuestionPanel
from tercet.gui.widgets.controls import button, text
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, centred, column, frame, row
from tercet.gui.widgets.name_form import NameForm
from tercet.gui.widgets.preferences import preference, set_preference
from tercet.study import MIN_ITEMS, name_key
from tercet.words import counted
from tercet.workflow.evaluation.demo import (
    DISCOVERY_DEMO,
    LABEL_DEMO,
    SIMULATED_NAME,
    demo_truths,
    simulated_response,
)
from tercet.workflow.results.effort import effort_for
from tercet.workflow.sitting.session import PREPARED_AHEAD, Session
from tercet.workflow.sources.table import has_pictures

_SIMULATE = "Watch a simulated annotator"


class AnnotatePage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._name = self._code = ""
        self.name_form = NameForm(document.words, self._start_as_user)
        self.panel = QuestionPanel(document)
        self.card, self.attributes_card = LabelCard(document), AttributesCard(document)
        self.attributes_card.hide()  # both cards at once would stretch the window
        self._no_pictures = Message(
            "These items have no pictures",
            "Their answers come from another tool. The Review page shows the label.",
            button("Import answers…", lambda: import_answers(document), "primary"),
        )
        self._ask_name = centred(self.name_form, 460)
        self._stack = QStackedWidget()
        for part in (self._ask_name, self.panel, self._no_pictures):
            self._stack.addWidget(part)

        self._who = text(role="muted")
        self._change = button("Change", self._forget_name, "link")
        self.simulate_button = button(_SIMULATE, self._toggle_simulation)
        self._simulation = QTimer(self, interval=30)
        self._simulation.timeout.connect(self._simulate_one)
        self._simulate_until = 0
        people = row(self._who, self._change, grow=self._who)
        cards = column(self.card, self.attributes_card)
        side = frame(column(cards, self.simulate_button, people, spacing=8, grow=cards))
        halves = QSplitter(childrenCollapsible=False, handleWidth=PAGE_MARGIN)
        halves.addWidget(self._stack)
        halves.addWidget(side)
        halves.setSizes([7600, 2400])  # the pictures need all the room that they can get
        self.setLayout(column(halves, margin=PAGE_MARGIN))
        self.panel.moved_on.connect(self._show_counts)
        self.panel.moved_on.connect(document.take_in)
        document.changed.connect(self._refresh)
        document.preparing.connect(self._refresh)
        document.prepared.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._simulation.isActive():
            self._toggle_simulation()
        self.document.finalise()

    def _start_as_user(self, name: str) -> None:
        self._start(name)
        set_preference("annotator", name.strip())

    def _start(self, name: str) -> None:
        self._follow(name)
        self._name, self._code = name, ""
        self._refresh()

    def _follow(self, name: str) -> None:
        document = self.document
        session = Session(document.store, document.construct, name, rng=document.rng)
        self.panel.set_session(document.follow(session))

    def _forget_name(self) -> None:
        self._name, self._code, self.document.session = "", "", None
        self._refresh()

    def _refresh(self) -> None:
        document, study = self.document, self.document.study
        if not self.isVisible() or self.panel.unsaved:
            return
        if self._code:  # the lead may have renamed or deleted this person since
            self._name = next((p.name for p in study.annotators if p.code == self._code), "")
        if self._name and (document.session is None or document.session is not self.panel.session):
            self._follow(self._name)
        if not has_pictures(study):
            self._stack.setCurrentWidget(self._no_pictures)
        elif self._name:
            self._stack.setCurrentWidget(self.panel)
        else:
            self._offer_start()
        construct = study.constructs[document.construct]
        self.card.setVisible(construct.named)
        self.attributes_card.setVisible(not construct.named)
        self.simulate_button.setVisible(demo_truths(study, document.construct) is not None)
        self._who.setText(f"Answering as {self._name}" if self._name else "")
        self._who.setVisible(bool(self._name))
        self._change.setVisible(bool(self._name))
        self._show_counts()
        self.card.refresh()

    def _offer_start(self) -> None:
        study, form = self.document.study, self.name_form
        form.offer(study, preference("annotator"))
        form.start_button.setEnabled(study.n_items >= MIN_ITEMS)
        frames = counted(study.n_items, "frame")
        if all(video.complete for video in study.videos):
            construct = study.constructs[self.document.construct]
            effort = effort_for(study, construct)
            form.note.setText(f"A good label for {frames} takes {effort} in all. Stop at any time.")
        elif study.n_items >= MIN_ITEMS:
            form.note.setText(f"You can start on the {frames} that are ready. The rest will join.")
        else:
            form.note.setText("You can start as soon as the first frames are ready.")
        self._stack.setCurrentWidget(self._ask_name)

    def _show_counts(self) -> None:
        people, key = self.document.study.annotators, name_key(self._name)
        self._code = next((person.code for person in people if name_key(person.name) == key), "")
        self.card.show_count()
        self.attributes_card.show_count()
        if session := self.panel.session:
            self.panel.status.setText(f"{counted(session.n_mine, 'answer')} saved")

    def _toggle_simulation(self) -> None:
        """The simulated annotator answers under its own name, so it can be told from people."""
        starting = not self._simulation.isActive()
        self.simulate_button.setText("Stop the simulated annotator" if starting else _SIMULATE)
        self.document.questions_ahead = 4 * PREPARED_AHEAD if starting else PREPARED_AHEAD
        self.panel.setEnabled(not starting)
        self._change.setEnabled(not starting)
        if starting:
            self._start(SIMULATED_NAME)
            self._simulate_until = self.panel.session.n_mine if self.panel.session else 0
            sorts = any(kind.in_bins for kind in self.document.task.kinds)
            self._simulate_until += (DISCOVERY_DEMO if sorts else LABEL_DEMO).n_answers
            self._simulation.start()
        else:
            self._simulation.stop()
            self._forget_name()

    def _simulate_one(self) -> None:
        document, session = self.document, self.panel.session
        truth = demo_truths(document.study, document.construct)
        if session is None or session.question is None or truth is None:
            self._toggle_simulation()
        elif self.panel.unsaved or session.n_mine >= self._simulate_until:
            self.panel.unsaved = None
            self._toggle_simulation()
        # There is nothing to watch until the first fit, which may have to be compiled.
        elif (
            session.n_total < 5
            or document.attributes
            or (document.label and len(document.label.fit.data))
        ):
            settings = document.study.settings
            answer = simulated_response(session.question, truth, document.rng, settings=settings)
            self.panel.submit(answer, timed=False)
