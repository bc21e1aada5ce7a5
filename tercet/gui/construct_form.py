"""The fields that describe a construct."""

from PySide6.QtWidgets import QLineEdit, QWidget

from tercet.gui.widgets import form
from tercet.study import Construct
from tercet.workflow.create import MAX_NAME_LENGTH


class ConstructForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.low, self.high = (
            QLineEdit(placeholderText=f"For example: {example}", maxLength=MAX_NAME_LENGTH)
            for example in ("arousal", "calm", "excited")
        )
        fields = form(("Construct", self.name), ("Low means", self.low), ("High means", self.high))
        fields.setContentsMargins(0, 0, 0, 0)
        self.setLayout(fields)
        self.setFocusProxy(self.name)

    def construct(self) -> Construct:
        return Construct(self.name.text(), self.low.text().strip(), self.high.text().strip())
