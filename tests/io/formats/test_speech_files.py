"""Real tools' segments and recordings, from the command line to the study and what it plays."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from pympi import Eaf

from tercet.io.media.playback import make_copy
from tercet.io.media.playback_reader import SoundReader
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.sources.preparing import prepare
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import as_played

OWN = Path(__file__).with_name("speech")
FOUR = [(6, 7), (9, 10.5), (13, 14), (16, 18)]
WORDS = ["one", "two", "three", "four"]
MORE = [f"{word} more" for word in WORDS]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s.h5"


def segments_in(study):
    names = study.item_names or [""] * study.n_items
    rows = sorted(zip(study.items[["start_s", "end_s"]].tolist(), names, strict=True))
    return [times for times, _ in rows], [name for _, name in rows]


def peaks(file):
    """The loudest sample in each second from the first to the sixth."""
    sound, rate = soundfile.read(file)
    sound = np.pad(np.abs(sound), (0, 8 * rate))
    return [sound[int((k - 0.1) * rate) : int((k + 0.8) * rate)].max() for k in range(1, 7)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("arguments", "ranges", "texts", "note"),
    [
        ("offset.eaf", FOUR, WORDS, "offset of 5 s"),
        ("rolling.vtt", FOUR, MORE, "4 cues with no new words"),
        ("word_times.vtt", FOUR, ["one", "two more words", "three", "four"], ""),
        ("whisperx.json", FOUR, MORE, ""),
        ("two_files.csv", FOUR[:3], WORDS[:3], "1 segment of other recordings"),
        ("unaligned.eaf --tier speech", FOUR, WORDS, "1 segment not aligned"),
        ("short_no_newline.TextGrid", [*FOUR[:3], (16, 20)], WORDS, ""),
        ("bad_time.srt", FOUR, WORDS, ""),
        ("ids.vtt", FOUR, WORDS, ""),
        ("ref_tier.eaf --tier toChild", [*FOUR[:2], FOUR[3]], ["yes"] * 3, ""),
        ("zero_length.srt", FOUR, WORDS, "1 segment with no length"),
        ("tiny_time.TextGrid", FOUR, WORDS, ""),
        ("latin1.TextGrid", FOUR, ["oneé", "twoé", "threeé", "fouré"], ""),
        ("whisper.tsv", FOUR, WORDS, "as milliseconds"),
        ("audacity.txt", FOUR, WORDS, ""),
        ("turns.rttm", FOUR, [""] * 4, ""),
        ("raven.txt", FOUR, WORDS, ""),
        ("elan_export.txt", FOUR, WORDS, ""),
        ("boris.tsv", FOUR[:3], WORDS[:3], "1 segment of other recordings"),
    ],
)
def test_each_file_gives_the_right_segments(
    arguments, ranges, texts, note, command, path, segment_files
):
    name, *options = arguments.split()
    status, _, said = command(
        "new", path, segment_files / "talk.wav", "--segments", segment_files / name, *options
    )
    assert (status, segments_in(read_study(path))) == (0, (ranges, texts))
    assert note in said if note else not said


def test_an_unaligned_annotation_does_not_hide_its_tier(command, path, segment_files):
    said = command(
        "new", path, segment_files / "talk.wav", "--segments", segment_files / "unaligned.eaf"
    )[2]
    assert "--tier (speech, noise)" in said


@pytest.mark.parametrize("count", [3, 6])
def test_every_microphone_is_heard_as_loud_as_it_was(count, command, path, segment_files):
    assert command("new", path, segment_files / f"mics{count}.wav")[0] == 0
    (copy,) = path.parent.glob("s.media/*/playback.ogg")
    assert peaks(copy) == pytest.approx([0.5] * count + [0] * (6 - count), abs=0.06)


def test_a_recording_is_added_once_for_each_channel(command, path, segment_files):
    channels = ("--channel", 4, "--channel", 2)
    assert command("new", path, segment_files / "mics6.wav", *channels)[0] == 0
    study = read_study(path)
    assert [video.name for video in study.videos] == ["mics6: channel 4", "mics6: channel 2"]
    for video, second in enumerate((4, 2)):
        heard = np.array(peaks(as_played(path, study, video).files[0])) > 0.02
        assert (np.flatnonzero(heard) + 1).tolist() == [second]
    assert len({source_of(v).identities(study, at)[0] for at, v in enumerate(study.videos)}) == 2
    assert "no channel 7" in command("add", path, segment_files / "mics6.wav", "--channel", 7)[2]


def test_channels_are_counted_through_a_cameras_tracks(command, path):
    assert "several sound tracks" in command("new", path, OWN / "two_tracks.mp4")[2]
    copy = make_copy(OWN / "two_tracks.mp4", path.parent, channel=2)
    assert peaks(copy.files[1]) == pytest.approx([0, 0, 0, 0.5, 0, 0], abs=0.06)


@pytest.mark.parametrize(("name", "form"), [("m.flac", "FLAC"), ("surround.wav", "WAVEX")])
def test_no_mix_loses_a_channel_or_clips(name, form, tmp_path, segment_files):
    """Only the WAV states its loudspeakers. At first, all channels sound at once."""
    sound, rate = soundfile.read(segment_files / "mics6.wav")
    sound[: rate // 2] = 0.5 * np.sin(np.arange(rate // 2) / 9)[:, None]
    soundfile.write(tmp_path / name, sound, rate, format=form)
    mixed, rate = soundfile.read(make_copy(tmp_path / name, tmp_path).files[0], always_2d=True)
    assert mixed[rate // 10 : rate // 3].std() == pytest.approx(0.5**0.5, abs=0.05)  # a whole sine
    heard = np.array([np.abs(mixed[k * rate : (k + 1) * rate]).max(axis=0) for k in range(1, 7)])
    sides = [[1, 0], [0, 1], [1, 1], [1, 1], [1, 0], [0, 1]] if form == "WAVEX" else [[1]] * 6
    assert ((heard > 0.08) == np.array(sides, bool)).all()


def test_a_length_that_was_only_estimated_is_measured(command, path, segment_files):
    segments = ("--segments", segment_files / "loud_start.csv")
    assert command("new", path, segment_files / "loud_start.aac", *segments)[::2] == (0, "")
    assert command("add", path, segment_files / "quiet_start.aac")[::2] == (0, "")
    study = read_study(path)
    assert len(study.items_of(0)) == 3
    assert [video.duration_s for video in study.videos] == pytest.approx([30, 20], abs=0.2)


def test_a_file_that_was_cut_short_loses_only_the_segments_that_it_lacks(command, path, table):
    whole = path.with_name("talk.flac")
    soundfile.write(whole, np.random.default_rng(0).normal(0, 0.1, 80_000), 8000)
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    ranges = table("start,end", [[0, 1], [1, 2], [2, 3], [8, 9]])
    assert "1 segment past the end" in command("new", path, whole, "--segments", ranges)[2]
    assert read_study(path).n_items == 3


def fused(command, tmp_path, *arguments):
    status, _, said = command("fuse", *arguments, "--out", tmp_path / "f.csv", "--method", "mean")
    assert status == 0, said
    return list(csv.DictReader((tmp_path / "f.csv").read_text().splitlines()))


def test_carma_files_are_of_one_video_whatever_its_folder(command, tmp_path, segment_files):
    rows = fused(command, tmp_path, *segment_files.glob("carma_?.csv"))
    assert {row["video"] for row in rows} == {"clip.avi"}
    assert [float(row["mean"]) for row in rows if row["time_s"] == "0.5"] == [41]


def test_a_trace_is_found_deep_in_json(command, tmp_path, segment_files):
    rows = fused(command, tmp_path, segment_files / "nested_trace.json", "--column", "Arousal")
    assert [float(row["mean"]) for row in rows[:4]] == [5, 4, 3, 2]
    assert (len(rows), rows[-1]["time_s"]) == (50, "4.9")
    other = tmp_path / "other.json"
    other.write_text(
        (segment_files / "nested_trace.json").read_text().replace("TimeStamp", "Elapsed")
    )
    said = command("fuse", other, "--out", tmp_path / "f.csv")[2]
    assert '"Elapsed"' in said and "--rate" not in said


def test_speakers_share_a_copy_until_the_last_one_goes(command, path, segment_files):
    command("new", path, segment_files / "talk.wav", "--segments", segment_files / "turns.rttm")
    command("new", path.with_name("like.h5"), "--like", path)
    study, like = read_study(path), read_study(path.with_name("like.h5"))
    assert [(v.name, v.speaker) for v in study.videos] == [("talk: S0", "S0"), ("talk: S1", "S1")]
    assert [video.key for video in like.videos] == [video.key for video in study.videos]
    (copy,) = path.parent.glob("s.media/*/playback.ogg")
    command("add", path, segment_files / "mics3.wav")
    for name, stays in (("talk: S0", True), ("talk: S1", False)):
        assert command("remove", path, name)[0] == 0
        assert copy.exists() == stays


def test_one_table_serves_a_folder(command, path, table, segment_files):
    (folder := path.with_name("sounds")).mkdir()
    for name in ("talk.wav", "mics3.wav"):
        shutil.copy(segment_files / name, folder)
    rows = [["talk", 6000, 7000], ["mics3", 1000, 2000], ["talk", 9000, 10500]]
    columns = ("--columns", "file=a,start=b,end=c,unit=ms")
    assert command("new", path, folder, "--segments", table("a,b,c", rows), *columns)[0] == 0
    assert read_study(path).items[["video", "start_s"]].tolist() == [(0, 1), (1, 6), (1, 9)]


def test_a_study_of_format_2_plays_merges_and_exports(command, path, segment_files):
    shutil.copy(OWN / "format_2.h5", path)
    shutil.copy(segment_files / "talk.wav", path.parent)
    assert "10 new answers" in command("merge", path, OWN / "format_2_pack.h5")[1]
    with StudyStore(path) as store:
        prepare(store)
    study = read_study(path)
    assert sorted(folder.name for folder in path.parent.glob("s.media/*")) == [
        "91f72d547fac-1hz",
        "c5937c572674-1hz",
    ]
    reader = SoundReader(as_played(path, study, 1), *source_of(study.videos[1]).played(study, 3))
    sound = np.frombuffer(reader.read(10**6), np.int16)
    reader.close()
    assert np.abs(sound.reshape(75, -1)).max(axis=1).min() > 3000  # the tone, from end to end

    for name in ("label.TextGrid", "label.eaf"):
        assert command("export", path, path.with_name(name))[0] == 0
    grid = textgrid.openTextgrid(str(path.with_name("label.TextGrid")), False)
    names = ["talk: intensity", "talk (2): intensity", "talk: text", "talk (2): text"]
    assert list(grid.tierNames) == list(Eaf(str(path.with_name("label.eaf"))).tiers) == names
    values = sorted(entry for tier in grid.tiers[:2] for entry in tier.entries)
    assert [entry[:2] for entry in values] == [(1, 2), *FOUR]
    assert (np.diff([float(entry.label) for entry in values]) > 0).all()
    assert [entry.label for entry in grid.tiers[3].entries] == ["two", "four"]
