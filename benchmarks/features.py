"""Each job of a lab's lead through the window, the command line and Python, at three sizes.

    xvfb-run -a -s "-screen 0 1280x800x24" python -m benchmarks.features [SIZE ...]

Gives seconds, and for the window also its longest stall. `limit` fits 2 million answers there.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

import tercet
from benchmarks.sized_studies import SIZES, Size, make_study
from benchmarks.window import now, settle, wait
from tercet.gui.actions import (
    crowd_dialog,
    export_dialog,
    import_dialog,
    removal,
    study_actions,
)
from tercet.gui.actions.import_dialog import merge_copies
from tercet.gui.shell.window import MainWindow
from tercet.gui.widgets.application import application, tune_interpreter
from tercet.gui.widgets.jobs import running_jobs

COMMANDS = {
    "export": "export s.h5 cli.csv",
    "views": "export s.h5 views.csv --format views",
    "plot": "plot s.h5 cli.png",
    "report": "report s.h5 cli.html",
    "annotators": "annotators s.h5",
    "skip": "skip s.h5 --video 'video 1' --start 10 --end 20",
    "pack": "pack s.h5 away",
    "merge": "merge s.h5 s-away",
    "browser pack": "crowd s.h5 cli-round --people 10 --yes",
    "import": "import s.h5 s.csv",
    "undo": "import s.h5 s.csv --undo",
}


def in_python() -> dict:
    return {
        "export": lambda: tercet.open("s.h5").export("python.csv"),
        "browser pack": lambda: tercet.open("s.h5").browser_pack("python-round", 10),
        "import": lambda: tercet.open("s.h5").import_answers("s.csv"),
    }


def in_window(window: MainWindow) -> dict:
    def on_study(action, *arguments):
        return lambda: action(window.document, *arguments)

    return {
        "open": lambda: window.open_study(Path("s.h5").resolve()),
        "export": on_study(export_dialog.export_label),
        "review": lambda: window.workspace.show_page("Review"),
        "plot": lambda: window.workspace.show_page("Review").side._save(),
        "report": on_study(study_actions.report),
        "study page": lambda: window.workspace.show_page("Study"),
        "pack": on_study(study_actions.pack),
        "merge": on_study(merge_copies),
        "browser pack": on_study(crowd_dialog.make_browser_pack),
        "import": on_study(import_dialog.import_answers, [Path("s.csv").resolve()]),
        "undo": on_study(removal.undo_import),
    }


def go_ahead() -> None:
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, QMessageBox):
        assert dialog.icon() != QMessageBox.Icon.Critical, dialog.text()
        next(
            b for b in dialog.buttons() if dialog.buttonRole(b) == dialog.ButtonRole.AcceptRole
        ).click()
    elif hasattr(dialog, "action") and not running_jobs():
        if dialog.windowTitle() == "Make a pack":
            dialog.findChild(QLineEdit).setText("window")
        dialog.action.click()


def through_window(action) -> str:
    """Until its jobs, and the refit after them, have ended."""
    beats, busy_at = [now()], [now()]

    def done() -> bool:
        beats.append(now())
        if running_jobs() or QApplication.activeModalWidget() or len(beats) < 3:
            busy_at[0] = now()
        return now() - busy_at[0] > 0.5

    QTimer.singleShot(0, action)
    wait(done)
    stall = max(later - earlier for earlier, later in pairwise(beats))
    return f"{busy_at[0] - beats[0]:.2f} s, stall {1000 * stall:.0f} ms"


def timed(action) -> str:
    began = time.perf_counter()
    action()
    return f"{time.perf_counter() - began:.2f} s"


def at_the_limit(window: MainWindow) -> None:
    make_study(Path("s.h5"), Size(100, 1000, 2_000_000, 200), fitted=False)
    window.open_study(Path("s.h5").resolve())
    wait(lambda: window.document and window.document.first_fit)
    job, began = window.document.first_fit, now()
    for _ in range(6):
        until = now() + 10
        wait(lambda until=until: now() > until or not job.running)
        print(f"limit, after {now() - began:.0f} s: {job.done_share:.0%} done", flush=True)
    job.cancel()
    print("limit, cancelling:", timed(settle))


def measure(window: MainWindow, size: str) -> None:
    shutil.copy(make_study(Path("s.h5").resolve(), SIZES[size]), "kept")
    for name, action in in_window(window).items():
        print(f"{size}, window, {name}: {through_window(action)}", flush=True)
    window.close_study()
    shutil.copy("kept", "s.h5")
    for name, words in COMMANDS.items():
        command = [sys.executable, "-m", "tercet", *shlex.split(words)]
        seconds = timed(lambda command=command: subprocess.check_output(command))
        print(f"{size}, command, {name}: {seconds}", flush=True)
    shutil.copy("kept", "s.h5")
    for name, action in in_python().items():
        print(f"{size}, Python, {name}: {timed(action)}", flush=True)


def main() -> None:
    tune_interpreter(application())
    QFileDialog.getSaveFileName = lambda _, __, suggestion, ___: (suggestion, "")
    QFileDialog.getExistingDirectory = lambda *_: str(Path.cwd())
    QFileDialog.getOpenFileNames = lambda *_: ([str(Path("s-window/s-window.h5").resolve())], "")
    QDesktopServices.openUrl = lambda _: True
    user = QTimer(interval=20)
    user.timeout.connect(lambda: QTimer.singleShot(0, go_ahead))
    user.start()
    for size in sys.argv[1:] or SIZES:
        with TemporaryDirectory() as folder, chdir(folder):
            os.environ["XDG_CONFIG_HOME"] = folder
            window = MainWindow()
            window.show()
            window.warm_up()
            settle()
            at_the_limit(window) if size == "limit" else measure(window, size)
            window.close()
            settle()


if __name__ == "__main__":
    main()
