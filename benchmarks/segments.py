"""Reading 50,000 segments in each format, and reviewing them in the real window. Linux only.

xvfb-run -a -s "-screen 0 1280x800x24" python -m benchmarks.segments [read] [review]

Each figure is given by the clock and as processor time, which a busy machine changes less.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tercet.io.formats.segments import read_segments
from tercet.io.media.streams import Sound
from tercet.workflow.sources.part import Part
from tercet.workflow.sources.segmenting import with_segments

COUNT, SPEAKERS = 50_000, ("A", "B")
# The costs depend on the segments' number, and short ones spare the encoding of hours of sound.
STEP_S, LENGTH_S = 0.04, 0.03


def turns() -> Iterator[tuple[float, float, str, str]]:
    for k in range(COUNT):
        start_s = round(k * STEP_S, 3)
        yield (
            start_s,
            round(start_s + LENGTH_S, 3),
            SPEAKERS[k % 2],
            f"these are the words of turn {k}",
        )


def stamp(seconds: float, mark: str) -> str:
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}".replace(
        ".", mark
    )


def write_files(folder: Path) -> None:
    from praatio import textgrid
    from pympi import Eaf

    lines = {
        "csv": [
            "start,end,speaker,text",
            *(f"{a},{b},{who},{text}" for a, b, who, text in turns()),
        ],
        "txt": [f"{a:.6f}\t{b:.6f}\t{text}" for a, b, _, text in turns()],
        "rttm": [
            f"SPEAKER talk 1 {a} {LENGTH_S} <NA> <NA> {who} <NA> <NA>" for a, _, who, _ in turns()
        ],
        "vtt": ["WEBVTT\n"]
        + [
            f"{stamp(a, '.')} --> {stamp(b, '.')}\n<v {who}>{text}\n" for a, b, who, text in turns()
        ],
        "srt": [
            f"{k}\n{stamp(a, ',')} --> {stamp(b, ',')}\n{text}\n"
            for k, (a, b, _, text) in enumerate(turns(), 1)
        ],
    }
    for suffix, content in lines.items():
        (folder / f"talk.{suffix}").write_text("\n".join(content))
    sentences = []
    for a, b, who, text in turns():  # as WhisperX writes them, with every word twice
        words = [
            {"word": w, "start": a, "end": b, "score": 0.9, "speaker": who} for w in text.split()
        ]
        sentences.append({"start": a, "end": b, "text": text, "speaker": who, "words": words})
    words = [word for sentence in sentences for word in sentence["words"]]
    (folder / "talk.json").write_text(json.dumps({"segments": sentences, "word_segments": words}))
    grid, document = textgrid.Textgrid(), Eaf()
    for speaker in SPEAKERS:
        own = [(a, b, text) for a, b, who, text in turns() if who == speaker]
        grid.addTier(textgrid.IntervalTier(speaker, own, 0, COUNT * STEP_S))
        document.add_tier(speaker)
        for a, b, text in own:
            document.add_annotation(speaker, round(1000 * a), round(1000 * b), text)
    grid.save(str(folder / "talk.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    document.to_file(str(folder / "talk.eaf"))


def parts_from(file: Path, recording: Path) -> list[Part]:
    media = {recording: Sound(0, COUNT * STEP_S, [1])}
    (parts,) = with_segments([Part(recording)], [read_segments(file)], media, SPEAKERS).speakers
    assert sum(len(part.segments) for part in parts) == COUNT
    return parts


def in_child(*arguments: object) -> str:
    """Run a job in a process of its own, so that its start-up and its peak memory count."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", __spec__.name, *map(str, arguments)])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    seconds, processor_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s, {processor_s:.1f} s of processor, {usage.ru_maxrss / 1024:.0f} MB"


def make_study(folder: Path) -> Path:
    """A study of the segments with simulated answers. Its sound is noise."""
    import soundfile

    from tercet.engine.simulation.annotators import STANDARD, make_signal
    from tercet.study import Construct, Settings, blank_answers
    from tercet.workflow.setup.create import SetUp, new_study

    rng, recording = np.random.default_rng(0), folder / "talk.wav"
    with soundfile.SoundFile(recording, "w", 1000, 1) as file:
        file.write(rng.normal(0, 0.1, round(1000 * COUNT * STEP_S)))
    parts, answers = parts_from(folder / "talk.csv", recording), blank_answers(COUNT)
    rows = STANDARD.answer_random(make_signal("cuts", COUNT, seed=1), len(answers), rng)
    answers["reference"], answers["left"], answers["right"] = rows.T
    answers["annotator"] = answers["choice"] = 0
    path, steps = folder / "talk.h5", SetUp(sample=True)
    with new_study(path, parts, [Construct("warmth")], Settings(), set_up=steps) as store:
        store.update(lambda old: replace(old.with_annotators(["simulated"])[0], answers=answers))
    return path


def review(path: Path) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from benchmarks.window import settle
    from tercet.gui.shell.window import MainWindow
    from tercet.gui.widgets.application import application, tune_interpreter

    tune_interpreter(app := application())
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.open_paths([path])
    settle()
    page, rng = window.workspace.show_page("Review"), np.random.default_rng(0)
    settle()
    assert page.plot.label is not None

    def measure(name: str, action: Callable[[int], object], count: int = 40) -> None:
        waits = []
        for step in range(count):
            before = time.perf_counter(), time.thread_time()
            action(step)
            window.repaint()
            app.processEvents()
            waits.append(1000 * np.subtract((time.perf_counter(), time.thread_time()), before))
        (median, processor), (longest, _) = np.median(waits, axis=0), np.max(waits, axis=0)
        print(f"{name}: {median:.0f} ms (longest {longest:.0f}), {processor:.0f} ms of processor")

    measure("Seek", lambda _: page.seek(rng.uniform(*page.plot.timeline.span)))
    measure("Next segment", lambda _: QTest.keyClick(page.plot, Qt.Key.Key_Right))
    measure("Zoom", lambda step: page.plot.zoom(1.6 if step < 20 else 1 / 1.6))
    for column, name in ((0, "value"), (2, "speaker"), (3, "text")):
        sort = page.segments.sortByColumn
        measure(f"Sort by {name}", lambda k, at=column, f=sort: f(at, Qt.SortOrder(k % 2)), 6)
    measure("Scroll the list", lambda step: page.segments.verticalScrollBar().setValue(999 * step))
    window.close()


def main(wanted: list[str]) -> None:
    with TemporaryDirectory() as name:
        in_child("write_files", folder := Path(name))
        for file in sorted(folder.iterdir()) if "read" in wanted else ():
            print(f"{file.suffix} of {file.stat().st_size / 1e6:.0f} MB: {in_child('parts', file)}")
        if "review" in wanted:
            print(f"Making the study: {in_child('make_study', folder)}")
            print(f"Opening, fitting and reviewing: {in_child('window', folder / 'talk.h5')}")


JOBS: dict[str, Callable[[Path], object]] = {
    "write_files": write_files,
    "parts": lambda file: parts_from(file, Path("talk.wav")),
    "make_study": make_study,
    "window": review,
}

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in JOBS:
        JOBS[sys.argv[1]](Path(sys.argv[2]))
    else:
        main(sys.argv[1:] or ["read", "review"])
