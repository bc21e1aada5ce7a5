"""The Methods page: fit the answers in several ways, and see which predicts them best."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tercet.engine.fitting.comparison import MIN_QUESTIONS
from tercet.engine.results.method import Method
from tercet.gui.actions.export_dialog import export_label
from tercet.gui.document import Document
from tercet.gui.plots.figures import FIGURE_FILES, save_from_window
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.thumbnail_map import HINT, ThumbnailMap
from tercet.gui.widgets.controls import Table, button, text
from tercet.gui.widgets.dialogs import choose_target, showing_errors
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, card, column, row, stack
from tercet.gui.widgets.method_chooser import MethodChooser
from tercet.gui.widgets.number_field import check_fields
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Progress
from tercet.study import Study
from tercet.workflow.evaluation.comparing import Contender, compare_methods, ranked
from tercet.workflow.evaluation.method_names import COMPARED_METHODS, method_title
from tercet.workflow.label import Label
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import oriented
from tercet.workflow.setup.settings import with_settings

_EXPLANATION = (
    "Each method is fitted without a fifth of the answers, then tested on those. "
    "The fewer it gets wrong, the better."
)
_HEADINGS = ("Method", "Wrong when tested", "Verdict")


class MethodsPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.contenders: list[Contender] = []
        self._labels: dict[Method, Label] = {}
        self._compared: tuple[Study, int] | None = None  # the study and construct of the table

        compare_usual = partial(self._compare, COMPARED_METHODS, None)
        self.compare_button = button("Compare the published methods", compare_usual, "primary")
        self.chooser = MethodChooser(Method("ste", dimensions=2))
        self.try_button = button("Fit and add to the table", self._try_chosen)
        self.table = Table("Methods, best first", _HEADINGS)
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self._stale = text("The answers have changed since. Compare again to use them.", "bad")
        controls = card(
            text("Which method suits these answers?", "heading"),
            text(_EXPLANATION, "muted"),
            self.compare_button,
            self._stale,
            self.table,
            text("Or try one", "strong"),
            self.chooser,
            self.try_button,
            grow=self.table,
        )
        controls.setFixedWidth(440)

        self.plot, self.map = LabelPlot(), ThumbnailMap()
        self._views = stack(self.plot, self.map)
        self._title, self._hint = text(role="heading", wrap=False), text(HINT, "muted")
        self.use_button = button("Use for this study", self._use_chosen)
        self.export_button = button("Export this fit…", self._export_chosen)
        self.save_button = button("Save plot…", self._save_plot)
        actions = row(self._title, None, self.use_button, self.export_button, self.save_button)
        self._fitted = text(role="muted")
        self._results = card(actions, self._fitted, self._views, self._hint, grow=self._views)
        self._nothing = Message()
        right = column(self._nothing, self._results)
        self.setLayout(row(controls, right, spacing=12, margin=PAGE_MARGIN, grow=right))
        document.changed.connect(self._refresh)
        self._refresh()

    @property
    def chosen(self) -> Contender | None:
        index = self.table.selected_row
        return None if index is None else self.contenders[index]

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _is_current(self) -> bool:
        if self._compared is None:
            return False
        then, now = self._compared[0], self.document.study
        tables = ("answers", "retractions", "annotators", "items")
        return all(getattr(then, table) is getattr(now, table) for table in tables)

    def _refresh(self) -> None:
        if self._compared and self._compared[1] != self.document.construct:
            self.table.fill([])
            self.contenders, self._compared = [], None
        enough = len(self.document.study.evidence(self.document.construct)) >= MIN_QUESTIONS
        for action in (self.compare_button, self.try_button):
            action.setEnabled(enough)
        if enough:
            advice = (
                "Compare the published methods, or fit two dimensions to see the frames as a map."
            )
            self._nothing.say("Nothing compared yet", advice)
        else:
            advice = "Answer some questions on the Annotate page, or import answers."
            self._nothing.say("Too few answers to compare methods", advice)
        self._nothing.setVisible(not self.contenders)
        self._results.setVisible(bool(self.contenders))
        self.table.horizontalHeader().setVisible(bool(self.contenders))
        self._stale.setVisible(bool(self.contenders) and not self._is_current())
        self._show_chosen()

    def _try_chosen(self) -> None:
        with showing_errors(self):
            check_fields(self.chooser)
            self._compare([self.chooser.method()], self.chooser.method())

    def _compare(self, methods: Sequence[Method], to_show: Method | None) -> None:
        study, construct, live = self.document.study, self.document.construct, self.document.label
        kept = self.contenders if self._is_current() else []
        wanted = dict.fromkeys([*(old.method for old in self.contenders), *methods])
        missing = [method for method in wanted if method not in {old.method for old in kept}]

        def work(progress: Progress) -> list[tuple[Contender, Label]]:
            data, seed = evidence_of(study, construct), study.settings.seed
            new = compare_methods(data, missing, seed=seed, progress=progress) if missing else []
            facing = live.values if live else None
            return [
                (one, oriented(study, construct, one.fit, facing)) for one in ranked(kept + new)
            ]

        def show(results: list[tuple[Contender, Label]]) -> None:
            self.table.clearSelection()
            self._compared = study, construct
            self.contenders = [contender for contender, _ in results]
            self._labels = {contender.method: label for contender, label in results}
            self.table.fill([_cells(contender) for contender in self.contenders])
            self.table.selectRow(list(self._labels).index(to_show) if to_show else 0)
            self._refresh()

        run_with_progress(self, "Fitting and testing", work, show, engine=True)

    def _show_chosen(self) -> None:
        chosen = self.chosen
        for action in (self.use_button, self.export_button, self.save_button):
            action.setEnabled(chosen is not None)
        if chosen is None or self._compared is None:
            return
        method, study = chosen.method, self._compared[0]
        label, is_map = self._labels[method], method.dimensions > 1
        shown = ": its two widest dimensions" if method.dimensions > 2 else ""
        self._title.setText(method_title(method) + shown)
        expected = chosen.expected_violations
        by_noise = "" if math.isnan(expected) else f" Its model of noise expects {expected:.1%}."
        wrong = f"{chosen.fit.violations:.1%}"
        self._fitted.setText(f"Fitted to all the answers, it contradicts {wrong}.{by_noise}")
        self._views.setCurrentWidget(self.map if is_map else self.plot)
        self._hint.setVisible(is_map)
        # A study keeps only a method's name, so it cannot use another parameter.
        plain = Method(method.name)
        self.use_button.setVisible(not is_map and method.parameter in (None, plain.parameter_value))
        self.use_button.setEnabled(method.name != self.document.study.settings.method)
        if is_map:
            self.map.show_map(self.document.path, study, label.values)
        else:
            self.plot.show_label(study, label)

    def _use_chosen(self) -> None:
        if chosen := self.chosen:
            self.document.apply(lambda study: with_settings(study, method=chosen.method.name))

    def _export_chosen(self) -> None:
        if chosen := self.chosen:
            export_label(self.document, chosen.method)

    def _save_plot(self) -> None:
        suggestion = self.document.file_beside(" method.png")
        if path := choose_target(self, "Save the plot", suggestion, FIGURE_FILES):
            save_from_window(self, self.map if self.map.isVisible() else self.plot, path)


def _cells(contender: Contender) -> list[str]:
    held_out = contender.held_out
    wrong = f"{held_out.violations:.1%} ± {held_out.standard_error:.1%}"
    verdict = {"best": "Best", "worse": "Clearly worse"}.get(contender.verdict, "About as good")
    return [method_title(contender.method), wrong, verdict]
