"""The figures in docs/technical/speed.md: the window, commands, fits, extraction and memory.

    xvfb-run -a -s "-screen 0 1280x800x24" python -m benchmarks.speed CBLEARN_PYTHON

Needs Linux, ffmpeg, and a Python that has cblearn 0.4.0. Takes about 35 minutes of a quiet
machine, a third of it for the 20,000 answers. --only picks parts.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import extraction
from benchmarks.sized_studies import SIZES, make_study

PARTS = ("launch", "commands", "answering", "kinds", "stalls", "fits", "ste", "extraction", "soak")


class Bench:
    def __init__(self, folder: Path, cblearn_python: str) -> None:
        self._folder, self._cblearn_python = folder, cblearn_python
        os.environ["XDG_CONFIG_HOME"] = str(folder)

    def launch(self) -> None:
        _show("first launch, compiling", _window("launch", NUMBA_CACHE_DIR=str(self._folder)))
        self._study("small")  # compiles, if that is still to be done
        runs = [_window("launch") for _ in range(5)]
        _show("launch", {name: statistics.median(run[name] for run in runs) for name in runs[0]})

    def commands(self) -> None:
        _show("tercet --help", {"seconds": _seconds("--help")})
        for size in SIZES:
            study, out = self._study(size), self._folder / "label.csv"
            times = {"info_s": _seconds("info", study)}
            times["export_s"] = _seconds("export", study, out, repeats=1)
            _show(f"commands, {size}", times)

    def answering(self) -> None:
        for size in SIZES:
            _show(f"answering, {size}", _window("answer", self._study(size)))

    def kinds(self) -> None:
        for size, kind in product(("usual", "large"), ("pairs", "rankings")):
            _seconds("questions", study := self._study(size), kind, repeats=1)
            _show(f"answering {kind}, {size}", _window("answer", study, 100))

    def stalls(self) -> None:
        for size in ("usual", "large"):
            video = self._folder / f"for-{size}.mp4"
            extraction.make_video(video, 60)
            _show(f"longest stall in ms, {size}", _window("jobs", self._study(size), video))

    def fits(self) -> None:
        subprocess.run([sys.executable, "-m", "benchmarks.auto_speed"], check=True)

    def ste(self) -> None:
        command = [sys.executable, "-m", "benchmarks.ste_speed", self._cblearn_python]
        subprocess.run(command, check=True)

    def extraction(self) -> None:
        extraction.make_video(self._folder / "1080p.mp4", 120)
        _show("extraction", extraction.measure(self._folder / "1080p.mp4"))

    def soak(self) -> None:
        _show("20,000 answers", _window("soak", self._study("usual")))

    def _study(self, size: str) -> Path:
        """As it was made, whatever an earlier part has added to it."""
        path, kept = self._folder / f"{size}.h5", self._folder / f"{size}.kept"
        if not kept.exists():
            shutil.copy(make_study(path, SIZES[size]), kept)
        return shutil.copy(kept, path)


def _window(*arguments: object, **variables: str) -> dict:
    environment = os.environ | variables | {"BENCHMARK_STARTED": str(time.time())}
    command = [sys.executable, "-m", "benchmarks.window", *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=environment))


def _seconds(*arguments: object, repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        subprocess.check_output([sys.executable, "-m", "tercet", *map(str, arguments)])
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def _show(title: str, figures: dict) -> None:
    parts = (
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in figures.items()
    )
    print(f"{title}: {', '.join(parts)}", flush=True)


@click.command(help=__doc__)
@click.argument("cblearn_python")
@click.option("--only", multiple=True, type=click.Choice(PARTS))
def main(cblearn_python: str, only: tuple[str, ...]) -> None:
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), cblearn_python)
        for part in only or PARTS:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
