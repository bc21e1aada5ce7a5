"""How many openings of a study take keys at once, under a real window manager.

    xvfb-run -a python -m benchmarks.openings --count 200

Needs openbox and xdotool. Each time the app is launched on a study, and with no click a name is
typed and two arrow keys are pressed. About three seconds an opening.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tercet.io.study.file import read_study
from tercet.workflow.evaluation.demo import create_demo


def xdotool(*arguments: str) -> str:
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout


def happens(condition: Callable[[], object], within_s: float) -> bool:
    deadline = time.monotonic() + within_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def takes_keys(study: Path) -> bool:
    before = len(read_study(study).answers)
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(study.parent))
    environment = os.environ | private | {"QT_QPA_PLATFORM": "xcb"}
    with subprocess.Popen([sys.executable, "-m", "tercet", study], env=environment) as app:
        try:
            if not happens(lambda: xdotool("search", "--name", f"^{study.stem} "), 30):
                return False
            time.sleep(0.5)
            xdotool("key", "--delay", "60", "a", "Return", "Left", "Right")
            return happens(lambda: len(read_study(study).answers) == before + 2, 5)
        finally:
            app.kill()


@click.command(help=__doc__)
@click.option("--count", default=200)
def main(count: int) -> None:
    with TemporaryDirectory() as folder, subprocess.Popen(["openbox"]) as manager:
        try:
            with create_demo(Path(folder)) as store:
                study = store.path
            taken = sum(takes_keys(study) for _ in range(count))
            print(f"{taken} of {count} openings took keys")
            print("Annotators:", [person.name for person in read_study(study).annotators])
        finally:
            manager.terminate()


if __name__ == "__main__":
    main()
