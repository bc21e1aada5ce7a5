import pytest
from praatio import textgrid
from pympi import Eaf

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.segments import read_segments

EXPECTED = ((0.5, 1.25, "grüß dich"), (2.0, 63.5, "=no"))
TEXTS = {
    "plain.csv": "start_s,end_s,name\n2,63.5,=no\n0.5,1.25,grüß dich\n2.0,63.50,again\n",
    "excel.csv": "Utterances;;\n\nStart;End;Text\n0,5;1,25;grüß dich\n;;\n2;63,5;=no\n",
    "clock.tsv": "onset\toffset\tname\n0:00.5\t0:01.25\tgrüß dich\n00:00:02\t00:01:03.500\t=no\n",
    "film.srt": "1\n00:00:00,500 --> 00:00:01,250\n<i>grüß</i>\ndich\n\n"
    "2\n00:00:02,000 --> 00:01:03,500\n=no\n",
    "film.VTT": "WEBVTT\n\n00:00.500 --> 00:01.250\ngrüß dich\n\n"
    "00:02.000 --> 01:03.500 line:0\n=no\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", TEXTS)
def test_tables_and_subtitles(name, encoding, tmp_path):
    (tmp_path / name).write_text(TEXTS[name], encoding)
    assert read_segments(tmp_path / name) == EXPECTED


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid", "eaf"])
def test_a_tier_is_asked_for_where_there_are_several(form, tmp_path):
    tiers = {"Speech": EXPECTED, "gaze": [(3.0, 4.0, "up")], "unused": []}
    if form == "eaf":
        file, path = Eaf(), tmp_path / "talk.eaf"
        for name, rows in tiers.items():
            file.add_tier(name)
            for start, end, words in rows:
                file.add_annotation(name, round(1000 * start), round(1000 * end), words)
        file.to_file(str(path))
    else:
        file, path = textgrid.Textgrid(0, 70), tmp_path / "talk.TextGrid"
        for name, rows in tiers.items():
            file.addTier(textgrid.IntervalTier(name, rows, 0, 70))
        file.addTier(textgrid.PointTier("tones", [(1.0, "H")], 0, 70))
        file.save(str(path), form, includeBlankSpaces=True)
    with pytest.raises(UnsettledError, match=r"--tier \(Speech, gaze\)"):
        read_segments(path)
    assert read_segments(path, "speech") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.csv", "start_s,end_s\n1,2\n5,3\n", "from 5 to 3 s does not end after it starts"),
        ("s.csv", "start_s,end_s\n-1,2\n", "starts before 0"),
        ("s.csv", "start_s,end_s\n1,2\n3,\n4,5\n", "row 3.* is not a time"),
        ("s.csv", "start_s,end_s\n1,2\n3,soon\n4,5\n", "row 3.* is not a time"),
        ("s.csv", "start_s,end_s\n", "holds no segments"),
        ("s.csv", "a,b\n1,2\n", 'columns "start_s" and "end_s"'),
        ("s.eaf", "<ANNOTATION_DOCUMENT", "cannot be read as an ELAN file"),
        ("s.TextGrid", "hello", "cannot be read as a Praat TextGrid"),
        ("s.srt", "", "the file is empty"),
    ],
)
def test_bad_files_are_refused_with_the_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_segments(tmp_path / name)
