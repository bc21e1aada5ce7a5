import numpy as np
import pytest

from tercet.errors import InputError
from tercet.io.formats.traces import read_traces
from tercet.workflow.results.trace_files import read_placed

CARMA = """"Time of Rating","2023-05-26 10:00:00"
"Multimedia File","C:\\\\films\\\\clip.mp4"
"Lower Label","Negative Affect"
"Upper Label","Positive Affect"
"Minimum Value",-100
"Maximum Value",100
"Number of Steps",9
"Second","Rating"
"%%%%%%","%%%%%%"
1,10
2,20
3,NaN
4,40
"""
PAGAN = """OriginalName,DatabaseName,Participant,SessionID,Timestamp,VideoTime,Value
clip - 5.0,P_1,one,s1,1000,0,0
clip - 5.0,P_1,two,s2,1001,0,0
clip - 5.0,P_1,one,s1,2240,1240,3
clip - 5.0,P_1,two,s2,4001,3000,-2
clip - 5.0,P_1,one,s1,4000,3000,5
clip - 5.0,P_1,two,s2,5001,2000,7
clip - 5.0,P_1,one,s1,6000,5000,0
clip - 5.0,P_1,two,s2,9000,5000,0
other - 2.0,P_2,one,s1,9000,0,0
other - 2.0,P_2,one,s1,9500,500,1
other - 2.0,P_2,one,s1,11000,2000,0
"""


@pytest.fixture
def file_of(tmp_path):
    def write(content, name="ratings.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def at(trace, *times):
    return pytest.approx(trace.at(np.array(times, float)), nan_ok=True)


@pytest.mark.parametrize(
    "content",
    [
        "Time(sec),Data\n0,1\n0.5,2\n90,4\n",
        "My ratings\n\nTIME_S;Data\n0;1\n\n0,5;2\n90;4\n",
        "frame,time_ms,Data,remark\n0,0,1,\n15,500,2,oops\n2700,90000,4,\n",
        "time\tData\n1:30\t4\n0:00.5\t2\n0:00:00\t1\n",
        "timestamp,seconds,Data\n1700000000,0,1\n1700000001,0.5,9\n1700000001,0.5,2\n1700000090,90,4\n",
    ],
)
def test_plain_ratings_as_people_save_them(file_of, content):
    (trace,), _ = read_traces(file_of(content))
    assert (trace.name, list(trace.times), list(trace.values)) == ("Data", [0, 0.5, 90], [1, 2, 4])
    assert at(trace, -1, 0.25, 91) == [np.nan, 1.5, np.nan]


def test_recola_has_a_rater_a_column(file_of):
    traces, _ = read_traces(file_of("time;FM1 ;FF1\n0.00;0.1;-0.2\n0.04;0.3;0.000\n"))
    assert {one.name: list(one.values) for one in traces} == {"FM1": [0.1, 0.3], "FF1": [-0.2, 0]}


def test_a_rater_column_splits_the_rows(file_of):
    traces, _ = read_traces(file_of("rater,time,value\na,0,1\nb,0,5\nA ,1,2\nb,1,6\n"))
    assert {one.name: list(one.values) for one in traces} == {"a": [1, 2], "b": [5, 6]}


def test_a_carma_rating_sits_in_the_middle_of_the_bin_that_its_second_ends(file_of):
    (trace,) = read_placed([file_of(CARMA)], ["other", "clip"]).by_video["clip"]
    assert at(trace, 0, 0.5, 1, 1.5, 2.5, 4, 4.5) == [10, 10, 15, 20, np.nan, 40, np.nan]


def test_pagan_holds_values_drops_closing_markers_and_follows_a_rewind(file_of):
    by_video = read_placed([file_of(PAGAN + "Total,,,,9,9,9\n")]).by_video
    one, two = by_video["clip"]
    assert at(one, 0, 1.2, 1.24, 2.9, 5, 6) == [0, 0, 3, 3, 5, np.nan]
    assert at(two, 1, 2, 3, 5) == [0, 7, 7, 7]
    assert at(by_video["other"][0], 2) == [1]


def test_ratings_of_other_videos_are_left_out_and_said_so(file_of):
    placed = read_placed([file_of(PAGAN)], ["Clip"])
    assert [trace.name for trace in placed.by_video["Clip"]] == ["one", "two"]
    assert "left out" in placed.notes[0]
    with pytest.raises(InputError, match='not of "film"'):
        read_placed([file_of(PAGAN)], ["film"])


def test_a_file_goes_to_the_video_in_its_name(file_of):
    files = [file_of("time,v\n0,1\n", name) for name in ("dev_1_anna.csv", "Dev-10.csv")]
    placed = read_placed(files, ["dev", "dev_1", "dev_10"]).by_video
    assert {video: traces[0].name for video, traces in placed.items()} == {
        "dev_1": "dev_1_anna",
        "dev_10": "Dev-10",
    }
    with pytest.raises(InputError, match="does not say which video"):
        read_placed(files, ["a", "b"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("0,1\n1,2\n", "no header with a time column"),
        ("time,value\n", "no rows"),
        ("time,value\n0,\n1,\n", "no column of values"),
        ("time,value\n0,1\n1,high\n2,low\n", 'row 3, column "value"'),
        ("time,value\n0,1\n1,inf\n2,inf\n", "not a number"),
        ("time,value\n1700000000,1\n", "over 48 hours"),
        ("time,value\n0,1\n1,2\n0,5\n1,6\n", "row 4.*second time"),
        ("time,value\n0:00,1\n0:01,1\n5,2\n6,2\n", "not a time"),
        ("time,a,b\n0,1,(2)\n", "not a number"),
        ("time_ms;a\n0;1\n1.240;2\n", "thousands separator"),
        (PAGAN.splitlines()[0], "no values"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(file_of, content, cause):
    with pytest.raises(InputError, match=cause):
        read_traces(file_of(content))


def test_a_bad_cell_is_a_gap_and_a_bad_time_is_no_row(file_of):
    (trace,), notes = read_traces(file_of("time,value\n0,1\n1,high\nsoon,5\n2,3\n3,4\n"))
    assert at(trace, 0, 1, 2, 3) == [1, np.nan, 3, 4]
    assert '"soon" is not' in notes[0] and '(row 3): "high"' in notes[1]


@pytest.mark.parametrize(
    "content",
    ["time,valence,arousal\n0,1,5\n1,2,6\n", "rater,time,pain,arousal\na,0,1,5\na,1,2,6\n"],
)
def test_two_constructs_are_not_two_raters(file_of, content):
    with pytest.raises(InputError, match="--column"):
        read_placed([file_of(content)])
    (trace,) = read_placed([file_of(content)], construct="Arousal").by_video[""]
    assert list(trace.values) == [5, 6]


def test_a_setting_or_a_summary_is_no_rater(file_of):
    traces, notes = read_traces(file_of("time,a,b,scale,mean\n0,1,3,100,2\n1,2,4,100,3\n"))
    assert ([trace.name for trace in traces], len(notes)) == (["a", "b"], 2)


def test_pagan_with_commas_in_a_title_and_with_steps(file_of):
    rows = "".join(
        f"Me, Myself - 4.0,P,one,s,{k},{1000 * k},{v}\n" for k, v in enumerate([0, 1, 1, -1, 0])
    )
    (trace,), _ = read_traces(file_of(PAGAN.splitlines(keepends=True)[0] + rows))
    assert (trace.video, list(trace.values)) == ("Me, Myself", [0, 1, 2, 1, 1])


@pytest.mark.parametrize(
    "cells", [['"1,100.5"', '"1,200"', "9.5"], ['"1.100,5"', "1.200", '"9,5"']]
)
def test_thousands_are_read_as_the_column_shows_them(file_of, cells):
    (trace,), _ = read_traces(
        file_of("time,v\n" + "".join(f"{k},{c}\n" for k, c in enumerate(cells)))
    )
    assert list(trace.values) == [1100.5, 1200, 9.5]


def test_bare_values_keep_their_places(file_of):
    for content in ("NaN\n2\n3\n", "My truth\nin units\n\nnan\n2\n3\n"):
        (trace,), _ = read_traces(file_of(content), rate=2)
        assert at(trace, 0, 0.5, 1) == [np.nan, 2, 3]
    assert [one.name for one in read_traces(file_of("a;b\n1;2\n2;1\n"), rate=1)[0]] == ["a", "b"]
    for content, cause in {"1\n\n2\n3\n": "row 2 is empty", "0,1\n0,2\n": "decimal commas"}.items():
        with pytest.raises(InputError, match=cause):
            read_traces(file_of(content), rate=1)
