"""Fields for choosing how a label is fitted."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tercet.engine.results.method import (
    MAX_DIMENSIONS,
    MAX_RESTARTS,
    PARAMETER_RANGE,
    PARAMETERS,
    TITLES,
    Method,
)
from tercet.gui.widgets.controls import choices, explain
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.number_field import NumberField, WholeNumberField


class MethodChooser(QWidget):
    """Shows only the fields that the chosen method has."""

    changed = Signal()

    def __init__(self, method: Method) -> None:
        super().__init__()
        self.name = choices(TITLES.items())
        self.parameter = NumberField(decimals=3, step=0.5)
        self.parameter.setRange(*PARAMETER_RANGE)
        self.dimensions = WholeNumberField(minimum=1, maximum=MAX_DIMENSIONS)
        explain(self.dimensions, "1 gives a label over time, and 2 a map of the frames.")
        self.restarts = WholeNumberField(minimum=0, maximum=MAX_RESTARTS)
        self.restarts.setSpecialValueText("As needed")
        explain(self.restarts, "Random starts, of which the best is kept. The paper: 30.")
        self._form = form(
            ("Method", self.name),
            ("Parameter", self.parameter),
            ("Dimensions", self.dimensions),
            ("Restarts", self.restarts),
        )
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._form)
        self.name.currentIndexChanged.connect(self._show_fields)
        for box in (self.parameter, self.dimensions, self.restarts):
            box.valueChanged.connect(lambda _: self.changed.emit())
        self._show_method(method)

    def method(self) -> Method:
        name = self.name.currentData()
        if name == "auto":
            return Method()
        value = self.parameter.value()
        is_own = name in PARAMETERS and value != round(PARAMETERS[name][1], 3)
        restarts = self.restarts.value() or None
        return Method(name, self.dimensions.value(), restarts, value if is_own else None)

    def _show_method(self, method: Method) -> None:
        self.name.setCurrentIndex(self.name.findData(method.name))
        self._show_fields()
        if method.parameter is not None:
            self.parameter.setValue(method.parameter)
        self.dimensions.setValue(method.dimensions)
        self.restarts.setValue(method.restarts or 0)

    def _show_fields(self) -> None:
        name = self.name.currentData()
        if name in PARAMETERS:
            symbol, default = PARAMETERS[name]
            self.parameter.setPrefix(f"{symbol} = ")
            self.parameter.setValue(default)
        self._form.setRowVisible(self.parameter, name in PARAMETERS)
        self._form.setRowVisible(self.dimensions, name != "auto")
        self._form.setRowVisible(self.restarts, name != "auto")
        self.changed.emit()
