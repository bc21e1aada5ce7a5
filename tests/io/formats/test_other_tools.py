"""Files in the layouts of real ones that were once misread or refused."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import tercet
from tercet.io.formats.traces import read_traces
from tercet.io.media.opencv import cv2

FILES = Path(__file__).with_name("other_tools")
PAIRS = Path(__file__).parents[4] / "shared" / "data" / "pairs"
TIMES = "reference=Input.ref_start,left=Input.a_start,right=Input.b_start,choice=Answer.choice"
JSPSYCH = "reference=stimulus,left=choices[0],right=choices[1],choice=response"


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture
def pics(command, tmp_path):
    command("new", tmp_path / "s.h5", FILES / "pics")
    return tmp_path / "s.h5"


@pytest.mark.parametrize(
    ("name", "options", "expected", "people"),
    [
        ("01-next-names.csv", [], ["dog cat ant", "bee ant dog"], ["u1"]),
        ("02-salmon-no-loser-filename.csv", [], ["bee cat dog", "dog cat bee"], ["u1"]),
        ("08-worker-id.csv", [], ["ant bee cat", "dog cat ant", "bee ant dog"], ["w1", "w2", "w3"]),
        ("09-salmon-stray-winner.csv", [], ["ant bee cat", "dog cat ant"], ["u1"]),
        ("10-head-winner-loser.csv", [], ["ant bee cat", "dog cat ant"], ["w1", "w2"]),
        ("13-salmon-responses.json", [], ["ant bee cat", "dog cat ant"], ["u1"]),
        ("13-next-responses.json", [], ["ant bee cat"] * 2500, ["u1"]),
        ("14-mturk-times.csv", ["--columns", TIMES, "--times"], ["ant bee dog"], ["W1"]),
        (
            "15-no-header.csv",
            ["--columns", "reference=1,nearer=2,farther=3"],
            ["ant bee cat", "dog cat ant"],
            ["unnamed"],
        ),
        ("15-jspsych.csv", ["--columns", f"{JSPSYCH},first=0"], ["ant bee dog"], ["w1"]),
        (
            "15-odd-one-out.csv",
            ["--columns", "item=Stim1,item=Stim2,item=Stim3,odd=chosen"],
            ["ant bee dog", "bee ant dog"],
            ["p1"],
        ),
        (
            "15-mlds.csv",
            ["--columns", "reference=s2,left=s1,right=s3,choice=Response,first=1"],
            ["bee ant dog", "cat dog ant"],
            ["unnamed"],
        ),
        ("16-bad-response-time.csv", [], ["ant bee cat", "dog cat ant"], ["unnamed"]),
    ],
)
def test_answers_land_on_the_right_pictures(
    pics, command, tmp_path, name, options, expected, people
):
    status, _, error = command("import", pics, FILES / name, *options)
    assert status == 0, error
    command("export", pics, tmp_path / "o.csv", "--format", "answers")
    roles = ("reference", "nearer", "farther")
    found = [
        " ".join(row[f"{role}_name"][:3] for role in roles) for row in rows_of(tmp_path / "o.csv")
    ]
    assert (found, tercet.open(pics).annotators) == (expected, people)
    assert "0 new answers" in command("import", pics, FILES / name, *options)[1]


def test_what_a_file_does_not_settle_is_asked_or_counted(pics, command):
    assert "(row 3)" in command("import", pics, FILES / "09-salmon-stray-winner.csv")[1]
    assert "--columns" in command("import", pics, FILES / "15-mlds.csv")[2]
    assert (
        "first=VALUE" in command("import", pics, FILES / "15-jspsych.csv", "--columns", JSPSYCH)[2]
    )


def test_a_card_sort_is_one_sort(pics, command):
    command("import", pics, FILES / "15-card-sort.csv")
    assert tercet.open(pics).sorts() == [[[0, 1], [2, 3]]]


@pytest.mark.parametrize(
    ("name", "options", "raters", "at_3_5"),
    [
        ("03-carma-2014.csv", [], ["Rating"], 60),
        ("04-darma.csv", ["--column", "Warmth"], ["Warmth"], 690),
        ("04-darma.csv", ["--construct", "control"], ["Control"], -420),
        ("11-pagan-empty-value.csv", [], ["X1"], 30),
        ("12-pagan-abandoned-session.csv", [], ["X1", "X2"], -100),
    ],
)
def test_only_ratings_are_fused(command, tmp_path, name, options, raters, at_3_5):
    _, said, notes = command(
        "fuse", FILES / name, "--method", "mean", "--out", tmp_path / "o.csv", *options
    )
    fused = {row["time_s"]: row["mean"] for row in rows_of(tmp_path / "o.csv")}
    assert [line.split()[0] for line in said.splitlines()[1:-1]] == raters
    assert float(fused["3.5"]) == at_3_5
    assert (fused["2.0"] == "") == name.startswith("11")
    assert ('"X0" is empty' in notes) == name.startswith("12")
    assert "all of one video" not in notes


def test_two_axes_are_asked_about(command, tmp_path):
    assert (
        "(Warmth, Control)"
        in command("fuse", FILES / "04-darma.csv", "--out", tmp_path / "o.csv")[2]
    )


def test_em_blends_raters_with_equal_error():
    fused = tercet.fuse(FILES / "05-em-one-rater.csv")
    (truth,), _ = read_traces(FILES / "05-em-truth.csv")
    rho = {
        name: tercet.evaluate(curve, truth.at(fused.times)).correlation
        for name, curve in fused.curves.items()
    }
    assert rho["em"] > rho["evaldep"] - 0.02 > 0.83
    assert fused.noise.min() > 0.2


def test_ratings_do_not_go_to_the_first_of_two_videos_of_one_name(command, tmp_path):
    folder, study = FILES / "06-same-name", tmp_path / "s.h5"
    command("new", study, folder / "day1", folder / "day2")  # folders of videos
    assert tercet.open(study).videos == ["video", "video (2)"]
    fusing = ("fuse", folder / "day2" / "ratings.csv", "--study", study, "--method", "mean")
    assert "--video (video, video (2))" in command(*fusing)[2]
    command(*fusing, "--video", "video (2)")
    (curve,) = tercet.open(study).curves().values()
    assert np.flatnonzero(np.isfinite(curve)).tolist() == [4, 5, 6, 7]


def test_a_stream_with_no_frame_rate_is_asked_about(command, tmp_path):
    making = ("new", tmp_path / "s.h5", FILES / "07-no-frame-rate-10fps.h264", "--clips", 1)
    assert "--fps" in command(*making)[2]
    assert "10 items" in command(*making, "--fps", 10)[1]
    assert tercet.open(tmp_path / "s.h5").records.items["source_time_s"] == pytest.approx(range(10))
    assert json.loads(next(tmp_path.glob("s.media/*/playback.json")).read_text())["n_frames"] == 300


@pytest.mark.parametrize(
    ("name", "options"), [("17-thousands.csv", []), ("18-no-time-column.csv", ["--rate", 1])]
)
def test_a_truth_is_read(command, name, options):
    scoring = ("evaluate", FILES / "17-label.csv", FILES / name, "--json")
    assert json.loads(command(*scoring, *options)[1])["correlation"] == pytest.approx(1)
    assert ("--rate" in command(*scoring)[2]) == bool(options)


def test_twelve_bits_in_sixteen_are_not_black(command, tmp_path):
    command("new", tmp_path / "s.h5", FILES / "19-twelve-bit")
    command("frames", tmp_path / "s.h5", tmp_path / "fr")
    brightest = [cv2.imread(str(file)).max() for file in sorted(tmp_path.glob("fr/*.jpg"))]
    assert brightest == pytest.approx([85, 170, 255], abs=2)


def test_a_carma_export_matches_the_labs_own_file(answered, command, tmp_path):
    own = tmp_path / "own.csv"
    head = (FILES / "06-same-name" / "day2" / "ratings.csv").read_text().splitlines()[:9]
    own.write_text("\n".join([*head, *(f"{k / 2},0" for k in range(1, 120))]))
    assert (
        command("export", answered, tmp_path / "o.csv", "--format", "carma", "--like", own)[0] == 0
    )
    ours, theirs = (
        [line.split(",") for line in file.read_text().splitlines()]
        for file in (tmp_path / "o.csv", own)
    )
    assert ours[4:7] == theirs[4:7]
    assert [float(row[0]) for row in ours[9:]] == [float(row[0]) for row in theirs[9:]]
    values = [float(row[1]) for row in ours[9:]]
    assert -100 <= min(values) < -90 < 90 < max(values) <= 100
    assert (
        "set its range from -"
        in command("export", answered, tmp_path / "e.csv", "--format", "elan")[2]
    )


@pytest.mark.skipif(not PAIRS.is_dir(), reason="the real pairs are not beside the project")
def test_every_real_file_of_pairs_imports_with_no_options(bare, command):
    files = sorted(PAIRS.glob("*.csv"))
    assert len(files) > 1
    for file in files:
        rows = rows_of(file)
        items = {cell for row in rows for name, cell in row.items() if name != "judge"}
        study = tercet.open(bare(len(items), name=f"{file.stem}.h5"))
        (report,) = study.import_answers(file)
        assert report.n_added > 0.99 * len(rows), report.lines()
        assert len(study.annotators) == len({row.get("judge") for row in rows})
