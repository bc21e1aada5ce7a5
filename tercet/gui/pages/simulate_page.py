"""The Simulate page, which answers "how many answers will my video need?"."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from tercet.errors import InputError
from tercet.gui.document import Document
from tercet.gui.pages.simulation_form import SimulationForm
from tercet.gui.plots.figures import FIGURE_FILES, save_from_window
from tercet.gui.plots.simulation_plot import VIEWS, SimulationPlot, simulation_figure
from tercet.gui.widgets.controls import Note, Table, button, choices, text
from tercet.gui.widgets.dialogs import choose_target, error_in_words, start_folder
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.layouts import PAGE_MARGIN, Message, card, column, frame, row
from tercet.gui.widgets.progress import JobProgress
from tercet.progress import Cancelled, Progress
from tercet.workflow.evaluation.processes import core_count
from tercet.workflow.evaluation.simulating import Series, Simulation, run_plan
from tercet.workflow.evaluation.simulation_plan import DEFAULT_FRAMES, Signal

_INVITATION = (
    "Say how long your video is, then press Simulate. Simulated annotators answer about a known "
    "signal, so the label can be checked against the truth."
)


def form_for(document: Document | None) -> SimulationForm:
    own = None
    if document and document.label:
        with suppress(InputError):  # too short or flat to be a signal
            own = Signal.of("This study's label", document.label.scaled("unit").values)
    return SimulationForm(document.study.n_items if document else DEFAULT_FRAMES, own)


class SimulatePage(QWidget):
    def __init__(self, form: SimulationForm, leave: Callable[[], object]) -> None:
        super().__init__()
        self.form = form
        self.simulation: Simulation | None = None
        self._arrived: deque[Simulation] = deque(maxlen=1)  # from the job's thread
        self._timer = QTimer(self, interval=400)
        self._timer.timeout.connect(self._show_arrived)

        self.back_button = button("← Back", leave, "link")
        heading = text("How many answers will my video need?", "heading", wrap=False)
        bar = row(self.back_button, heading, None, spacing=12)
        bar.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 8)
        fields = QScrollArea(widgetResizable=True)
        fields.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        fields.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        fields.setWidget(form)
        for widget in (form, fields.viewport()):
            widget.setAutoFillBackground(False)
        fields.setStyleSheet("QScrollArea { background: transparent; }")
        self.run_button = button("Simulate", self.run, "primary")
        self.run_button.setAutoDefault(True)
        self.paper_button = button("Use the published grid", form.use_paper_grid, "link")
        self.problem = Note()
        controls = card(
            fields, self.problem, row(self.paper_button, None, self.run_button), grow=fields
        )
        controls.setFixedWidth(form.sizeHint().width() + 52)

        self.progress = JobProgress()
        self.advice, self._detail = text(role="heading"), text(role="muted")
        self.table = Table(
            "Answers needed", ("Method", "Noise", "Answers needed", "In the worst run")
        )
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.view = choices(VIEWS.items(), "What to plot")
        self.view.currentIndexChanged.connect(self._show_chosen)
        self.plot = SimulationPlot()
        self.csv_button = button("Save table…", self._save_table)
        self.plot_button = button("Save plot…", self._save_plot)
        tools = row(self.view, None, self.csv_button, self.plot_button)
        self._results = card(
            self.advice, self._detail, self.table, self.plot, tools, grow=self.plot
        )
        self._results.hide()
        self._nothing = Message("Plan before you pay", _INVITATION)
        right = column(self.progress, self._nothing, self._results, spacing=12)
        for widget in (self._nothing, self._results):
            right.setStretchFactor(widget, 1)
        body = row(controls, right, spacing=12, margin=PAGE_MARGIN, grow=right)
        self.setLayout(column(frame(bar, "bar"), body, spacing=0, grow=body))

    def run(self) -> None:
        try:
            plan = self.form.plan()
        except InputError as error:
            self.problem.say(str(error))
            return
        self.problem.say("")
        self._show(None)
        self._nothing.say(
            "Simulating", "Results appear as runs finish. The first may take a minute."
        )
        arrived = self._arrived

        def work(progress: Progress) -> Simulation:
            return run_plan(plan, core_count(), progress, arrived.append)

        job = Job(self, work, self._finished, self._stopped)
        self.destroyed.connect(job.cancel)
        self.progress.watch(job, f"Simulating {plan.n_trials:,} studies")
        self.run_button.setEnabled(False)
        self._timer.start()

    def _finished(self, simulation: Simulation | None) -> None:
        self._timer.stop()
        self._arrived.clear()
        self.run_button.setEnabled(True)
        if self.progress.cancel_button.hasFocus():
            self.run_button.setFocus()
        self.progress.hide()
        self._nothing.say("Plan before you pay", _INVITATION)
        self._show(simulation)

    def _stopped(self, error: Exception) -> None:
        """The runs that finished stay on show."""
        self._finished(self._arrived.pop() if self._arrived else self.simulation)
        if not isinstance(error, Cancelled):
            self.problem.say(error_in_words(error))

    def _show_arrived(self) -> None:
        if self._arrived:
            self._show(self._arrived.pop())

    def _show(self, simulation: Simulation | None) -> None:
        self.simulation = simulation
        self._nothing.setVisible(simulation is None)
        self._results.setVisible(simulation is not None)
        if simulation is None:
            self.table.fill([])
            return
        self.table.fill([_cells(series, simulation.plan.target) for series in simulation.series])
        rows, header = self.table.rowCount(), self.table.horizontalHeader().sizeHint().height()
        peek = 12 if rows > 4 else 0  # a strip of the next row shows that there are more
        self.table.setFixedHeight(header + self.table.rowHeight(0) * min(rows, 4) + peek)
        self.table.setVisible(rows > 1)
        if self.table.selectedItems():
            self._show_chosen()
        else:
            self.table.selectRow(0)

    def _show_chosen(self) -> None:
        index = self.table.selected_row
        if self.simulation is None or index is None:
            return
        plan, series = self.simulation.plan, self.simulation.series[index]
        self.advice.setText(series.advice(plan.target))
        done = len(series.rho)
        runs = f"{done} of {plan.repeats} runs so far. " if done < plan.repeats else ""
        self._detail.setText(runs + series.caution(plan.target))
        self.plot.show_results(self.simulation, self.view.currentData(), series)

    def _target(self, title: str, name: str, kinds: str) -> Path | None:
        return choose_target(self, title, Path(start_folder()) / name, kinds)

    def _save_table(self) -> None:
        path = self._target("Save the table", "simulation.csv", "CSV table (*.csv)")
        if path and self.simulation:
            self.simulation.write_csv(path, replace=True)

    def _save_plot(self) -> None:
        path = self._target("Save the plot", "simulation.png", FIGURE_FILES)
        if path and self.simulation:
            figure = simulation_figure(self.simulation, self.view.currentData())
            figure.deleteLater()
            save_from_window(self, figure, path)


def _cells(series: Series, target: float) -> list[str]:
    needed = (series.answers_needed(target, worst) for worst in (False, True))
    counts = (f"{count:,}" if count else f"Over {series.answers[-1]:,.0f}" for count in needed)
    return [series.way, str(series.noise).capitalize(), *counts]
