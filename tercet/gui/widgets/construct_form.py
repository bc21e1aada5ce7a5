"""The fields that describe a construct, and what each way of asking about it would take."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QRadioButton, QWidget

from tercet.gui.widgets.controls import choices, text
from tercet.gui.widgets.layouts import form
from tercet.study import MAX_NAME_LENGTH, Construct
from tercet.words import duration_in_words
from tercet.workflow.kinds.table import FREE_SORTS, TASKS, asked_by, task_name


class ConstructForm(QWidget):
    def __init__(self, tasks: Iterable[str] = TASKS) -> None:
        super().__init__()
        self.name, self.low, self.high = (
            QLineEdit(placeholderText=f"For example: {example}", maxLength=MAX_NAME_LENGTH)
            for example in ("arousal", "calm", "excited")
        )
        self.task = choices((task, TASKS[task].words) for task in tasks)
        self._fields = form(
            ("Construct", self.name),
            ("Low means", self.low),
            ("High means", self.high),
            ("People will", self.task),
        )
        self._fields.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._fields)
        self.setFocusProxy(self.name)
        self.task.currentIndexChanged.connect(self._show_what_applies)

    def show_construct(self, construct: Construct) -> None:
        for field in ("name", "low", "high"):
            getattr(self, field).setText(getattr(construct, field))
        self.task.setCurrentIndex(self.task.findData(task_name(construct)))

    def construct(self) -> Construct:
        typed = Construct(self.name.text(), self.low.text().strip(), self.high.text().strip())
        construct = asked_by(typed, self.task.currentData())
        if construct.named:
            return construct
        return replace(construct, name=typed.name.strip() or FREE_SORTS, low="", high="")

    def _show_what_applies(self) -> None:
        named = self.construct().named
        self.name.setPlaceholderText("For example: arousal" if named else FREE_SORTS)
        for field in (self.low, self.high):
            self._fields.setRowVisible(field, named)


class TaskTimes(QWidget):
    """Radio buttons, kept in step with the drop-down `tasks`, that say how long each task takes."""

    def __init__(self, tasks: QComboBox) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(2, 1)
        self.times, self.buttons = {}, {}
        for row, name in enumerate(name for name, task in TASKS.items() if task.suits):
            self.buttons[name] = choice = QRadioButton(name.capitalize())
            choice.setAutoExclusive(False)  # a mixed task is none of these
            choice.clicked.connect(lambda _, name=name: self._choose(name))
            self.times[name] = text(role="strong", wrap=False)
            grid.addWidget(choice, row, 0)
            grid.addWidget(self.times[name], row, 1)
            grid.addWidget(text(TASKS[name].suits, "muted", wrap=False), row, 2)
        self._tasks = tasks
        tasks.currentIndexChanged.connect(self._follow)
        self._follow()

    def show_times(self, seconds_for: Callable[[Construct], float]) -> None:
        for name, label in self.times.items():
            label.setText(duration_in_words(seconds_for(asked_by(Construct(""), name))))

    def _choose(self, name: str) -> None:
        self._tasks.setCurrentIndex(self._tasks.findData(name))
        self._follow()

    def _follow(self) -> None:
        for name, choice in self.buttons.items():
            choice.setChecked(name == self._tasks.currentData())
