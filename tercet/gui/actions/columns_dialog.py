"""Reading files of answers, and asking what their columns are where Tercet cannot tell."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from tercet.gui.widgets.controls import Table, choices, text
from tercet.gui.widgets.dialogs import FormDialog, clarify
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile, first_rows
from tercet.io.formats.columns import column_key, to_number
from tercet.io.formats.layouts import GIVEN
from tercet.io.formats.roles import ROLES, Roles, numbered, shape_of
from tercet.io.formats.table import NoHeaderError
from tercet.progress import Progress
from tercet.workflow.exchange.importing import read_files

type Read = Callable[[list[AnswerFile]], object]

_N_ROWS = 8
_HOW = (
    "Choose what each column holds, and leave the rest. For a triplet, that is the reference, the "
    "two options and which was chosen. With no reference, the chosen one shows more."
)


def read_asking(
    window: QWidget, paths: Sequence[Path], done: Read, roles: Roles | None = None
) -> None:
    """Read the files and pass them to `done`, asking the user whatever they leave open."""
    known = roles or {}

    def retry(role: str, value: str) -> None:
        read_asking(window, paths, done, {**known, role: value})

    def failed(error: Exception) -> None:
        if isinstance(error, NoHeaderError) and not known:
            ask_columns(window, paths, done, error.path)
        else:
            clarify(window, error, retry)

    read = partial(read_files, paths, columns=[known])
    run_with_progress(window, "Reading the answers", read, done, failed)


def ask_columns(window: QWidget, paths: Sequence[Path], done: Read, example: Path) -> None:
    def read(_: Progress) -> list[FirstRows]:
        return [FirstRows(*first_rows(example, headed, _N_ROWS)) for headed in (False, True)]

    def ask(tables: list[FirstRows]) -> None:
        ColumnsDialog(window, example, tables, partial(read_asking, window, paths, done)).open()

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
        given: Callable[[Roles], object],
    ) -> None:
        self._tables, self._given = tables, given
        self.roles: dict[str, QComboBox] = {}
        self.headed = QCheckBox("The first row names the columns")
        self.headed.setChecked(any(name and to_number(name) is None for name in tables[1].names))
        self.table = Table("The first rows", [])
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        fields = text(_HOW, "muted"), self.table, self.headed
        super().__init__(window, f"The columns of {path.name}", "Go on", self._go_on, *fields)
        self.resize(1000, 500)
        self.headed.toggled.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        names, rows = self._tables[self.headed.isChecked()]
        known = {
            column_key(name): role
            for role, name in GIVEN.roles(list(map(column_key, names))).items()
        }
        self.table.set_headings(names)
        self.table.fill([[""] * len(names), *rows])
        self.roles = {}
        for place, name in enumerate(names):
            box = choices([("", "Not used"), *ROLES.items()], f"What column {name} holds")
            box.setMaxVisibleItems(len(ROLES) + 1)
            box.setEnabled(bool(column_key(name)))
            box.setCurrentIndex(max(box.findData(known.get(column_key(name))), 0))
            self.table.setCellWidget(0, place, box)
            self.table.setColumnWidth(place, box.sizeHint().width())
            self.table.setRowHeight(0, box.sizeHint().height() + 8)
            self.roles[name] = box

    def _go_on(self) -> None:
        roles = numbered(
            (box.currentData(), name) for name, box in self.roles.items() if box.currentData()
        )
        shape_of(roles, ROLES.__getitem__)
        self._given(roles)
