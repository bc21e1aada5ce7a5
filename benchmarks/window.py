"""One measurement of the real window, in a process of its own. Prints JSON.

    python -m benchmarks.window launch | answer STUDY | jobs STUDY VIDEO | soak STUDY

benchmarks.speed runs these. Memory is read from /proc, so they need Linux.
"""

import json
import os
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from benchmarks.sized_studies import SIZES
from tercet.gui.shell.window import MainWindow
from tercet.gui.widgets.application import application, tune_interpreter
from tercet.gui.widgets.jobs import running_jobs
from tercet.study import Kind

now = time.perf_counter


def wait(until: Callable[[], object]) -> None:
    """Run the event loop, idle between events as in the app."""
    loop, poll = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    poll.timeout.connect(lambda: until() and loop.quit())
    poll.start()
    loop.exec()
    poll.stop()


def settle() -> None:
    wait(lambda: not running_jobs())


class Painted(QObject):
    """When a widget was last painted, taken once the whole repaint is over."""

    def __init__(self, widget) -> None:
        super().__init__(widget)
        self.at = 0.0
        widget.installEventFilter(self)

    def eventFilter(self, _, event) -> bool:
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: setattr(self, "at", now()))
        return False


def longest_stall_ms(action: Callable[[], object]) -> float:
    """The longest time in which the window took no event, from `action` to the end of its jobs."""
    beats = [now()]
    QTimer.singleShot(0, action)
    wait(lambda: beats.append(now()) or (beats[-1] - beats[0] > 0.3 and not running_jobs()))
    return 1000 * max(later - earlier for earlier, later in pairwise(beats))


def memory_mb(field: str) -> float:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def launch(window: MainWindow) -> dict:
    painted = Painted(window.start_page.video_button)
    wait(lambda: painted.at)
    launch_s = time.time() - float(os.environ["BENCHMARK_STARTED"])
    return {"launch_s": launch_s, "stall_ms": longest_stall_ms(window.warm_up)}


def first_question(window: MainWindow, study: str):
    window.warm_up()
    window.open_study(Path(study))
    wait(lambda: window.workspace)
    page = window.workspace.show_page("Annotate")
    page.name_form.name.setText("simulated 1")
    page.name_form.start_button.click()
    painted = Painted(page.panel.view.pictures[0])
    wait(lambda: painted.at)
    window.activateWindow()
    return page, painted


def press(page, truth) -> None:
    *_, a, b = items = page.panel.session.question.items
    if page.panel.session.question.kind == Kind.RANKING:
        QTest.keyClick(page.panel, str(truth[list(items)].argsort()[-2] + 1))
        return
    aim = truth[items[0]] if len(items) == 3 else 1
    right = abs(truth[a] - aim) > abs(truth[b] - aim)
    choice = right != (random.random() < 0.1)
    QTest.keyClick(page.panel, Qt.Key.Key_Right if choice else Qt.Key.Key_Left)


def answer(window: MainWindow, study: str, n_answers: int = 200) -> dict:
    """Keys come at random moments, 0.2 to 0.6 s apart. A key that finds the window busy waits."""
    started = now()
    page, picture = first_question(window, study)
    result = {"open_s": now() - started}
    wait(lambda: window.document.label)
    result["first_label_s"] = now() - started
    settle()
    truth, plot = SIZES[Path(study).stem].truth(), Painted(page.card.plot.viewport())
    to_question, to_plot, refitted = [], [], [0.0]
    window.document.label_changed.connect(lambda: refitted.append(now()))
    for _ in range(n_answers):
        if (question := page.panel.session.question).kind == Kind.RANKING:
            for place in truth[list(question.items)].argsort()[:-2]:  # the last key is timed
                QTest.keyClick(page.panel, str(place + 1))
        due = now() + random.uniform(0.2, 0.6)
        wait(lambda due=due: now() >= due)
        press(page, truth)
        pressed = now()
        wait(lambda pressed=pressed: picture.at > pressed)
        to_question.append(1000 * (picture.at - due))
        wait(lambda: not window.document.fitting and plot.at > refitted[-1])
        to_plot.append(1000 * (plot.at - due))
    for name, times in (("question", to_question), ("plot", to_plot)):
        result[f"{name}_median_ms"], result[f"{name}_p99_ms"] = np.percentile(times, [50, 99])
    return result | {"memory_mb": memory_mb("VmHWM")}


def jobs(window: MainWindow, study: str, video: str) -> dict:
    """The longest stall in each job and on opening each page. This changes the study."""
    from tercet.gui.actions.export_dialog import export_label
    from tercet.gui.actions.import_dialog import import_answers
    from tercet.gui.pages.simulate_page import SimulatePage
    from tercet.gui.shell.workspace import PAGES

    path, stalls = Path(study), {}

    def measure(job: str, action: Callable[[], object]) -> None:
        stalls[job] = max(stalls.get(job, 0), longest_stall_ms(action))
        if isinstance(message := QApplication.activeModalWidget(), QMessageBox):
            assert message.icon() == QMessageBox.Icon.Information, message.text()
            message.accept()

    def confirm() -> None:
        QApplication.activeModalWidget().action.click()

    window.warm_up()
    settle()
    measure("fit", lambda: window.open_study(path))
    for page in PAGES:
        if page.applies(window.document):
            measure(f"{page.title} page", partial(window.workspace.show_page, page.title))
    window.workspace.show_page("Annotate")
    QFileDialog.getSaveFileName = lambda *_: (str(path.with_name("label.csv")), "")
    measure("export", lambda: export_label(window.document))
    measure("export", confirm)
    measure("import", lambda: import_answers(window.document, [path.with_suffix(".csv")]))
    measure("import", confirm)
    measure("close", window.close_study)
    measure("extract", lambda: window.open_videos([Path(video)]))
    window.new_study_page.construct_form.name.setText("arousal")
    measure("extract", window.new_study_page.create_button.click)
    measure("simulate", window.simulate)
    measure("simulate", window.findChild(SimulatePage).run_button.click)
    return stalls


def soak(window: MainWindow, study: str, n_answers: int = 20_000) -> dict:
    """As fast as the window takes keys, with memory after each tenth of them."""
    page, picture = first_question(window, study)
    settle()
    truth, memory, before = SIZES[Path(study).stem].truth(), [], page.panel.session.n_total
    for count in range(1, n_answers + 1):
        press(page, truth)
        pressed = now()
        wait(lambda pressed=pressed: picture.at > pressed)
        if count % (n_answers // 10) == 0:
            memory.append(round(memory_mb("VmRSS")))
    return {"saved": page.panel.session.n_total - before, "memory_mb": memory}


def main() -> None:
    task, *arguments = sys.argv[1:]
    tune_interpreter(application())
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    tasks = {"launch": launch, "answer": answer, "jobs": jobs, "soak": soak}
    result = tasks[task](window, *(int(each) if each.isdigit() else each for each in arguments))
    window.close()
    settle()
    print(json.dumps(result))


if __name__ == "__main__":
    main()
