"""The part of a new study's set-up for items that are not video."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from tercet.gui.widgets.parts import column, form
from tercet.study import MAX_ITEMS, MIN_ITEMS


class ItemsForm(QWidget):
    """Images are counted already. How many bare items there are is the user's to say."""

    changed = Signal()

    def __init__(self, count: int, bare: bool, ordered: bool) -> None:
        super().__init__()
        self.bare = bare
        self.count = QSpinBox(minimum=MIN_ITEMS, maximum=MAX_ITEMS, value=min(count, MAX_ITEMS))
        self.ordered = QCheckBox("The items are in time order, like the frames of a video")
        self.ordered.setChecked(ordered)
        self.count.valueChanged.connect(self.changed)
        self.ordered.toggled.connect(self.changed)
        fields = form(("Items", self.count))
        self.setLayout(column(fields, self.ordered))
        fields.setRowVisible(self.count, bare)
