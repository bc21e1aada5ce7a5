"""What each kind of question would take, for a lead who is choosing among them."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QGridLayout, QRadioButton, QWidget

from tercet.gui.widgets.parts import text
from tercet.study import Construct
from tercet.words import duration_in_words
from tercet.workflow.kinds.table import TASKS, asked_by


class KindPlans(QWidget):
    """Follows the choice of task in `tasks`, and makes it."""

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
            for column, part in enumerate(
                (choice, self.times[name], text(TASKS[name].suits, "muted", wrap=False))
            ):
                grid.addWidget(part, row, column)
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
