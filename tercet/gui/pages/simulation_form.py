"""The fields that say what to simulate."""

from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from tercet.engine.results.method import MAX_RESTARTS
from tercet.engine.results.planning import DEFAULT_TARGET
from tercet.engine.tuning import TUNING
from tercet.gui.widgets.controls import choices, explain
from tercet.gui.widgets.dialogs import choose_file
from tercet.gui.widgets.layouts import column, form, frame, row
from tercet.gui.widgets.number_field import NumberField, WholeNumberField, check_fields
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.trace import TRACE_FILES
from tercet.study import MAX_ITEMS
from tercet.workflow.evaluation import simulation_plan as plans
from tercet.workflow.evaluation.method_names import (
    COMPARED_METHODS,
    PAPER_METHODS,
    method_title,
    shaped,
)
from tercet.workflow.evaluation.simulation_plan import Noise, Plan, Signal

_SIGNALS = {
    plans.VARIED: "A mix of kinds and paces",
    "cuts": "Scenes with cuts",
    "plateaus": "Plateaus and ramps",
    "peaks": "Calm, with rare peaks",
    "smooth": "Slow and smooth",
    "noise": "Unrelated frames",
}
_NOISES = {
    "standard": "Like typical crowd workers",
    "hard": "Wrong one time in five",
    "logistic": "Logistic noise",
    "constant": "Constant noise",
    "paper": "The six published levels",
}
_QUESTIONS = {
    "active": "Most informative first",
    "random": "At random, as published",
    "active random": "Both",
}


class _Level(NamedTuple):
    """The field for a noise that has a level."""

    prefix: str
    limits: tuple[float, float]
    step: float
    first: float


_LEVELS = {
    "logistic": _Level("Slope σ = ", (0.1, 1000), 1, 20),
    "constant": _Level("Chance of being right: ", (0.5, 1), 0.05, 0.8),
}


class SimulationForm(QWidget):
    def __init__(self, frames: int = plans.DEFAULT_FRAMES, own: Signal | None = None) -> None:
        """`own` is a further signal to offer, such as the open study's label."""
        super().__init__()
        self.signal = choices(_SIGNALS.items(), letters=16)
        self.noise = choices(_NOISES.items(), letters=16)
        self.questions = choices(_QUESTIONS.items(), "How questions are chosen", letters=8)
        self.kind = choices((kind, kind.capitalize()) for kind in plans.SIMULATED_KINDS)
        self.kind.setAccessibleName("Kind of question")
        self._own: dict[int, Signal] = {}
        self.signal.addItem("From a file…")
        if own:
            self._offer(own)
        self.frames = WholeNumberField(minimum=plans.MIN_FRAMES, maximum=MAX_ITEMS, step=60)
        self.frames.setSuffix(" frames (seconds)")
        explain(self.frames, "At the usual frame a second, 180 frames are 3 minutes.")
        self.frames.setValue(frames)
        self.annotators = WholeNumberField(minimum=1, maximum=plans.MAX_ANNOTATORS)
        self.agreement = NumberField(minimum=0.05, maximum=1, step=0.05)
        self.agreement.setValue(TUNING.usual_agreement)
        explain(
            self.agreement,
            "The correlation between two people. For emotion in films it is about 0.4.",
        )
        self.level = NumberField()
        self.target = NumberField(decimals=3, minimum=0.5, maximum=0.999, step=0.005)
        self.target.setValue(DEFAULT_TARGET)
        explain(self.target, "The correlation with the truth that the label is to reach.")
        self.answers = QLineEdit(placeholderText="Automatic, or 500 2000 0.5%")
        explain(self.answers, "Numbers of answers, or percentages of all triplets.")
        self.repeats = WholeNumberField(minimum=1, maximum=plans.MAX_REPEATS, value=Plan.repeats)
        self.restarts = WholeNumberField(minimum=0, maximum=MAX_RESTARTS)
        self.restarts.setSpecialValueText("As needed")
        self.methods = {method: QCheckBox(method_title(method)) for method in COMPARED_METHODS}
        boxes = QGridLayout()
        boxes.setContentsMargins(0, 0, 0, 0)
        for place, (method, box) in enumerate(self.methods.items()):
            box.setChecked(method.name == "auto")
            boxes.addWidget(box, *divmod(place, 2))
        self._form = form(
            ("Signal", self.signal),
            ("Length", self.frames),
            ("Annotators", self.annotators),
            ("Agreement", self.agreement),
            ("Errors", self.noise),
            ("Noise level", self.level),
            ("Target", self.target),
            ("Questions", frame(row(self.kind, self.questions, grow=self.questions))),
            ("Methods", frame(boxes)),
            ("Restarts", self.restarts),
            ("Answers", self.answers),
            ("Repeats", self.repeats),
        )
        self.setLayout(column(self._form))
        self.signal.activated.connect(self._signal_chosen)
        self.noise.currentIndexChanged.connect(self._show_level)
        self.annotators.valueChanged.connect(self._show_agreement)
        self._show_level()
        self._show_agreement()

    def plan(self) -> Plan:
        """Raises InputError where the fields do not make one."""
        check_fields(self)
        signal = self._own.get(self.signal.currentIndex())
        kind = self.noise.currentData()
        level = self.level.value() if kind in _LEVELS else None
        methods = [method for method, box in self.methods.items() if box.isChecked()]
        return Plan(
            [signal or Signal(self.signal.currentData(), self.frames.value())],
            plans.PAPER_GRID["noises"] if kind == "paper" else [Noise(kind, level)],
            shaped(methods, [1], self.restarts.value() or None),
            self.questions.currentData().split(),
            *plans.parse_budgets(self.answers.text()),
            self.repeats.value(),
            self.target.value(),
            annotators=self.annotators.value(),
            agreement=self.agreement.value() if self.annotators.value() > 1 else None,
            kind=self.kind.currentData(),
        )

    def use_paper_grid(self) -> None:
        grid = plans.PAPER_GRID
        self.annotators.setValue(1)
        self.kind.setCurrentIndex(0)
        self.noise.setCurrentIndex(self.noise.findData("paper"))
        self.questions.setCurrentIndex(self.questions.findData("random"))
        self.answers.setText(" ".join(f"{100 * share:.5g}%" for share in grid["fractions"]))
        self.answers.setCursorPosition(0)
        self.repeats.setValue(grid["repeats"])
        for method, box in self.methods.items():
            box.setChecked(method in PAPER_METHODS)

    def _offer(self, signal: Signal) -> int:
        index = self.signal.count() - 1
        self.signal.insertItem(index, signal.name)
        self._own[index] = signal
        return index

    def _signal_chosen(self, index: int) -> None:
        if index < self.signal.count() - 1:
            self._select(index)
            return
        self._select(0)
        title = "Choose a signal: a time column, and a value for each frame"
        if file := choose_file(self, title, TRACE_FILES):
            run_with_progress(
                self,
                f"Reading {file.name}",
                lambda _: plans.named_signal(file, 0),
                lambda signal: self._select(self._offer(signal)),
            )

    def _select(self, index: int) -> None:
        self.signal.setCurrentIndex(index)
        self.frames.setEnabled(index not in self._own)
        if index in self._own:
            self.frames.setValue(self._own[index].frames)

    def _show_agreement(self) -> None:
        self._form.setRowVisible(self.agreement, self.annotators.value() > 1)

    def _show_level(self) -> None:
        kind = self.noise.currentData()
        self._form.setRowVisible(self.level, kind in _LEVELS)
        if field := _LEVELS.get(kind):
            self.level.setPrefix(field.prefix)
            self.level.setRange(*field.limits)
            self.level.setSingleStep(field.step)
            self.level.setValue(field.first)
