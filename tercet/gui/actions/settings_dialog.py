"""The study's settings, a tab for each group."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QPlainTextEdit, QTabWidget, QWidget

from tercet.gui.document import Document
from tercet.gui.widgets.controls import choices
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.layouts import form, frame
from tercet.gui.widgets.number_field import NumberField
from tercet.workflow.setup.settings import OPTIONS, Option, with_settings


class Field(NamedTuple):
    widget: QWidget
    read: Callable[[], Any]


def edit_settings(document: Document) -> None:
    settings, tabs = document.study.settings, QTabWidget(usesScrollButtons=False)
    offered = [option for option in OPTIONS if option.applies(document.study)]
    fields = {option.name: _field(option, getattr(settings, option.name)) for option in offered}
    as_shown = {name: read() for name, (_, read) in fields.items()}
    for group, options in itertools.groupby(offered, lambda option: option.group):
        layout = form(*((option.title, fields[option.name].widget) for option in options))
        layout.setContentsMargins(16, 16, 16, 16)
        tabs.addTab(frame(layout), group)

    def save() -> None:
        # Save only what was changed, since a field rounds a value that was set more finely.
        changes = {name: read() for name, (_, read) in fields.items() if read() != as_shown[name]}
        document.save(lambda study: with_settings(study, **changes))
        document.prepare_if_needed()

    FormDialog(document.window, "Study settings", "Save", save, tabs).open()


def _field(option: Option, value: Any) -> Field:
    if option.choices:
        box = choices(option.choices)
        box.setCurrentIndex(box.findData(value))
        return Field(box, box.currentData)
    if option.limits:
        return _number(option, option.limits, value)
    if option.group == "Keys":
        key = QKeySequenceEdit(QKeySequence(value))
        key.setMaximumSequenceLength(1)
        return Field(key, lambda: key.keySequence().toString())
    editor = QPlainTextEdit(value, tabChangesFocus=True, placeholderText=option.hint)
    return Field(editor, editor.toPlainText)


def _number(option: Option, limits: tuple[float, float], value: float) -> Field:
    factor = 100 if option.unit == "%" else 1
    fine = limits[1] * factor <= 1
    whole = isinstance(value, int) or option.unit in ("%", "min")
    box = NumberField(decimals=0 if whole else 3 if fine else 1)
    box.setRange(limits[0] * factor, limits[1] * factor)
    box.setSingleStep(0.01 if fine else 1)
    box.setSuffix(f" {option.unit}".rstrip())
    box.setSpecialValueText(option.zero)
    box.setValue(value * factor)
    return Field(box, lambda: type(value)(box.value() / factor))
