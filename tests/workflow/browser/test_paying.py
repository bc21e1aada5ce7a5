"""The list to pay from, and people whom the lead has renamed or deleted since their last round."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import tercet
from tercet.io.study.file import read_study
from tests.workflow.browser.test_rounds import careful
from tests.workflow.browser.visitors import as_text, events_of

PID, OTHER = "5f3c9a1b2d4e6f7a8b9c0d1e", "60aa11bb22cc33dd44ee55ff"


def sent(folder, number, who, respond=None, start=1.8e9, change=lambda events: events):
    events = change(events_of(folder, number, who, respond or careful(folder), start))
    (file := folder / f"{who} {number}.txt").write_text(as_text(events))
    return file


@pytest.fixture
def pay_list(command, tmp_path):
    def write(*options):
        status, _, errors = command("annotators", tmp_path / "s.h5", "--pay", file, *options)
        assert status == 0, errors
        with file.open(encoding="utf-8-sig") as table:
            return list(csv.DictReader(table))

    file = tmp_path / "pay.csv"
    return write


@pytest.mark.slow
def test_each_round_has_its_own_flags_and_an_exclusion_changes_none(
    pack, command, imported, pay_list, tmp_path, rng
):
    def marking(events):
        return [{**e, "marked": 0} if "token" in e else e for e in events[:8] + events[-1:]]

    one, two = (pack("pairs", people=3, questions=100, name=name) for name in ("one", "two"))
    guesses = sent(two, 1, PID, lambda *_: int(rng.integers(2)), start=1.81e9)
    others = (sent(one, number, f"careful {number}") for number in (2, 3))
    imported(sent(one, 1, PID), *others, guesses, sent(two, 2, OTHER, change=marking))
    rows = pay_list()
    checks = {(row["id"], row["round"]): row["checks"] for row in rows}
    assert checks[PID, "one"] == "no concerns" and "seems to guess" in checks[PID, "two"]
    assert checks[OTHER, "two"] == "rates almost nothing"
    command("exclude", tmp_path / "s.h5", PID)
    assert pay_list() == rows


def test_the_work_stays_on_record_whatever_becomes_of_the_answers(
    pack, command, imported, pay_list, make_video, tmp_path
):
    study = tmp_path / "s.h5"
    videos = make_video("v.mp4", np.linspace(0, 1, 24)), make_video("gone.mp4", np.zeros(12))
    command("new", study, *videos, "--questions", "pairs")
    folder = pack("pairs", options=["--jatos"], questions=30)
    files = sent(folder, 1, PID), sent(folder, 2, OTHER, change=lambda events: events[:21])

    def work():
        return [(row["id"], row["finished"], row["answers"]) for row in pay_list("--wage", 12)]

    command("remove", study, "gone", "--erase", "--yes")
    assert len(imported(*files).answers) < 40
    done = [(PID, "yes", "30"), (OTHER, "no", "21")]
    assert sorted(work()) == done
    assert (tmp_path / "pay-pack-approve.txt").read_text() == f"{PID}\n"
    assert (tmp_path / "pay-pack-bonus.txt").read_text() == f"{OTHER},0.20\n"  # for one minute
    command("rename", study, PID, "P1")
    command("import", study, files[1], "--undo")
    assert sorted(work()) == done
    assert "not checked" in next(row["checks"] for row in pay_list() if row["id"] == OTHER)
    assert PID not in str(pay_list("--codes"))
    command("remove", study, "--annotator", "P1", "--yes")
    assert PID.encode() not in study.read_bytes()


def test_a_later_sitting_neither_brings_someone_back_nor_splits_them(
    pack, command, imported, tmp_path
):
    one, two = (pack("pairs", name=name) for name in ("one", "two"))
    imported(sent(one, 1, PID), sent(one, 2, OTHER))
    command("rename", tmp_path / "s.h5", PID, "P1")
    command("remove", tmp_path / "s.h5", "--annotator", OTHER, "--yes")
    study = imported(sent(two, 1, PID.upper()), sent(two, 2, OTHER))
    assert ([person.name for person in study.annotators], len(study.answers)) == (["P1"], 12)


def test_an_empty_file_fails_no_import(pack, command, tmp_path):
    folder, empty = pack("pairs"), tmp_path / "answers-0a1b-2-1234 (1).txt"
    empty.touch()
    status, said, _ = command("import", tmp_path / "s.h5", empty, sent(folder, 1, "one"))
    assert status == 0 and "6 new answers" in said and "is empty" in said


def test_a_round_that_release_2_handed_out_comes_home(command, tmp_path):
    """The format_2 files were saved by release 2, with simulated answers. Never rewrite them."""
    fixture = Path(__file__).parents[2] / "io" / "study" / "format_2.h5"
    study, before = Path(shutil.copy(fixture, tmp_path)), read_study(fixture)
    assert [(visit.finished, visit.n_answers) for visit in before.visits] == [(False, 7)]
    said = command("import", study, fixture.with_name("format_2_answers.txt"))[1]
    assert "13 new answers from 1 annotator" in said and "10: already in the study" in said
    assert command("merge", study, fixture.with_name("format_2_pack.h5"))[0] == 0
    opened = tercet.open(study)
    assert (opened.info()["format_version"], len(opened.answers)) == (
        3,
        len(before.real_answers) + 18,
    )
    assert np.isin(before.members, opened.records.members).all() and len(before.members)
    assert [(visit.finished, visit.n_answers) for visit in opened.records.visits] == [(True, 20)]
    assert [person.shard for person in opened.records.annotators if person.name == "away"] == [0]
