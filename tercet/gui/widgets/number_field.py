"""The one field for numbers. What is typed stays as typed, and is either used or refused.

Qt's own spin boxes drop any key that would make the number invalid, so 216000 becomes 21600.
"""

import re
from decimal import Decimal

from PySide6.QtCore import QEvent, QLocale, QSignalBlocker
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QStackedWidget, QToolTip, QWidget

from tercet.errors import InputError
from tercet.gui.widgets.controls import set_role, tooltip

_PROBLEM = "problem"
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?")


def flag(field: QWidget, problem: str) -> None:
    """Mark a field as wrong, or with no `problem` as right. The words go after its name."""
    field.setProperty(_PROBLEM, problem)
    set_role(field, "bad" if problem else "")


def check_fields(form: QWidget) -> None:
    """Refuse a form in which a field that applies is flagged. Call this before reading it."""
    for field in form.findChildren(QWidget):
        if field.property(_PROBLEM) and field.isEnabled() and _applies(field, form):
            raise InputError(_in_words(field))


def _applies(field: QWidget, form: QWidget) -> bool:
    """A hidden row does not, but one on another tab does."""
    while field is not form and (parent := field.parentWidget()):
        if field.isHidden() and not isinstance(parent, QStackedWidget):
            return False
        field = parent
    return True


def _in_words(field: QWidget) -> str:
    name = field.accessibleName()
    return f"{f'“{name}”' if name else 'The number'} {field.property(_PROBLEM)}."


class NumberField(QDoubleSpinBox):
    """While the text is flagged, `value` is the one from before the typing began."""

    def __init__(
        self,
        minimum: float = 0,
        maximum: float = 99,
        value: float = 0,
        step: float = 1,
        suffix: str = "",
        decimals: int = 2,
    ) -> None:
        self._refused: str | None = None  # the text as typed, while it is flagged
        self._kept = 0.0
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(decimals)
        self.setRange(minimum, maximum)
        self.setSingleStep(step)
        self.setSuffix(suffix)
        self.setValue(value)
        self.lineEdit().textEdited.connect(self._judge)
        self.editingFinished.connect(self._finish)

    def setValue(self, value: float) -> None:
        self._accept()
        super().setValue(value)
        self._kept = super().value()

    def stepBy(self, steps: int) -> None:
        self._accept()
        super().stepBy(steps)
        self._kept = super().value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return QValidator.State.Acceptable, text, position

    def valueFromText(self, text: str) -> float:
        number = self._read(text)
        return self._kept if isinstance(number, str) else number

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() == self.specialValueText():  # a number that is typed replaces the words
            self.selectAll()
        super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        """Qt writes the value over the text on Enter, on losing the focus and on being shown."""
        handled = super().event(event)
        if self._refused is not None and self.text() != self._refused:
            with QSignalBlocker(self.lineEdit()):
                self.lineEdit().setText(self._refused)
        return handled

    def _read(self, text: str) -> float | str:
        """The number, or what is wrong with the text."""
        typed = text.removeprefix(self.prefix()).removesuffix(self.suffix()).strip()
        if (words := self.specialValueText()) and (text == words or not typed):
            return self.minimum()
        digits, decimals = typed.replace("\N{MINUS SIGN}", "-"), self.decimals()
        if _IN_THOUSANDS.fullmatch(digits):
            if decimals and _PLAIN.fullmatch(digits):
                either = digits.replace(",", ""), digits.replace(",", ".")
                return f"could be {either[0]} or {either[1]}. Type it without the comma"
            digits = re.sub(r"[,\s]", "", digits)
        if not _PLAIN.fullmatch(digits):
            return f"must be a number, not “{typed}”" if typed else "needs a number"
        number = Decimal(digits.replace(",", "."))
        if not self.minimum() <= float(number) <= self.maximum():
            low, high = (f"{end:,.12g}" for end in (self.minimum(), self.maximum()))
            return f"must be from {low} to {high}, not {typed}"
        # To many people 1.000 is a thousand.
        if not decimals and (number % 1 or re.search(r"\.\d{3}", digits)):
            return f"must be a whole number, not {typed}"
        if number.scaleb(decimals) % 1:
            return f"must be a multiple of {10**-decimals:g}, not {typed}"
        return float(number)

    def _judge(self, text: str) -> None:
        if isinstance(problem := self._read(text), str):
            self._refused = text
            flag(self, problem)
        else:
            self._accept()

    def _accept(self) -> None:
        self._refused = None
        flag(self, "")

    def _finish(self) -> None:
        self._kept = super().value()
        if self._refused is not None and self.isVisible():
            below = self.mapToGlobal(self.rect().bottomLeft())
            QToolTip.showText(below, tooltip(_in_words(self)), self)


class WholeNumberField(NumberField):
    def __init__(
        self, minimum: int = 0, maximum: int = 99, value: int = 0, step: int = 1, suffix: str = ""
    ) -> None:
        super().__init__(minimum, maximum, value, step, suffix, decimals=0)

    def value(self) -> int:
        return round(super().value())
