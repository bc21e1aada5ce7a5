import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tercet
from tercet.engine.results.measures import correlation
from tercet.io.study.store import StudyStore
from tercet.workflow.log import log_path

ROOT = Path(__file__).parents[2]


def column(path, name):
    with path.open(encoding="utf-8-sig") as file:
        return np.array([float(row[name] or "nan") for row in csv.DictReader(file)])


@pytest.mark.slow
def test_the_automatic_demo_recovers_its_signal(command, tmp_path, themed_app):
    status, output, _ = command("demo", "--auto", "--out", tmp_path / "d")
    assert status == 0
    assert str(tmp_path / "d") in output
    label, truth = (
        column(tmp_path / "d/label.csv", "label"),
        column(tmp_path / "d/truth.csv", "truth"),
    )
    assert correlation(label, truth) > 0.95
    assert (tmp_path / "d/label.png").read_bytes().startswith(b"\x89PNG")
    assert "never overwrites" in command("demo", "--auto", "--out", tmp_path / "d")[2]


def test_real_video_and_human_answers(command, green_data, tmp_path, open_window):
    study, out = tmp_path / "b.h5", tmp_path / "b.csv"
    command("new", study, green_data / "task_b.mp4", "--start", "0.5")
    command("import", study, green_data / "task_b_answers.csv")
    assert "direction" in command("export", study, out, "--method", "ste")[2]
    truth = column(green_data / "truth_b_as_shown.csv", "green")
    assert abs(correlation(column(out, "label"), truth)) >= 0.95
    facts = json.loads(command("info", study, "--json")[1])
    assert (facts["n_items"], facts["n_answers"], facts["n_annotators"]) == (178, 2000, 46)
    assert facts["constructs"][0]["direction"] == "unknown"

    page = open_window(study).workspace.show_page("Annotate")
    assert abs(correlation(page.card.plot.label.values, truth)) >= 0.95
    assert page.card.direction.isVisible()
    page.name_form.name.setText("one")
    page.name_form.start_button.click()
    assert page.panel.view.ready


def test_rate_start_and_end_choose_the_frames(command, make_video, tmp_path):
    video = make_video("ramp.mp4", np.linspace(0, 1, 10))
    command("new", tmp_path / "s.h5", video, "--rate", 2, "--start", 3, "--end", 6)
    command("frames", tmp_path / "s.h5", tmp_path / "frames")
    assert column(tmp_path / "frames/frames.csv", "time_s").tolist() == [3, 3.5, 4, 4.5, 5, 5.5]
    assert len(list((tmp_path / "frames").glob("*.jpg"))) == 6
    study = tercet.open(tmp_path / "s.h5")
    centres = np.array([study.frame(item)[180, 320] for item in range(6)], dtype=int)
    assert (np.diff(centres[:, 0]) > 0).all()
    assert (centres[:, 0] > centres[:, 2]).all()  # the disc is warm, so this is RGB


@pytest.mark.parametrize(
    ("n_frames", "options", "cause"),
    [
        (1, [], "too short"),
        (2, [], "too short"),
        (5, ["--start", "9"], "before the start"),
        (5, ["--rate", "0"], "rate"),
        (5, ["--rate", "nan"], "rate"),
        (5, ["--start", "3", "--end", "2"], "before the end"),
        (5, ["--construct", " "], "needs a name"),
    ],
)
def test_a_refused_study_leaves_nothing(command, make_video, tmp_path, n_frames, options, cause):
    video = make_video("v.mp4", [0.5] * n_frames)
    status, _, error = command("new", tmp_path / "s.h5", video, *options)
    assert status != 0
    assert cause in error
    assert len(error.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [video]


def test_no_command_overwrites_a_study(command, demo_path, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 20)
    before = demo_path.read_bytes()
    for name, target in (
        ("new", demo_path.with_suffix(".mp4")),
        ("export", demo_path),
        ("report", demo_path),
    ):
        assert "never overwrites" in command(name, demo_path, target)[2]
    assert demo_path.read_bytes() == before


def test_no_command_overwrites_a_video(command, demo_path, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 20)
    video = demo_path.with_suffix(".mp4")
    before = video.read_bytes()
    assert command("report", demo_path, video)[0] == 1
    assert command("export", demo_path, video, "--format", "csv")[0] == 1
    assert video.read_bytes() == before


def test_a_moved_video_is_needed_only_for_lost_frames_and_is_found_by_content(
    command, demo_path, make_video, tmp_path
):
    (tmp_path / "archive").mkdir()
    shutil.move(demo_path.with_suffix(".mp4"), tmp_path / "archive" / "renamed.mp4")
    assert "No longer at" in command("info", demo_path)[1]
    assert command("frames", demo_path, tmp_path / "f")[0] == 0
    shutil.rmtree(demo_path.with_suffix(".media"))
    impostor = make_video("demo/demo.mp4", [0, 1, 0])
    assert "relink" in command("frames", demo_path, tmp_path / "g")[2]
    assert "content differs" in command("relink", demo_path, impostor)[2]
    assert command("relink", demo_path, tmp_path / "archive")[0] == 0
    assert tercet.open(demo_path).frame(59).shape == (360, 640, 3)


def test_settings_are_checked(command, demo_path):
    assert command("set", demo_path, "quota=50", "key-left=a")[0] == 0
    assert tercet.open(demo_path).records.settings.quota == 50
    for wrong, cause in (
        ("quota=many", "whole number"),
        ("sentinel_pass=70", "from 0 to 1"),
        ("key_right=A", "different key"),
        ("key_right=Banana", "one character"),
        ("colour=red", "NAME=VALUE"),
    ):
        assert cause in command("set", demo_path, wrong)[2]


def test_flipping_the_direction_mirrors_the_label(command, demo_path, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 200)
    before = tercet.open(demo_path).label()
    assert "unknown" in command("direction", demo_path)[1]
    command("direction", demo_path, "--flip")
    after = tercet.open(demo_path).label()
    assert after.direction_known
    assert after.values == pytest.approx(-before.values)
    assert after.lower == pytest.approx(-before.upper)


def test_an_unexpected_error_is_one_line_and_goes_to_the_log(command, demo_path, monkeypatch):
    monkeypatch.setattr("tercet.cli.studies.summarise", lambda *_: 1 / 0)
    status, _, error = command("info", demo_path)
    assert (status, len(error.splitlines())) == (1, 1)
    assert str(log_path()) in error
    assert "ZeroDivisionError" in log_path().read_text()


def test_info_loads_no_heavy_library(demo_path):
    script = (
        "import sys; from tercet.cli import main; main(['info', sys.argv[1]]);"
        "sys.exit(' '.join({'numba', 'cv2', 'PySide6', 'scipy'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, demo_path], cwd=ROOT, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
