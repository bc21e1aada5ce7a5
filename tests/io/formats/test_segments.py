"""Files of segments as each tool writes them. `test_speech_files.py` goes on to the study."""

import json
from pathlib import Path

import pytest
from openpyxl import Workbook
from praatio import textgrid
from pympi import Eaf

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.segments import read_segments
from tercet.io.media.streams import Sound
from tercet.workflow.sources.part import Part
from tercet.workflow.sources.segmenting import with_segments

EXPECTED = ((0.5, 1.25, "grüß dich"), (2.0, 63.5, "=no"))
TEXTS = {
    "plain.csv": "start_s,end_s,name\n2,63.5,=no\n0.5,1.25,grüß dich\n2.0,63.50,again\n",
    "excel.csv": "Utterances;;\n\nStart;End;Text\n0,5;1,25;grüß dich\n;;\n2;63,5;=no\n",
    "clock.tsv": "onset\toffset\tname\n0:00.5\t0:01.25\tgrüß dich\n00:00:02\t00:01:03.500\t=no\n",
    "film.srt": "1\n00:00:00,500 --> 00:00:01,250\n<i>grüß</i>\ndich\n\n"
    "2\n00:00:02,000 --> 00:01:03,500\n=no\n",
    "film.VTT": "WEBVTT\n\n00:00.500 --> 00:01.250\ngrüß dich\n\n"
    "00:02.000 --> 01:03.500 line:0\n=no\n",
    "typed.srt": "\n1\n0:00.5 -> 0:01.25\ngrüß dich\n\n2\n00:00:02-->00:01:03.5\n=no",
    "youtube.sbv": "0:00:00.500,0:00:01.250\ngrüß dich\n\n0:00:02.000,0:01:03.500\n=no\n",
    "lengths.csv": "Start (ms),Duration (ms),Label\n500,750,grüß dich\n2000,61500,=no\n",
    "audacity.txt": "0,500000\t1,250000\tgrüß dich\n\\\t80,0\t900,0\n2,000000\t63,500000\t=no\n",
    "bare.csv": "0,5;1,25;grüß dich\n2,0;63,5;=no\n",
    "turns.lab": "0.500 1.250 grüß dich\n2.000 63.500 =no\n",
}


def read(path, *tiers, recordings=("talk.wav",), **roles):
    """Each part's segments by its name and speaker, and the notes. Every recording lasts 70 s."""
    parts = [Part(Path(name)) for name in recordings]
    media = {part.file: Sound(0, 70, [1]) for part in parts}
    found = [read_segments(path, roles)]
    result = with_segments(parts, found, media, tiers, roles.get("recording", ""))
    parts = [part for speakers in result.speakers for part in speakers]
    named = {p.speaker if len(recordings) == 1 else p.file.as_posix(): p.segments for p in parts}
    return named, " ".join(result.notes)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", TEXTS)
def test_tables_and_subtitles(name, encoding, tmp_path):
    (tmp_path / name).write_text(TEXTS[name], encoding, newline="\r\n")
    speakers, notes = read(tmp_path / name)
    assert speakers == {"": EXPECTED}
    assert ("1 segment with the same range" in notes) if name == "plain.csv" else not notes


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid", "eaf"])
def test_a_tier_is_asked_for_where_there_are_several(form, tmp_path):
    tiers = {"Speech": EXPECTED, "gaze": ((3.0, 4.0, '"up" ! 3 [a]'),), "unused": []}
    if form == "eaf":
        file, path = Eaf(), tmp_path / "talk.eaf"
        for name, rows in tiers.items():
            file.add_tier(name)
            for start, end, words in rows:
                file.add_annotation(name, round(1000 * start), round(1000 * end), words)
        file.to_file(str(path))
    else:
        file, path = textgrid.Textgrid(0, 70), tmp_path / "talk.TextGrid"
        file.addTier(textgrid.PointTier("tones", [(1.0, "H")], 0, 70))
        for name, rows in tiers.items():
            file.addTier(textgrid.IntervalTier(name, rows, 0, 70))
        file.save(str(path), form, includeBlankSpaces=True)
    with pytest.raises(UnsettledError, match=r"--tier \(Speech, gaze\)"):
        read(path)
    assert read(path, "speech") == ({"Speech": EXPECTED}, "")
    assert read(path, "gaze", "speech")[0] == {"gaze": tiers["gaze"], "Speech": EXPECTED}
    with pytest.raises(UnsettledError, match='no segments in a tier "gase"'):
        read(path, "speech", "gase")


A, B = (1, 2.5, "yes"), (3, 4, "no")
GRID = '"ooTextFile"\n"TextGrid"\n-1 9 <exists> 1 ! 1 "tier"\n"IntervalTier" "A" -1 9 5\n'
BORIS = "Observation id,Time offset (s),Subject,Behavior,Behavior type,{},Media file name\n"
RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n"
WORDS = [{"word": "yes", "start": 1, "end": 2}, {"word": "2"}]
LAYOUTS = {
    "whisper.tsv": (
        'start\tend\ttext\n1000\t2500\t"Well, yes\n3000\t4000\tno"\n',
        {"": ((1, 2.5, '"Well, yes'), (3, 4, 'no"'))},
        "as milliseconds",
    ),
    "excel.tsv": (
        'start\tend\ttext\tspeaker\n1\t2.5\t"a\n""b"""\tAb\n3\t4\tno\tAB\n',
        {"Ab": ((1, 2.5, 'a "b"'), B)},
        "",
    ),
    "slip.txt": ("x\t0.5\tum\n1.0\t2.5\tyes\n", {"": (A,)}, 'left out "x, 0.5, um"'),
    "seconds.tsv": ("start\tend\ttext\n0\t60\tall\n", {"": ((0, 60, "all"),)}, ""),
    "whisperx.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n[S0]: <u>yes</u> yes\n\n"
        "2\n00:00:02,000 --> 00:00:02,500\n[S0]: yes <u>yes</u>\n\n"
        "3\n00:00:03,000 --> 00:00:04,000\n[S1]: <u>no</u>\n",
        {"S0": ((1, 2.5, "yes yes"),), "S1": (B,)},
        "joined into sentences",
    ),
    "whisperx.aud": ("1.0\t2.5\t[[S0]]yes\n3.0\t4.0\t[[S1]]no\n", {"S0": (A,), "S1": (B,)}, ""),
    "whisperx.json": (
        json.dumps(
            {
                "segments": [
                    {"start": 1, "end": 2.5, "text": " yes", "speaker": "S0", "words": WORDS},
                    {"start": 3, "end": 4, "text": " no\ud83d", "words": []},
                ],
                "word_segments": WORDS,
                "language": "en",
            }
        ),
        {"S0": (A,), "": (B,)},
        "",
    ),
    "whisper_cpp.json": (
        '{"transcription": [{"timestamps": {"from": "00:00:01,000", "to": "00:00:02,500"},'
        ' "offsets": {"from": 1000, "to": 2500}, "text": " yes"}]}',
        {"": (A,)},
        "",
    ),
    "nested.json": (
        '[{"file": "talk.wav", "turns": [{"start": 1, "end": 2.5, "text": "yes"}]},'
        ' {"file": "b.wav", "turns": [{"start": 3, "end": 4, "text": "no"}]}]',
        {"": (A,)},
        "1 segment of other recordings",
    ),
    "youtube.srt": (
        "1\n00:00:01,000 --> 00:00:02,500\n\nyes\n\n2\n00:00:02,500 --> 00:00:02,510\nyes\n \n\n"
        "3\n00:00:03,000 --> 00:00:04,000\nyes\nyes\n",
        {"": (A, (3, 4, "yes"))},
        "1 cue with no new words",
    ),
    "teams.vtt": (
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nNOTE 00:05.000 to 00:06.000\n\n"
        "a-1\n00:01.000 --> 00:02.500\n<v A B>Q&amp;A</v>\n\n00:07.000 --> soon\nlost\n\n"
        "00:03.000 --> 00:04.000\n<v.loud C>no\n",
        {"A B": ((1, 2.5, "Q&A"),), "C": (B,)},
        "1 that cannot be read as a segment (line 12)",
    ),
    "film.ass": (
        "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n"
        "Dialogue: x,0:00:01.00,0:00:02.50,Default,A,0,0,0,,{\\i1}yes\n"
        "Dialogue: 0,soon,0:00:04.00,Default,A,0,0,0,,lost\n"
        "Comment: 0,0:00:05.00,0:00:06.00,Default,A,0,0,0,,remark\n",
        {"A": (A,)},
        "(line 6)",
    ),
    "pyannote.rttm": (
        ";; made up\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown A <NA> <NA>\n"
        "SPEAKER waveform 1  1.000\t1.500 <NA> <NA> Speaker 1 <NA> <NA>\n"
        "SPEAKER my talk 1 3 1 <NA> <NA> B 0.9\nSPEAKER talk 1 5\n",
        {"Speaker 1": ((1, 2.5, ""),), "B": ((3, 4, ""),)},
        "(line 5)",
    ),
    "audacity.txt": (
        "1.000000\t1.000000\n1.000000\t2.500000\t7\n3.000000\t4.000000\t\n",
        {"": ((1, 2.5, "7"), (3, 4, ""))},
        "1 segment with no length",
    ),
    "elan.txt": (
        '"#file:///talk.wav -- offset: 500, duration: 00:01:10.000"\n\n'
        "speech\tA\t00:00:01.000\t1.0\t1000\t00:00:02.500\t2.5\t2500\t00:00:01.500\t1.5\t1500\tyes\n"
        "speech\tB\t00:00:03.000\t3.0\t3000\t00:00:04.000\t4.0\t4000\t00:00:01.000\t1.0\t1000\tno\n",
        {"A": (A,), "B": (B,)},
        "offset of 500 ms",
    ),
    "elan_numbered.txt": ("talk\t1\t00:00:03.000\t3.0\t00:00:04.000\t4.0\tno\n", {"1": (B,)}, ""),
    "elan_seconds.txt": ("A\t1\t2.5\t1.5\tyes\n", {"A": (A,)}, ""),
    "elan_files.txt": (
        "A\t\t1.0\t2.5\t1.5\tyes\ttalk.eaf\nA\t\t3.0\t4.0\t1.0\tno\tother.eaf\n",
        {"A": (A,)},
        "of other recordings",
    ),
    "boris_events.csv": (
        BORIS.format("Time")
        + "o,10,A,yes,START,11,C:/talk.wav\no,10,No focal subject,no,START,13,C:/talk.wav\n"
        "o,10,A,yes,STOP,12.5,C:/talk.wav\no,10,No focal subject,no,STOP,14,C:/talk.wav\n"
        "o,10,A,nod,POINT,15,C:/talk.wav\no,10,A,yes,START,16,C:/talk.wav\n",
        {"A": (A,), "": (B,)},
        '1 segment not aligned in time ("yes" from 6 to ? s)',
    ),
    "boris.csv": (
        BORIS.format("Start time,Start (s),Stop (s)")
        + "o,0,A,yes,STATE,2000-01-01,1,2.5,talk.wav\n"
        "two,0,A,no,STATE,,3,4,first.wav\ntwo,0,A,no,STATE,,33,34,talk.wav\n",
        {"A": (A,)},
        "one of several recordings of an observation",
    ),
    "raven.txt": (
        RAVEN
        + "1\tWaveform 1\t5\t6\tfirst.wav\t5\tno\n2\tWaveform 1\t601\t602.5\ttalk.wav\t1\tyes\n"
        "2\tSpectrogram 1\t601\t602.5\ttalk.wav\t1\tyes\n",
        {"": (A,)},
        "the same range as another",
    ),
    "early.TextGrid": (
        GRID + '-1\n1e-05\n"um"\n1e-05\n1\n"silent"\n1\n2.5\n"yes"\n2.5\n',
        {"A": (A,)},
        "3 of the 5 intervals",
    ),
    "slips.csv": (
        "start_s,end_s,name\n1,2.5,yes\n3,soon,\n5,3,\n-1,2,\n69,75,\n3,4,no\n",
        {"": (A, B)},
        'left out 1 in column "end_s" (row 3): "soon" is not a number. slips.csv: left out 1 '
        "segment with the end first (from 5 to 3 s). slips.csv: left out 1 segment with a start "
        "before 0 (from -1 to 2 s). slips.csv: left out 1 segment past the end",
    ),
    "gap.csv": ("start_s,end_s,name\n1,2.5,yes\n3,,\n3,4,no\n", {"": (A, B)}, "(row 3)"),
    "renamed.csv": ("file,start,end,text\nold.wav,1,2.5,yes\n", {"": (A,)}, "taken to be talk.wav"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_tools_layout_needs_no_option_and_what_is_left_out_is_counted(name, write):
    content, expected, note = LAYOUTS[name]
    speakers, notes = read(write(name, content))
    assert speakers == expected
    assert note in notes if note else not notes


def test_elans_export_with_a_column_for_each_tier(write):
    header = "Begin Time - msec\tEnd Time - msec\tDuration - msec\ttext\tB\n"
    path = write("e.txt", header + "1000\t2500\t1500\tyes\t\n3000\t4000\t1000\t\tno\n")
    with pytest.raises(UnsettledError, match=r"--tier \(text, B\)"):
        read(path)
    assert read(path, "text", "B")[0] == {"text": (A,), "B": (B,)}


def test_each_of_elans_media_has_its_own_offset(write, segment_files):
    camera = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/my%20camera.mp4" TIME_ORIGIN="250"/></HEADER>'
    path = write("two.eaf", (segment_files / "offset.eaf").read_text().replace("</HEADER>", camera))
    both = read(path, recordings=("my camera.mp4", "talk.flac"))[0]
    assert [segments[0][:2] for segments in both.values()] == [(1.25, 2.25), (6, 7)]
    with pytest.raises(UnsettledError, match="recording=NAME"):
        read(path, recordings=("third.wav",))
    assert read(path, recordings=("third.wav",), recording="talk.wav")[0]["speech"][0][0] == 6


def test_elans_words_without_times_are_read_with_their_parent(write, segment_files):
    words = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{own}" ANNOTATION_REF="{parent}">'
        f"<ANNOTATION_VALUE>{own}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        for own, parent in (("a", "toChild1"), ("b", "toChild1"), ("circle", "circle"))
    )
    tier = f'<TIER TIER_ID="words" PARTICIPANT="P1">{words}</TIER></ANNOTATION_DOCUMENT>'
    content = (segment_files / "ref_tier.eaf").read_text().replace("</ANNOTATION_DOCUMENT>", tier)
    speakers, notes = read(write("words.eaf", content), "words")
    assert speakers == {"P1": ((9, 10.5, "a b"),)}
    assert "1 segment not aligned" in notes


def test_any_table_is_read_by_the_roles_that_are_given(write):
    path = write("t.csv", "wer,von,lang,text,file\nA,25,37.5,yes,talk\nB,75,25,no,talk\nA,0,9,,b\n")
    roles = {"start": "von", "duration": "lang", "speaker": "wer", "unit": "25fps"}
    assert read(path, **roles)[0] == {"A": (A,), "B": (B,)}
    assert read(path, "b", **roles)[0] == {"B": (B,)}
    with pytest.raises(InputError, match='no column "bis"'):
        read(path, start="von", end="bis")
    bare = write("bare.csv", "7,yes,2.5,1\n8,no,4,3\n")
    assert read(bare, start="4", end="3", text="2") == ({"": (A, B)}, "")


def test_a_workbooks_sheets_are_tiers(tmp_path):
    book = Workbook()
    for name, row in (("A", A), ("B", B)):
        sheet = book.create_sheet(name)
        sheet.append(["Start", "End", "Text"])
        sheet.append(row)
    book.active.append(["mean", "sd"])
    book.active.append([1.5, 2.5])
    book.save(tmp_path / "talk.xlsx")
    assert read(tmp_path / "talk.xlsx", "A", "B")[0] == {"A": (A,), "B": (B,)}


def test_one_table_serves_recordings_by_their_names_and_folders(write):
    rows = "D:\\lab\\day1\\a.wav,1,2\n/lab/day2/a.wav,3,4\nb.1,5,6\nb.10,7,8\n,9,10\n"
    path = write("all.csv", "file,start,end\n" + rows)
    found, notes = read(path, recordings=("day2/a.wav", "day1/a.wav", "b.1.mp3", "c.wav"))
    starts = {name: [each.start_s for each in own] for name, own in found.items()}
    assert starts == {"day2/a.wav": [3], "day1/a.wav": [1], "b.1.mp3": [5]}
    for note in ("names no recording", "1 segment of other", "with no segments: c.wav"):
        assert note in notes
    for lone in ("a.wav", "c.wav"):
        with pytest.raises(UnsettledError, match="Which of the recordings"):
            read(path, recordings=(lone,))
    with pytest.raises(InputError, match="several recordings have that name"):
        read(path, recordings=("x/b.1.wav", "y/b.1.wav"))
    assert len(read(path, recording="all")[0][""]) == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.csv", "start_s,end_s\n1,2\n5,3\n8,2\n", "from 5 to 3 s does not end after it starts"),
        ("s.csv", "start_s,end_s\n-1,2\n", "a start before 0"),
        ("s.csv", "start_s,end_s\n1,2\n3,\n4,\n", "row 3.* is not a number"),
        ("s.csv", "start_s,end_s\n1,2\n3,1:soon\n4,1:2:3:4\n", "row 3.* is not a time"),
        ("s.csv", "start_s,end_s\n1,2\n80,81\n90,91\n", "from 80 to 81 s is past its end"),
        ("s.csv", "start,end\n1000,2000\n", "unit=UNIT in --columns"),
        ("s.csv", "start,end,text\n1000,1050,frames\n", "unit=UNIT in --columns"),
        ("s.csv", "start_s,end_s\n", "holds no segments"),
        ("s.csv", "a,b\n1,2\n", 'columns "start_s" and "end_s"'),
        ("s.csv", "1,6.0,7.0\n2,9.0,10.5\n", 'columns "start_s" and "end_s"'),
        ("s.txt", "Begin Time (s)\tEnd Time (s)\tBegin File\n1\t2\ttalk\n3\t4\tb\n", "File Offset"),
        ("s.json", '{"start": [1], "end": [2]}', "no list of objects"),
        ("s.json", '[{"t0": 1, "t1": 2}]', 'starts with "t0, t1"'),
        ("s.eaf", "<ANNOTATION_DOCUMENT", "cannot be read as an ELAN file"),
        ("s.TextGrid", "hello", "cannot be read as a Praat TextGrid"),
        ("s.TextGrid", "ooBinaryFile\x08TextGrid\0", "binary TextGrid"),
        ("s.srt", "", "the file is empty"),
        ("s.vtt", "hello", "cannot be read as subtitles"),
        ("s.ass", "hello", "cannot be read as SubStation"),
    ],
)
def test_bad_files_are_refused_with_the_cause(name, content, cause, write):
    with pytest.raises(InputError, match=cause):
        read(write(name, content))
