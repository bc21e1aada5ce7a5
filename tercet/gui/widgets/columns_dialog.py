"""Asking what the columns of a table are, where Tercet cannot tell."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from tercet.gui.widgets.controls import Table, choices, text
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import first_rows
from tercet.io.formats.columns import column_key, to_number
from tercet.io.formats.roles import Roles, numbered
from tercet.progress import Progress

_N_ROWS = 8


class RoleChoices(NamedTuple):
    """What the columns of one kind of table may be."""

    advice: str
    titles: Mapping[str, str]  # of each role
    guess: Callable[[Sequence[str]], Roles]  # from the columns' keys
    check: Callable[[Roles], object]  # raises if the roles are not enough


def ask_for_roles(
    window: QWidget, path: Path, offered: RoleChoices, given: Callable[[Roles], object]
) -> None:
    def read(_: Progress) -> list[FirstRows]:
        return [FirstRows(*first_rows(path, headed, _N_ROWS)) for headed in (False, True)]

    def ask(tables: list[FirstRows]) -> None:
        ColumnsDialog(window, path, tables, offered, given).open()

    run_with_progress(window, "Reading the first rows", read, ask)


class FirstRows(NamedTuple):
    names: list[str]  # of the columns
    rows: list[list[str]]


class ColumnsDialog(FormDialog):
    """`tables` holds the top of the file, read first without a header and then with one."""

    def __init__(
        self,
        window: QWidget,
        path: Path,
        tables: Sequence[FirstRows],
        offered: RoleChoices,
        given: Callable[[Roles], object],
    ) -> None:
        self._tables, self._offered, self._given = tables, offered, given
        self.roles: dict[str, QComboBox] = {}
        self.headed = QCheckBox("The first row names the columns")
        self.headed.setChecked(any(name and to_number(name) is None for name in tables[1].names))
        self.table = Table("The first rows", [])
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        fields = text(offered.advice, "muted"), self.table, self.headed
        super().__init__(window, f"The columns of {path.name}", "Go on", self._go_on, *fields)
        self.resize(1000, 500)
        self.headed.toggled.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        names, rows = self._tables[self.headed.isChecked()]
        titles, guessed = self._offered.titles, self._offered.guess(list(map(column_key, names)))
        known = {column_key(name): role for role, name in guessed.items()}
        self.table.set_headings(names)
        self.table.fill([[""] * len(names), *rows])
        self.roles = {}
        for place, name in enumerate(names):
            box = choices([("", "Not used"), *titles.items()], f"What column {name} holds")
            box.setMaxVisibleItems(len(titles) + 1)
            box.setEnabled(bool(column_key(name)))
            box.setCurrentIndex(max(box.findData(known.get(column_key(name))), 0))
            self.table.setCellWidget(0, place, box)
            self.table.setColumnWidth(place, box.sizeHint().width())
            self.table.setRowHeight(0, box.sizeHint().height() + 8)
            self.roles[name] = box

    def _go_on(self) -> None:
        chosen = ((box.currentData(), name) for name, box in self.roles.items())
        roles = numbered(((role, name) for role, name in chosen if role), self._offered.titles)
        self._offered.check(roles)
        self._given(roles)
