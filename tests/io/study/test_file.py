import errno
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from tercet.errors import InputError, TercetError
from tercet.io.study.file import DamagedStudyError, read_study, write_study
from tercet.io.study.store import StudyInUseError, StudyStore
from tercet.study import Choice
from tercet.workflow.sitting.session import Session


def test_plain_h5py_reads_every_table(demo_store, answer_as):
    answer_as(demo_store, "Zoë 日本", 5)
    demo_store.close()
    with h5py.File(demo_store.path) as file:
        assert file.attrs["format"] == b"tercet-study"
        assert file.attrs["format_version"] == 3
        assert file["annotators"]["name"][0].decode() == "Zoë 日本"
        assert file["items"]["time_s"].tolist() == list(range(60))
        assert file["answers"]["response_s"].tolist() == [2.0] * 5
        assert not any(table.dtype.hasobject for table in file.values())


def test_a_study_reads_back_as_written(demo_store, answer_as):
    answer_as(demo_store, "one", 20).undo()
    written, read = demo_store.study, read_study(demo_store.path)
    for part in ("id", "name", "settings", "videos", "constructs", "annotators"):
        assert getattr(read, part) == getattr(written, part)
    for part in ("items", "answers", "retractions"):
        assert getattr(read, part).tobytes() == getattr(written, part).tobytes()
    assert np.array_equal(read.curves[0].values, written.curves[0].values)


def test_damage_is_refused_or_harmless_but_never_misread(demo_store, answer_as, tmp_path):
    answer_as(demo_store, "one", 50)
    demo_store.close()
    whole, rng, refused = demo_store.path.read_bytes(), np.random.default_rng(0), 0
    for position in rng.integers(len(whole), size=150):
        damaged = bytearray(whole)
        damaged[position] ^= 0x5A
        (tmp_path / "damaged.h5").write_bytes(damaged)
        try:
            study = read_study(tmp_path / "damaged.h5")
        except InputError:
            refused += 1
        else:
            assert study.answers.tobytes() == demo_store.study.answers.tobytes()
            assert study.annotators == demo_store.study.annotators
    assert refused > 20


@pytest.mark.parametrize("kept", [0, 7, 3000])
def test_a_cut_file_is_damaged(demo_path, kept):
    demo_path.write_bytes(demo_path.read_bytes()[:kept])
    with pytest.raises(DamagedStudyError):
        read_study(demo_path)


def test_foreign_and_newer_files_are_named(demo_path, tmp_path):
    with h5py.File(tmp_path / "foreign.h5", "w") as file:
        file["x"] = [1]
    with pytest.raises(InputError, match="another program's file"):
        read_study(tmp_path / "foreign.h5")
    with h5py.File(demo_path, "r+") as file:
        file.attrs["format_version"] = 4
    with pytest.raises(InputError, match="newer Tercet"):
        StudyStore(demo_path)


def test_an_answer_about_an_item_that_is_not_there_is_damage(demo_store, answer_as, tmp_path):
    answer_as(demo_store, "one", 3)
    answers = demo_store.study.answers.copy()
    answers["left"][1] = 60
    write_study(tmp_path / "edited.h5", replace(demo_store.study, answers=answers))
    with pytest.raises(DamagedStudyError):
        read_study(tmp_path / "edited.h5")


def test_one_writer_at_a_time_but_anyone_may_read(demo_store, command):
    with pytest.raises(StudyInUseError):
        StudyStore(demo_store.path)
    assert "open in another" in command("set", demo_store.path, "quota=5")[2]
    assert command("info", demo_store.path)[0] == 0
    demo_store.close()
    StudyStore(demo_store.path).close()


@pytest.mark.parametrize("earlier", [0, 2])
def test_a_full_disk_changes_nothing_and_the_answer_can_be_given_again(
    demo_store, full_disk, earlier
):
    session = Session(demo_store, 0, "one")
    for _ in range(earlier):  # after the first, answers are saved in place
        session.answer(Choice.LEFT)
    before, question = demo_store.path.read_bytes(), session.question
    with full_disk(), pytest.raises(TercetError, match="disk is full"):
        session.answer(Choice.LEFT)
    assert (demo_store.path.read_bytes(), session.question, session.n_mine) == (
        before,
        question,
        earlier,
    )
    assert not list(demo_store.path.parent.glob("*.partial"))
    session.answer(Choice.LEFT)
    assert len(read_study(demo_store.path).answers) == earlier + 1


def test_a_read_only_folder_is_named(demo_store, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(TercetError, match="read-only"):
        Session(demo_store, 0, "one").answer(Choice.LEFT)
