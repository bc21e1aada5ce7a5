import json
from dataclasses import replace

import numpy as np
import pytest

import tercet
from tercet.io.media.opencv import cv2
from tercet.io.study.file import read_study
from tercet.study import Construct, Curve, Study, Video, joined
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.results.curves import (
    agreement,
    curves_of,
    read_curves,
    with_curves,
    without_curve,
)
from tercet.workflow.sources.items import sampled_items


@pytest.fixture
def two_videos():
    items = joined(*(sampled_items(video, np.arange(60.0), 1.0) for video in (0, 1)))
    return Study(videos=(Video("one"), Video("two")), constructs=(Construct("c"),), items=items)


def test_evaluate_gives_the_textbook_measures(command, write_table, truth_file):
    truth = demo_signal()
    label = 5 - 3 * truth + np.random.default_rng(0).normal(0, 0.3, 60)
    file = write_table(
        "label.csv", video=["v"] * 60, time_s=range(60), label=label, upper=label + 1
    )
    _, out, err = command("evaluate", file, truth_file, "--json")
    score = json.loads(out)
    residuals = truth - np.polyval(np.polyfit(label, truth, 1), label)
    assert score["mse"] == pytest.approx(np.mean(residuals**2))
    assert score["correlation"] == pytest.approx(np.corrcoef(label, truth)[0, 1])
    assert (score["frames"], score["violations"], score["others"]) == (60, None, [])
    assert "upside down" in err
    assert tercet.evaluate(label, truth) == tercet.evaluate(file, truth_file)


def test_evaluate_fits_a_study(command, answered_path, truth_file):
    score = json.loads(command("evaluate", answered_path, truth_file, "--json")[1])
    assert score["correlation"] > 0.95
    for measure in ("violations", "expected_violations"):
        assert score[measure] == pytest.approx(score["truth_violations"], abs=0.04)


@pytest.mark.parametrize("name", ["label.csv", "label.h5", "label.arff"])
def test_evaluate_reads_what_export_writes(command, answered_path, truth_file, name):
    label = answered_path.with_name(name)
    command("export", answered_path, label, "--method", "ste")
    direct = json.loads(
        command("evaluate", answered_path, truth_file, "--method", "ste", "--json")[1]
    )
    assert tercet.evaluate(label, truth_file).mse == pytest.approx(direct["mse"], rel=0.01)
    label.write_bytes(b"@data\n1,2")
    assert name in command("evaluate", label, truth_file)[2]


def test_evaluate_refuses_what_it_cannot_score(command, demo_path, write_table, truth_file):
    late = write_table("late.csv", time=[900, 901], value=[0, 1])
    both = write_table("both.csv", time=range(60), a=demo_signal(), b=-demo_signal())
    assert "at only 0 times" in command("evaluate", late, truth_file)[2]
    assert "no frames" in command("evaluate", demo_path, late)[2]
    assert "--column (a, b)" in command("evaluate", truth_file, both)[2]
    assert "-1.0000" in command("evaluate", truth_file, both, "--column", "B")[1]


@pytest.mark.parametrize("lag_s", [-2.0, 0.0, 1.3])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_lag_is_found_between_samples_and_within_videos(two_videos, lag_s, sign):
    times = np.arange(60.0)
    label = np.r_[np.sin(times / 3), np.cos(times / 4)]
    late = np.r_[np.sin((times - lag_s) / 3), np.cos((times - lag_s) / 4)]
    found = agreement(two_videos, sign * late, label)
    assert found.lag_s == pytest.approx(lag_s)
    assert found.correlation_at_lag == pytest.approx(sign, abs=0.001)


def test_no_lag_is_claimed_for_noise_or_unordered_items(two_videos):
    one, other = np.random.default_rng(0).random((2, 120))
    assert np.isnan(agreement(two_videos, one, other).lag_s)
    unordered = replace(two_videos, videos=(Video("one", ordered=False), Video("two")))
    assert agreement(unordered, one, one).words == "correlation 1.000"
    assert agreement(two_videos, one, np.zeros(3)).words == "nothing to compare yet"


def test_a_curve_grows_video_by_video_and_can_be_removed(two_videos, write_table):
    first, second = (np.where(np.arange(120) // 60 == video, video, np.nan) for video in (0, 1))
    study = with_curves(with_curves(two_videos, [Curve("c", 0, first)]), [Curve("c", 0, second)])
    assert list(curves_of(study, 0)[0].values) == [0] * 60 + [1] * 60
    assert curves_of(without_curve(study, 0, "C"), 0) == []
    files = [write_table(f"{name}.csv", time=[0, 59], v=[0, 59]) for name in ("two", "one")]
    (curve,), _ = read_curves(two_videos, 0, files)
    assert list(curve.values) == [*range(60)] * 2


@pytest.mark.parametrize("feature", ["label", "file"])
def test_fuse_keeps_curves_in_step_with_the_label(
    command, answered_path, slider_files, truth_file, feature
):
    chosen = truth_file if feature == "file" else feature
    out = answered_path.with_name("fused.csv")
    options = ("--study", answered_path, "--feature", chosen, "--out", out)
    status, said, _ = command("fuse", *slider_files, *options)
    study = read_study(answered_path)
    lags = {one.name: agreement(study, one.values, demo_signal()).lag_s for one in study.curves}
    assert status == 0 and "rater_3" in said
    assert lags == pytest.approx(
        {"Sliders: mean": 1.1, "Sliders: EvalDep": 0, "Sliders: EM": 0}, abs=0.21
    )
    assert (
        json.loads(command("evaluate", out, truth_file, "--json")[1])["others"][1]["correlation"]
        > 0.98
    )


def test_the_frames_brightness_times_raters_of_the_papers_video(command, green_data, tmp_path):
    study = tmp_path / "b.h5"
    command("new", study, green_data / "task_b.mp4")
    command(
        "fuse", *green_data.glob("sliders/task_b_*"), "--study", study, "--feature", "brightness"
    )
    score = json.loads(command("evaluate", study, green_data / "truth_b.csv", "--json")[1])
    assert [other["correlation"] > 0.965 for other in score["others"]] == [True, True]


def test_frames_are_measured(demo_path):
    from tercet.io.media.picture import brightness_and_motion

    pass

    files = [demo_path.with_name(f"{level}.jpg") for level in (51, 102, 0)]
    for file in files:
        cv2.imencode(".jpg", np.full((90, 160, 3), int(file.stem), np.uint8))[1].tofile(file)
    brightness, motion = brightness_and_motion(files, lambda _: None)
    assert [*brightness, *motion] == pytest.approx([0.2, 0.4, 0, 0.2, 0.4], abs=0.01)


def test_fuse_never_writes_over_its_input_or_a_study(command, demo_path, slider_files, write_table):
    before = [file.read_bytes() for file in (demo_path, slider_files[0])]
    in_ms = write_table("ms.csv", time=[0, 60_000], value=[0, 1])
    for arguments, cause in (
        ((*slider_files, "--out", demo_path), "never overwrites"),
        ((*slider_files, "--out", slider_files[0]), "one of the files to read"),
        ((*slider_files, "--study", demo_path, "--feature", "label"), "no label yet"),
        ((in_ms, "--study", demo_path), "milliseconds"),
    ):
        status, _, err = command("fuse", *arguments)
        assert status and cause in err
    assert before == [file.read_bytes() for file in (demo_path, slider_files[0])]


def test_curves_adds_lists_and_removes(command, answered_path, truth_file):
    assert "truth  correlation" in command("curves", answered_path, "--add", truth_file)[1]
    assert tercet.open(answered_path).curves()["truth"] == pytest.approx(demo_signal())
    assert "It has: truth" in command("curves", answered_path, "--remove", "lie")[2]
    assert "no curves" in command("curves", answered_path, "--remove", "truth")[1]
