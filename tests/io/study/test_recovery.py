"""An older copy that is put over a closed study, by accident or on purpose."""

import shutil

import h5py
import numpy as np
import pytest

import tercet
from tercet.errors import StudyWarning
from tercet.io.study.backups import KEEP, back_up, backups_of
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore


def counts(path):
    return {each["name"]: each["n_answers"] for each in tercet.open(path).info()["annotators"]}


@pytest.fixture
def work(demo_path, answer_as):
    def answer(name, count):
        with StudyStore(demo_path) as store:
            answer_as(store, name, count)

    return answer


@pytest.fixture
def stick(demo_path, work, tmp_path):
    """A copy with 5 answers, of a study that has 12 by now."""
    work("one", 5)
    copy = shutil.copy(demo_path, tmp_path / "stick.h5")
    work("two", 7)
    return copy


def test_readers_get_all_and_the_next_writer_keeps_it(demo_path, stick, command, work, tmp_path):
    command("set", demo_path, "quota=30")
    assert not command("info", demo_path)[2]
    shutil.copy(stick, demo_path)
    _, said, note = command("info", demo_path)
    assert "12 answers" in said and note.startswith("Note: demo.h5 is behind its backups")
    assert "7 answers" in command("export", demo_path, tmp_path / "log.csv", "--format", "log")[2]
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 13
    with pytest.warns(StudyWarning, match="7 answers"):
        assert len(tercet.open(demo_path).answers) == 12
    assert demo_path.read_bytes() == stick.read_bytes()
    assert "7 answers" in command("set", demo_path, "block=9")[2]
    for _ in range(KEEP + 1):
        work("one", 1)
    assert not command("info", demo_path)[2]
    assert counts(demo_path) == {"one": 11, "two": 7}
    assert read_study(demo_path).settings.quota == 30


def test_answers_that_only_an_older_backup_has_are_found(demo_path, stick, command):
    """As when an earlier release, or another computer, went on from the older copy."""
    shutil.copy(stick, demo_path)
    back_up(demo_path, read_study(stick))
    assert "7 answers" in command("set", demo_path, "block=9")[2]
    assert counts(demo_path) == {"one": 5, "two": 7}


def test_a_backup_that_is_behind_the_study_is_no_news(demo_path, stick, command):
    with StudyStore(demo_path) as store:
        store.update(lambda study: study.with_annotator_changed(0, name="uno"))
        assert not command("info", demo_path)[2]


def test_a_round_that_is_still_out_is_not_forgotten(demo_path, command, tmp_path):
    older = demo_path.read_bytes()
    command("crowd", demo_path, tmp_path / "round", "--people", 1, "--questions", 1)
    demo_path.write_bytes(older)
    assert "behind its backups" in command("set", demo_path, "block=9")[2]
    assert len(read_study(demo_path).rounds) == 1


def test_going_back_leaves_an_erased_video_erased(demo_path, command, make_video, tmp_path):
    command("add", demo_path, make_video("withdrawn.mp4", np.linspace(0, 1, 5)))
    copy = shutil.copy(demo_path, tmp_path / "copy.hdf5")
    command("remove", demo_path, "withdrawn", "--erase", "--yes")
    assert command("restore", demo_path, copy)[0] == 0
    assert read_study(demo_path).n_items == 60
    assert not any(b"withdrawn" in file.read_bytes() for file in demo_path.parent.rglob("*.h5"))


def test_what_was_deleted_or_erased_stays_out(demo_path, command, make_video, work, tmp_path):
    command("add", demo_path, make_video("withdrawn.mp4", np.linspace(0, 1, 5)))
    with StudyStore(demo_path) as store:
        store.update(lambda study: study.with_annotators(["gone"])[0])
    older = demo_path.read_bytes()
    command("remove", demo_path, "--annotator", "gone", "--yes")
    command("remove", demo_path, "withdrawn", "--erase", "--yes")
    demo_path.write_bytes(older)
    note = command("set", demo_path, "block=9")[2]
    assert "behind its backups" in note and "go back" not in note
    assert (read_study(demo_path).n_items, counts(demo_path)) == (60, {})
    assert not any(b"withdrawn" in file.read_bytes() for file in demo_path.parent.rglob("*.h5"))


def test_a_pack_that_is_put_over_the_study_does_not_turn_it_into_one(demo_path, stick, command):
    command("pack", demo_path, "three")
    shutil.copy(demo_path.parent / "demo-three" / "demo-three.h5", demo_path)
    command("set", demo_path, "block=9")
    assert not read_study(demo_path).packed_for
    assert counts(demo_path) == {"one": 5, "three": 0, "two": 7}


def test_a_backup_that_cannot_be_merged_is_kept(demo_path, work, command, tmp_path):
    work("one", 5)
    command("add", demo_path, "--construct", "size")
    other = shutil.copy(demo_path, tmp_path / "other.h5")
    command("remove", other, "--construct", "brightness", "--yes")
    command("remove", demo_path, "--construct", "size", "--yes")
    shutil.copy(other, demo_path)
    assert "cannot take in" in command("set", demo_path, "block=9")[2]
    (kept,) = demo_path.with_suffix(".backups").glob("not-merged/*")
    assert len(read_study(kept).answers) == 5


def test_a_full_disk_does_not_keep_the_study_from_opening(demo_path, stick, full_disk):
    shutil.copy(stick, demo_path)
    with full_disk(), pytest.warns(StudyWarning):
        store = StudyStore(demo_path)
    store.close()
    assert len(read_study(demo_path).answers) == 12


@pytest.mark.parametrize("way", ["command", "older-copy"])
def test_going_back_on_purpose_lasts_and_loses_nothing(demo_path, stick, command, work, way):
    folder = demo_path.with_suffix(".backups")
    if way == "command":
        assert "with 5 answers" in command("restore", demo_path, stick)[1]
    else:
        shutil.copy(stick, demo_path)
        note = command("set", demo_path, "block=9")[2]
        (kept,) = folder.glob("older-copy_*")
        assert kept.name in note
        kept.replace(demo_path)
    assert counts(demo_path) == {"one": 5}
    work("one", 1)
    assert counts(demo_path) == {"one": 6}
    assert max(len(read_study(each).answers) for each in folder.glob("before-going-back/*")) == 12
    shutil.copy(stick, demo_path)  # and it is an ordinary study again
    assert "6 answers" in command("info", demo_path)[1]


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_a_deletion_is_taken_back_by_the_file_from_before_it(
    demo_path, stick, command, work, by_an_earlier_release
):
    command("remove", demo_path, "--annotator", "two", "--yes")
    (before,) = demo_path.with_suffix(".backups").glob("before-removal_*")
    if by_an_earlier_release:
        with h5py.File(before, "r+") as file:
            del file.attrs["restore_point"]
    (shutil.copy if by_an_earlier_release else shutil.move)(before, demo_path)
    work("one", 1)
    assert counts(demo_path) == counts(backups_of(demo_path)[0]) == {"one": 6, "two": 7}


def test_another_study_is_no_copy_to_go_back_to(demo_path, stick, command, bare):
    assert "no earlier copy" in command("restore", demo_path, bare(9))[2]
    assert counts(demo_path) == {"one": 5, "two": 7}
