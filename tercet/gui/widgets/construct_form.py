"""The fields that describe a construct."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from tercet.gui.widgets.parts import choices, form
from tercet.study import MAX_NAME_LENGTH, Construct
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
