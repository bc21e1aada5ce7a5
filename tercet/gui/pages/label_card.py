"""The live label, and what it says about when to stop."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tercet.engine.results.measures import correlation
from tercet.engine.results.panel import Estimate
from tercet.gui.document import Document, DocumentView
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.widgets.controls import button, set_role, text
from tercet.gui.widgets.layouts import Message, Statistic, column, frame, row, stack
from tercet.words import shown
from tercet.workflow.evaluation.demo import demo_truths
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.effort import figure_in_words, interval_in_words


class LiveCard(DocumentView):
    """A card beside the questions: the count of answers, and a plot or why there is none yet."""

    def __init__(self, document: Document, *plots: QWidget) -> None:
        super().__init__(document, document.label_changed, document.changed)
        self.setProperty("role", "card")
        self.answers = Statistic("Answers")
        self._empty = Message()
        self._empty.setStyleSheet("QScrollArea, QScrollArea QWidget { background: transparent; }")
        self._stack = stack(self._empty, *plots)

    @property
    def _awaits_fit(self) -> bool:
        document = self.document
        return document.fitting and document.study.answer_count(document.construct) > 0

    def _say(self, title: str, advice: str) -> None:
        self._empty.say(title, advice)
        self._stack.setCurrentWidget(self._empty)


class LabelCard(LiveCard):
    def __init__(self, document: Document) -> None:
        self.plot = LabelPlot()
        super().__init__(document, self.plot)
        self.violations = Statistic(
            "Violations",
            "The share of answers that the label contradicts. "
            "Tercet asks close calls on purpose, so a quarter or more is usual.",
        )
        self.precision = Statistic(
            "Precision",
            "Would more answers from these people change the label? Its expected correlation with "
            "their average view, and a 90% interval.",
        )
        self.reliability = Statistic(
            "Reliability",
            "Would other people give the same label? Its expected correlation with the average "
            "view of all such people, and a 90% interval.",
        )
        self.verdict, self.advice = text(role="strong"), text(role="muted")
        self._truth = text(role="muted")
        keep = button("High is up", lambda: set_direction(document, self._sign), "link")
        flip = button("Flip it", lambda: set_direction(document, -self._sign), "link")
        unknown = text("The direction is unknown: the label may be upside down.")
        self.direction = frame(
            row(unknown, keep, flip, spacing=0, margin=8, grow=unknown), "notice"
        )
        self._steady = self._truth_shown = False
        self.turn = button("High is at the bottom. Turn the plot over", self._draw_upright, "link")
        keeps_its_room = self.turn.sizePolicy()
        keeps_its_room.setRetainSizeWhenHidden(True)  # or the plot would change its size
        self.turn.setSizePolicy(keeps_its_room)
        self.turn.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        plot = column(self._stack, self.turn, spacing=0, grow=self._stack)
        figures = row(self.answers, self.violations, self.precision, self.reliability)
        remarks = column(self.verdict, self.advice, self._truth, spacing=2)
        self.setLayout(column(figures, plot, self.direction, remarks, margin=16, grow=plot))
        self.setMinimumWidth(340)

    @property
    def _sign(self) -> int:
        """-1 if the curve is drawn as the label's mirror image, and otherwise 1."""
        return -1 if self.plot.upside_down else 1

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_upright()

    def show_count(self) -> None:
        document, session = self.document, self.document.session
        count = session.n_total if session else document.study.answer_count(document.construct)
        self.answers.value.setText(f"{count:,}")

    def show_document(self) -> None:
        document, label = self.document, self.document.label
        study, session = document.study, document.session
        self.show_count()
        fit = document.figures.fit if document.figures else None
        self.violations.value.setText(shown(fit.violations if fit else None, "{:.0%}"))
        estimates = (fit.precision_estimate, fit.reliability_estimate) if fit else (Estimate(),) * 2
        for figure, estimate in zip((self.precision, self.reliability), estimates, strict=True):
            figure.value.setText(figure_in_words(estimate.value))
            figure.detail.setText("" if math.isnan(estimate.value) else interval_in_words(estimate))
        good, verdict, advice = document.verdict()
        self.verdict.setText(verdict)
        set_role(self.verdict, "good" if good else "strong")
        self.advice.setText(advice)
        truths = demo_truths(study, document.construct)
        truth = None if truths is None else truths[0]
        drawn = label is not None and len(label.fit.data) > 0
        # While someone answers, a few questions settle the direction.
        self.direction.setVisible(bool(drawn and label and not (label.direction_known or session)))
        self._truth.setVisible(drawn and truth is not None)
        if label is None or not drawn:
            self._steady = self._truth_shown = False
            self.turn.hide()
            if self._awaits_fit:
                self._say("Working out the label", "You can go on answering meanwhile.")
            else:
                self._say("No label yet", "It takes shape here as answers come in.")
            return
        self._stack.setCurrentWidget(self.plot)
        # Until the direction is known, there is no telling which way up to draw the truth.
        self._truth_shown |= label.direction_known
        overlays = {"Truth": truth} if truth is not None and self._truth_shown else {}
        self.plot.show_label(study, label, overlays, steady=self._steady)
        self._steady = True
        self.turn.setVisible(self.plot.upside_down and label.direction_known)
        if truth is not None:
            match = shown(abs(correlation(label.values, truth)), "{:.2f}")
            self._truth.setText(f"The demo knows the truth. Their correlation is {match}.")

    def _draw_upright(self) -> None:
        self._steady = False
        self.refresh()


def set_direction(document: Document, sign: int) -> None:
    """Record that the label is the right way up (+1) or upside down (-1)."""
    if label := document.label:
        document.apply(lambda study: with_direction(study, label.construct, sign * label.values))
