"""Reading files of answers, and asking what their columns are where Tercet cannot tell."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tercet.gui.widgets.columns_dialog import RoleChoices, ask_for_roles
from tercet.gui.widgets.dialogs import clarify
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.answer_files import AnswerFile
from tercet.io.formats.layouts import GIVEN
from tercet.io.formats.roles import ROLES, Roles, shape_of
from tercet.io.formats.table import NoHeaderError
from tercet.workflow.exchange.importing import read_files

type Read = Callable[[list[AnswerFile]], object]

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
    offered = RoleChoices(_HOW, ROLES, GIVEN.roles, partial(shape_of, words=ROLES.__getitem__))
    ask_for_roles(window, example, offered, partial(read_asking, window, paths, done))
