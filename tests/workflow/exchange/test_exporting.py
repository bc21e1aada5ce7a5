import csv
import json
import re
from dataclasses import replace

import h5py
import numpy as np
import pytest

import tercet
from tercet.io.formats.exports import Series
from tercet.io.formats.traces import read_traces
from tercet.io.media.frames import frame_times
from tercet.io.study.store import StudyStore
from tercet.study import Construct, Kind, Question, Reason, Unratable, Video
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.exchange import resampling
from tercet.workflow.results.direction import with_direction
from tercet.workflow.sitting.session import Session

PLAIN = "reference,nearer,farther"


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def column(path, name):
    return np.array([row[name] or "nan" for row in rows_of(path)], float)


@pytest.fixture
def export(answered, command, tmp_path):
    def run(name, *options):
        status, _, run.notes = command("export", answered, tmp_path / name, *options)
        assert status == 0, run.notes
        return tmp_path / name

    return run


@pytest.fixture
def label(answered):
    return tercet.open(answered).label(method="ste").values


def test_the_label_table(export, answered):
    out = export("label.csv")
    assert out.read_text().splitlines()[0] == "video,construct,time_s,label,lower,upper,n_answers"
    values = column(out, "label")
    assert column(out, "time_s").tolist() == list(range(60))
    assert (values.mean(), values.std()) == pytest.approx((0, 1), abs=1e-9)
    assert (column(out, "lower") < values).all() and (values < column(out, "upper")).all()
    assert column(out, "n_answers").sum() == 2700
    assert "may be upside down" in export.notes

    with StudyStore(answered) as store:  # and an export needs no lock
        store.update(lambda study: with_direction(study, 0, demo_signal()))
        values = column(export("label.csv", "--scale", "unit"), "label")
    assert (values.min(), values.max(), export.notes) == (0, 1, "")
    assert np.corrcoef(values, demo_signal())[0, 1] > 0.95


def test_what_the_answers_do_not_support_is_empty(bare, table, simulated, tmp_path):
    study = tercet.open(bare(62))
    study.import_answers(table(PLAIN, simulated(900)))
    assert "empty for 2 of 62" in study.export(tmp_path / "label.csv", "ste").notes[-1]
    assert [row["label"] for row in rows_of(tmp_path / "label.csv")[60:]] == ["", ""]
    for name, file, last in (("elan", "e.csv", "59.000,"), ("arff", "a.arff", "items,61.96,?")):
        study.export(tmp_path / file, "ste", format=name)
        assert (tmp_path / file).read_text().splitlines()[-1].startswith(last)
    study.export(tmp_path / "c.csv", "ste", format="carma")
    assert (tmp_path / "c.csv").read_text().splitlines()[-1] == "62,NaN"


def test_hdf5_describes_itself(export, answered):
    with StudyStore(answered) as store:
        store.update(lambda study: study.with_annotator_changed(1, excluded=True))
    table, out = export("label.csv"), export("label.h5", "--codes")
    code = store.study.annotators[1].code
    assert f"Excluded from the label: {code}" in export.notes
    assert b"annotator 1" not in out.read_bytes() and b"annotator 2" not in out.read_bytes()
    with h5py.File(out) as file:
        for name in ("time_s", "label", "lower", "upper", "n_answers"):
            np.testing.assert_allclose(file[name][()], column(table, name), atol=1e-9)
            assert file[name].attrs["description"]
        assert file.attrs["tercet_version"].decode() == tercet.__version__
        assert (file.attrs["direction_known"], file.attrs["excluded"]) == (0, code.encode())
        assert file["fits"][("method", "n_answers")].tolist() == [(b"auto", 450)]
        assert (len(file["study/answers"]), file["study/settings"]["rate"][0]) == (900, 1)


def test_elan(export, label):
    header, *lines = export("elan.csv", "--format", "elan", "--method", "ste").read_text().split()
    assert header == "#time,label,lower,upper"
    assert all(re.fullmatch(r"\d+\.\d{3},-?\d\.\d+,NaN,NaN", line) for line in lines)
    assert [float(line.split(",")[1]) for line in lines] == pytest.approx(label, abs=1e-6)


def test_carma(export, label):
    out = export("carma.csv", "--format", "carma", "--method", "ste")
    rows = list(csv.reader(out.read_text().splitlines()))
    assert rows[1] == ["Multimedia File", "demo.mp4"]
    assert [rows[4][0], rows[5][0]] == ["Minimum Value", "Maximum Value"]
    assert rows[7:9] == [["Second", "Rating"], ["%%%%%%", "%%%%%%"]]
    ends, values = np.array(rows[9:], float).T
    assert ends.tolist() == list(range(1, 61))
    assert values == pytest.approx(np.interp(ends - 0.5, range(60), label), abs=1e-6)
    assert float(rows[4][1]) <= values.min() and values.max() <= float(rows[5][1])
    (trace,), _ = read_traces(out)
    assert np.interp(ends - 0.5, trace.times, trace.values) == pytest.approx(values)


def test_arff(export, label):
    lines = export("gold.arff", "--method", "ste").read_text().splitlines()
    assert lines[:5] == [
        "@relation GOLDSTANDARD",
        "@attribute Instance_name string",
        "@attribute frameTime numeric",
        "@attribute GoldStandard numeric",
        "@data",
    ]
    names, times, values = zip(*(line.split(",") for line in lines[5:]), strict=True)
    assert set(names) == {"demo"}
    assert list(map(float, times)) == pytest.approx(np.arange(1500) / 25)
    assert list(map(float, values[::25])) == pytest.approx(label, abs=1e-6)


def test_a_value_for_each_video_frame_with_its_derivative(export, answered, label):
    out = export("label.csv", "--rate", "frames", "--derivative", "--method", "ste")
    times = frame_times(answered.with_suffix(".mp4"))
    assert column(out, "time_s") == pytest.approx(times)
    assert column(out, "label") == pytest.approx(np.interp(times, range(60), label))
    slopes = np.interp(times, range(60), np.gradient(label))
    assert column(out, "derivative") == pytest.approx(slopes, abs=1e-9)


def test_resampling_never_bridges_a_gap():
    values = np.array([0, 1, np.nan, 5, 7.0])
    series = Series(Video("v"), Construct("c"), True, np.arange(10.0, 15), {"label": values})
    times = np.array([9, 9.5, 10.5, 11, 11.5, 12.5, 13, 14.9, 15])
    columns = resampling.resampled(resampling.with_derivative(series), times, 1).columns
    nan = np.nan
    np.testing.assert_equal(columns["label"], [nan, 0, 0.5, 1, nan, nan, 5, 7, nan])
    np.testing.assert_equal(columns["derivative"], [nan, 1, 1, 1, nan, nan, 2, 2, nan])


def test_one_file_or_one_a_video(answered, command, make_video, table, simulated, tmp_path):
    video = make_video("=it's, 2.mp4", np.linspace(0, 1, 6))
    command("add", answered, video, "--construct", "../size", "--construct", "unused")
    study, out = tercet.open(answered), tmp_path / "out"
    study.import_answers(table(PLAIN, simulated(300)), construct="../size")
    out.mkdir()
    result = study.export(out / "all.csv", "ste")
    assert '"unused" has no answers' in result.notes[0]
    assert [row["video"] for row in rows_of(out / "all.csv")] == (
        ["demo"] * 60 + ["'=it's, 2"] * 6
    ) * 2
    files = study.export(out / "l.csv", "ste", per_video=True).files
    assert [(file.name, len(rows_of(file))) for file in files] == [
        ("l_demo.csv", 120),
        ("l__it_s_2.csv", 12),
    ]
    files = study.export(out, "ste", format="arff").files
    assert len(files) == 4 and {file.parent for file in files} == {out}
    assert files[-1].read_text().splitlines()[5] == "'=it\\'s, 2',0.0,?"


def test_a_map_has_a_column_for_each_axis(export):
    out = export("map.csv", "--method", "ste", "--dimensions", 2, "--restarts", 1)
    assert np.isfinite(column(out, "label_2")).all()


def test_answers_leave_and_come_back(export, answered, bare):
    study, out = tercet.open(answered), export("out.csv", "--format", "answers")
    assert out.read_text().startswith("reference,nearer,farther,annotator,reference_frame,")
    assert study.import_answers(out)[0].n_added == 0
    other = tercet.open(bare(60))
    other.import_answers(out)
    assert (other.triplets() == study.triplets()).all() and other.annotators == study.annotators
    assert (np.load(export("triplets.npy")) == study.triplets()).all()
    as_text = np.loadtxt(export("triplets.csv", "--format", "cblearn"), int, delimiter=",")
    assert (as_text == study.triplets()).all()


def test_the_log_holds_what_the_label_leaves_out(export, answered):
    with StudyStore(answered) as store:
        store.update(lambda study: study.with_annotator_changed(1, excluded=True))
    assert len(rows_of(export("plain.csv", "--format", "answers"))) == 450
    assert "leaves out 450 answers" in export.notes
    log = rows_of(export("log.csv", "--format", "log", "--codes"))
    assert [(row["annotator"], row["excluded"], row["in_label"]) for row in log] == [
        (store.study.annotators[0].code, "0", "1"),
        (store.study.annotators[1].code, "1", "0"),
    ] * 450


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo.h5"], "never overwrites"),
        (["demo.mp4", "--format", "elan"], "must end in .csv"),
        (["label.xyz"], "must end in"),
        (["missing/label.csv"], "no folder"),
        (["label.csv", "--rate", "0"], "The rate must be"),
        (["label.csv", "--rate", "nan"], "The rate must be"),
        (["label.csv", "--format", "carma", "--derivative"], "no derivative"),
        (["label.csv", "--construct", "pain"], "no construct"),
        (["label.npy", "--rate", "25"], "Only labels have"),
    ],
)
def test_a_refused_export_writes_nothing(answered, command, arguments, message):
    def files():
        return {file: file.read_bytes() for file in answered.parent.iterdir() if file.is_file()}

    before = files()
    status, _, error = command("export", answered, answered.parent / arguments[0], *arguments[1:])
    assert status and message in error and files() == before


def test_nothing_to_export_and_too_much(demo_path, answered, bare, command, tmp_path):
    assert "nothing to export yet" in command("export", bare(5), tmp_path / "label.csv")[2]
    study = tercet.open(answered)
    study.records = replace(study.records, settings=replace(study.records.settings, rate=0.01))
    with pytest.raises(tercet.InputError, match="lower rate"):
        study.export(tmp_path / "label.csv", rate=1000)


def test_a_full_disk_keeps_the_last_export(export, answered, command, full_disk):
    out = export("label.h5", "--method", "ste")
    before = out.read_bytes()
    with full_disk():
        assert "disk is full" in command("export", answered, out, "--method", "ste")[2]
    assert out.read_bytes() == before


def test_the_log_holds_rankings_and_sorts_after_its_earlier_columns(export, answered):
    with StudyStore(answered) as store:
        session = Session(store, 0, "annotator 3")
        for kind, response in (
            (Kind.RANKING, (2, 0, 3, 1)),
            (Kind.RANKING, Unratable((1,))),
            (Kind.SORT, (0, 1, 1, 0)),
        ):
            session.question = Question(0, kind, Reason.RANDOM, (7, 3, 40, 9))
            session.answer(response)
    export("log.csv", "--format", "log")
    log = rows_of(export("log.csv", "--format", "log"))
    assert "leaves out" not in export.notes
    assert ",".join(log[0]).startswith(
        "construct,annotator,kind,reason,reference,left,right,choice,sides_known,time,response_s,"
        "excluded,in_label,clip_s,reference_video,reference_time_s,left_video,left_time_s,"
        "right_video,right_time_s,"
    )
    columns = "kind", "choice", "shown", "placed", "not_ratable"
    assert [[row[column] for column in columns] for row in log[899:]] == [
        ["triplet", "left", "", "", ""],
        ["ranking", "", "[7, 3, 40, 9]", "[3, 1, 4, 2]", ""],
        ["ranking", "cant_tell", "[7, 3, 40, 9]", "", "[3]"],
        ["sort", "", "[7, 3, 40, 9]", "[1, 2, 2, 1]", ""],
    ]
    assert json.loads(log[-1]["shown_video"]) == ["demo"] * 4
    assert json.loads(log[-1]["shown_time_s"]) == [7, 3, 40, 9]
