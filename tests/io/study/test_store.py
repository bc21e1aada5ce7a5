"""What other programs, and people, do to a study's file; and its backups."""

import os
import shutil
from dataclasses import replace

import pytest

from tercet.errors import TercetError
from tercet.io.study import backups
from tercet.io.study import store as store_module
from tercet.io.study.backups import KEEP, backups_of
from tercet.io.study.file import read_study, write_study
from tercet.io.study.store import StudyInUseError, StudyStore
from tercet.study import Choice
from tercet.workflow.setup.removal import video_removal
from tercet.workflow.sitting.session import Session
from tercet.workflow.sources.preparing import videos_to_prepare


def counts(path):
    study = read_study(path)
    names = [study.annotators[person].name for person in study.answers["annotator"]]
    return {name: names.count(name) for name in names}


@pytest.mark.parametrize("then", ["answer", "quit"])
@pytest.mark.parametrize("bring", [shutil.copy, os.replace])
def test_a_copy_that_a_sync_service_brings_is_taken_in(
    demo_store, answer_as, tmp_path, bring, then
):
    other = shutil.copy(demo_store.path, tmp_path / "other.h5")
    with StudyStore(other) as elsewhere:
        answer_as(elsewhere, "a", 4)
    session = answer_as(demo_store, "b", 3)
    bring(other, demo_store.path)
    if then == "answer":
        session.answer(Choice.LEFT)
    else:
        demo_store.close()
        assert counts(backups_of(demo_store.path)[0]) == {"a": 4, "b": 3}
    assert counts(demo_store.path) == {"a": 4, "b": 3 + (then == "answer")}


def test_two_computers_may_both_have_saved_in_place(demo_store, answer_as, tmp_path):
    session = answer_as(demo_store, "b", 2)
    other = shutil.copy(demo_store.path, tmp_path / "other.h5")
    with StudyStore(other) as elsewhere:
        answer_as(elsewhere, "b", 4)
        session.answer(Choice.LEFT)
        shutil.copy(other, demo_store.path)
    session.answer(Choice.LEFT)
    assert counts(demo_store.path) == {"b": 8}


def test_an_open_question_keeps_its_frames_when_the_copy_has_other_numbers(
    demo_path, command, make_video, tmp_path
):
    command("add", demo_path, make_video("later.mp4", [0, 1, 0.5, 0.2]))
    other = shutil.copy(demo_path, tmp_path / "other.h5")
    write_study(other, video_removal(read_study(other), 0).study)
    with StudyStore(demo_path) as store:
        session = Session(store, 0, "one")
        session.question = replace(session.question, items=(61, 62, 63))
        shutil.copy(other, demo_path)
        store.keep_up()
        session.answer(Choice.LEFT)
    assert read_study(demo_path).answers[["reference", "left", "right"]].tolist() == [(1, 2, 3)]


def test_a_touched_file_is_no_news(demo_store, answer_as):
    session = answer_as(demo_store, "one", 2)
    os.utime(demo_store.path, (0, 0))
    session.answer(Choice.LEFT)
    assert (counts(demo_store.path), demo_store.has_news) == ({"one": 3}, False)


def test_a_file_that_was_ruined_while_open_is_kept_and_written_afresh(demo_store, answer_as):
    session = answer_as(demo_store, "one", 2)
    demo_store.path.write_bytes(b"half a download")
    session.answer(Choice.LEFT)
    assert counts(demo_store.path) == {"one": 3}
    assert len(list(demo_store.path.parent.glob("*.damaged-*"))) == 1


def test_another_study_in_its_place_is_left_alone(demo_store, answer_as):
    session = answer_as(demo_store, "one", 2)
    write_study(demo_store.path, replace(demo_store.study, id="other", name="Pilot"))
    before = demo_store.path.read_bytes()
    with pytest.raises(TercetError, match='replaced by the study "Pilot"'):
        session.answer(Choice.LEFT)
    demo_store.close()
    assert demo_store.path.read_bytes() == before
    assert read_study(backups_of(demo_store.path)[0]).id == demo_store.study.id


def test_a_renamed_study_goes_on_under_its_new_name(demo_store, answer_as):
    session, old = answer_as(demo_store, "one", 2), demo_store.path
    shutil.copy(old, old.with_name("a copy.h5"))
    new = old.rename(old.with_name("main.h5"))
    session.answer(Choice.LEFT)
    assert (counts(new), old.exists(), demo_store.path) == ({"one": 3}, False, new)
    assert not videos_to_prepare(new, demo_store.study)
    with pytest.raises(StudyInUseError):
        StudyStore(new)


def test_a_study_that_was_moved_away_is_not_forked(demo_store, answer_as, tmp_path):
    session = answer_as(demo_store, "one", 2)
    moved = demo_store.path.rename(tmp_path / "moved.h5")
    with pytest.raises(TercetError, match="moved or deleted"):
        session.answer(Choice.LEFT)
    moved.rename(demo_store.path)
    session.answer(Choice.LEFT)
    assert counts(demo_store.path) == {"one": 3}


def test_backups_roll_whatever_the_clock_and_the_newest_sound_one_is_restored(
    demo_path, answer_as, command, monkeypatch
):
    monkeypatch.setattr(store_module, "BACKUP_EVERY_S", -1)
    with StudyStore(demo_path) as store:
        for year in (2099, 2027):
            monkeypatch.setattr(backups, "_stamp", lambda year=year: f"{year}-01-01")
            answer_as(store, "one", KEEP)
    assert [len(read_study(each).answers) for each in backups_of(demo_path)] == [10, 9, 8, 7, 6]
    assert "not damaged" in command("restore", demo_path)[2]
    demo_path.write_bytes(b"ruined")
    backups_of(demo_path)[0].write_bytes(b"ruined too")
    assert "tercet restore" in command("info", demo_path)[2]
    assert command("restore", demo_path)[0] == 0
    assert counts(demo_path) == {"one": 9}
    assert [file.read_bytes() for file in demo_path.parent.glob("*.damaged-*")] == [b"ruined"]


def test_each_of_two_lost_studies_gets_its_own_backup(command, answer_as, tmp_path):
    paths = {"a": tmp_path / "x.h5", "b": tmp_path / "x.hdf5"}
    for name, path in paths.items():
        command("new", path, "--items", 60)
        for _ in range(KEEP + 1):
            with StudyStore(path) as store:
                answer_as(store, name, 1)
    for path in paths.values():
        path.unlink()
    for name, path in paths.items():
        assert "tercet restore" in command("info", path)[2]
        assert command("restore", path)[0] == 0
        assert counts(path) == {name: KEEP + 1}


def test_an_earlier_study_of_the_same_name_is_neither_restored_nor_lost(
    command, answer_as, tmp_path
):
    path = tmp_path / "x.h5"
    command("new", path, "--items", 60)
    with StudyStore(path) as store:
        answer_as(store, "earlier", 2)
    path.unlink()
    command("new", path, "--items", 60)
    path.write_bytes(b"ruined")
    assert "no backup" in command("restore", path)[2]
    assert [counts(each) for each in tmp_path.glob("x.backups/*/*.h5")] == [{"earlier": 2}]
