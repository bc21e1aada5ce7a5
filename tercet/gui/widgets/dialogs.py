"""Messages, questions, file choosers, and the dialog that every form is shown in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QWidget,
)

from tercet.errors import InputError, TercetError, UnsettledError
from tercet.gui.widgets.controls import Note, choices, text
from tercet.gui.widgets.layouts import Element, column
from tercet.gui.widgets.number_field import NumberField, check_fields
from tercet.gui.widgets.preferences import preference, set_preference
from tercet.io.media.streams import MEDIA_SUFFIXES
from tercet.progress import Cancelled
from tercet.workflow.log import log_path, log_unexpected

_ANY_FILE = ";;All files (*)"
STUDY_FILES = "Tercet studies (*.h5 *.hdf5)"
VIDEO_FILES = f"Videos and sound ({' '.join(f'*{s} *{s.upper()}' for s in sorted(MEDIA_SUFFIXES))})"


def _box(parent: QWidget | None, icon: QMessageBox.Icon, message: str) -> QMessageBox:
    box = QMessageBox(icon, "Tercet", "", parent=parent or QApplication.activeWindow())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def error_in_words(error: BaseException) -> str:
    """What to tell the user. An error that we did not expect also goes to the log."""
    if isinstance(error, TercetError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    return (
        "Something went wrong that Tercet did not expect. Your saved answers are safe. "
        f"The details are in {log_unexpected(error)}"
    )


def show_error(parent: QWidget | None, error: BaseException) -> None:
    if isinstance(error, Cancelled):
        return
    message = error_in_words(error)
    showing = (box for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox))
    if any(box.isVisible() and box.text() == message for box in showing):
        return  # a fault in a timer or in painting would otherwise bury the window
    box = _box(parent, QMessageBox.Icon.Warning, message)
    box.addButton(QMessageBox.StandardButton.Ok)
    if str(log_path()) in message:
        box.addButton("Show the log", QMessageBox.ButtonRole.HelpRole).clicked.connect(show_log)
    box.open()


@contextmanager
def showing_errors(parent: QWidget) -> Iterator[None]:
    """Show a TercetError from the block in a dialog, and carry on after the block."""
    try:
        yield
    except TercetError as error:
        show_error(parent, error)


def show_log() -> None:
    log_path().parent.mkdir(parents=True, exist_ok=True)
    reveal(log_path().parent)


def reveal(path: Path) -> None:
    """Open a file or folder in the system's own program for it."""
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        tell(None, f"You will find it at {path}")


def tell(parent: QWidget | None, message: str) -> None:
    _box(parent, QMessageBox.Icon.Information, message).open()


def confirm(parent: QWidget, question: str, action: str) -> bool:
    box = _box(parent, QMessageBox.Icon.Question, question)
    accepted: list[bool] = []
    go_ahead = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    go_ahead.clicked.connect(lambda: accepted.append(True))
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    return bool(accepted)


def start_folder() -> str:
    return preference("folder", str(Path.home()))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    set_preference("folder", str(Path(name).parent))
    return Path(name)


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    """`kinds` is a Qt filter, such as "Tables (*.csv *.xlsx)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, start_folder(), kinds + _ANY_FILE)
    return _remembered(name)


def choose_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, start_folder(), kinds + _ANY_FILE)
    return [path for path in map(_remembered, names) if path]


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, start_folder())
    if name:
        set_preference("folder", name)
    return Path(name) if name else None


def choose_target(parent: QWidget, title: str, suggestion: Path, kinds: str) -> Path | None:
    """Where to save. A name typed with no extension gets that of the chosen kind."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds)
    path = _remembered(name)
    if path is None or path.suffix:
        return path
    suffix = kind.partition("(*")[2].rstrip(")").partition(" ")[0]
    path = path.with_suffix(suffix or suggestion.suffix)
    # The chooser asked about the name as typed, not about this one.
    if path.exists() and not confirm(parent, f"{path.name} already exists.", "Replace it"):
        return None
    return path


class FormDialog(QDialog):
    """Fields above Cancel and one action. If `submit` raises, the dialog stays and says why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        action: str,
        submit: Callable[[], object],
        *fields: Element,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self._submit = submit
        self.problem = Note()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.action = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        self.action.setProperty("role", "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*fields, self.problem, buttons, spacing=12, margin=20))
        self.action.setDefault(True)  # only now, or a button among the fields would take Enter

    def accept(self) -> None:
        try:
            check_fields(self)
            self._submit()
        except Cancelled:
            return
        except TercetError as error:
            self.problem.say(str(error))
            return
        super().accept()


def clarify(parent: QWidget, error: Exception, retry: Callable[[str, Any], object]) -> None:
    """Ask an UnsettledError's question, then call `retry(name, answer)`. Show any other error."""
    if not isinstance(error, UnsettledError):
        show_error(parent, error)
        return
    among = choices((each, each) for each in error.choices)
    number = NumberField(decimals=3, maximum=5_000)
    number.setSpecialValueText(" ")  # start blank, or users would accept a number unread
    field = among if error.choices else number
    field.setAccessibleName(error.question)

    def go_on() -> None:
        if not (error.choices or number.value()):
            raise InputError("Type a number above 0.")
        answer = among.currentData() if error.choices else number.value()
        QTimer.singleShot(0, parent, lambda: retry(error.name, answer))

    FormDialog(parent, "Tercet", "Go on", go_on, text(error.question), field).open()
    number.selectAll()
