"""Mistakes taken back from the command line, and that they stay so."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tercet
from tercet.io.study.backups import backups_of
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study.tables import shown_rows
from tercet.workflow.sitting.session import Session


def counts(path):
    return {each["name"]: each["n_answers"] for each in tercet.open(path).info()["annotators"]}


@pytest.fixture
def lab(demo_path, command, answer_as):
    command("add", demo_path, "--construct", "size")
    with StudyStore(demo_path) as store:
        for name, count in {"ann": 8, "annann": 3, "bo": 5}.items():
            answer_as(store, name, count)
        answer_as(store, "bo", 4, construct=1)
    return demo_path


@pytest.fixture
def older(tmp_path):
    """Takes a copy of a study as it is now."""
    return lambda path: shutil.copy(path, tmp_path / "older.h5")


def test_an_import_is_undone_for_good_but_can_be_made_again(lab, command, table, older):
    first = table(
        "reference,nearer,farther,annotator", [[0, 1, 30, "w"], [2, 3, 40, "bo"]], "a.csv"
    )
    second = table("reference,nearer,farther,annotator", [[0, 2, 50, "v"]], "b.csv")
    command("import", lab, first, second, "--construct", "size")
    copy = older(lab)
    assert "/a.csv: 2 answers" in command("info", lab)[1]
    assert "/a.csv, " in command("import", lab, "c.csv", "--undo")[2]
    assert command("import", lab, first, "--undo")[1] == "Took back 2 answers.\n"
    for one, other in ((lab, copy), (copy, lab)):
        command("merge", one, other, "--yes")
        assert counts(one) == {"ann": 8, "annann": 3, "bo": 9, "v": 1}
        assert [each.name for each in read_study(one).imports] == [f"{second.parent.name}/b.csv"]
    assert "2 new answers" in command("import", lab, first, "--construct", "size")[1]
    command("merge", lab, copy)
    assert counts(lab) == {"ann": 8, "annann": 3, "bo": 10, "v": 1, "w": 1}


def test_undoing_an_import_frees_the_bare_items_that_it_named(command, table, tmp_path, older):
    study = tmp_path / "s.h5"
    command("new", study, "--items", 3)
    command(
        "import",
        study,
        wrong := table("reference,nearer,farther", [["owl", "cat", "dog"]], "a.csv"),
    )
    copy = older(study)
    command("import", study, wrong, "--undo")
    command("merge", study, copy)
    assert read_study(study).videos[0].ordered
    command("import", study, table("reference,nearer,farther", [["a", "b", "c"]], "b.csv"))
    assert command("merge", study, copy)[0] == 0
    assert read_study(study).item_names == ("a", "b", "c")


def test_a_renamed_or_joined_annotator_gets_what_older_packs_bring(lab, command, answer_as):
    for name in ("annann", "bo"):
        command("pack", lab, name)
        with StudyStore(lab.parent / f"demo-{name}" / f"demo-{name}.h5") as pack:
            answer_as(pack, name, 2)
    codes = {person.name: person.code for person in read_study(lab).annotators}
    assert "--join" in command("rename", lab, "annann", "ann")[2]
    command("rename", lab, "annann", "ann", "--join")
    command("rename", lab, "bo", "Bodil")
    with StudyStore(lab) as store:
        answer_as(store, "bo", 1)
    command("merge", lab, lab.parent / "demo-annann", lab.parent / "demo-bo")
    assert counts(lab) == {"ann": 13, "bo": 1, "Bodil": 11}
    now = {person.name: person.code for person in read_study(lab).annotators}
    assert (now["ann"], now["Bodil"]) == (codes["ann"], codes["bo"])
    assert now["bo"] not in codes.values()


@pytest.mark.parametrize(
    "header",
    [
        "reference,nearer,farther,annotator",
        "Input.Reference,Input.A,Input.B,WorkerId,AssignmentId,Answer.choice",
    ],
)
def test_importing_again_after_a_renaming_adds_nothing(demo_path, command, table, header):
    width = header.count(",") + 1
    rows = [[k, k + 1, k + 9, "w1", f"id{k}", "optionA"][:width] for k in range(30)]
    command("import", demo_path, file := table(header, rows))
    command("rename", demo_path, "w1", "ann")
    assert "0 new answers" in command("import", demo_path, file)[1]
    others = [[*rows[0][:4], "new", "optionA"]] + [
        [k, k + 2, k + 9, "w1", f"o{k}", "optionA"] for k in range(9)
    ]
    said = command(
        "import", demo_path, table(header, [row[:width] for row in others], "other.csv")
    )[1]
    assert 'If this is "ann", who had that name' in said
    assert counts(demo_path) == {"ann": 30, "w1": 10}
    assert len(set(read_study(demo_path).answers["id"])) == 40


@pytest.mark.parametrize(
    ("what", "said", "left"),
    [
        (("--annotator", "bo"), "with 9 answers", {"ann": 8, "annann": 3}),
        (("--construct", "brightness"), "with 16 answers", {"bo": 4}),
    ],
)
def test_a_deletion_asks_first_is_backed_up_and_lasts(lab, command, older, what, said, left):
    copy = older(lab)
    status, question, error = command("remove", lab, *what)
    assert (status, said in question, "--yes" in error, len(read_study(lab).answers)) == (
        1,
        True,
        True,
        20,
    )
    assert command("remove", lab, *what, "--yes")[0] == 0
    for quota in range(6):
        command("set", lab, f"quota={quota}")
    (before,) = lab.with_suffix(".backups").glob("before-removal*")
    assert len(read_study(before).answers) == 20
    command("merge", lab, copy)
    assert f"deletes {said[5:]}" in command("merge", copy, lab)[1]
    assert len(read_study(copy).answers) == 20
    assert "Taken out, as in that copy" in command("merge", copy, lab, "--yes")[1]
    assert counts(lab) == counts(copy) == left


def test_a_construct_with_a_deleted_ones_name_starts_empty(lab, command, older):
    copy = older(lab)
    command("remove", lab, "--construct", "size", "--yes")
    assert "only construct" in command("remove", lab, "--construct", "brightness")[2]
    command("add", lab, "--construct", "size")
    command("merge", lab, copy)
    assert [each["n_answers"] for each in tercet.open(lab).info()["constructs"]] == [16, 0]


def test_someone_is_excluded_from_one_construct_only(lab, command, older, tmp_path):
    def used():
        return [len(read_study(lab).evidence(index)) for index in range(2)]

    copy = older(lab)
    command("exclude", lab, "bo", "--construct", "brightness")
    command("merge", lab, copy)
    assert used() == [11, 4]
    assert (
        'Excluded from "brightness": bo.'
        in command("export", lab, tmp_path / "log.csv", "--format", "log")[2]
    )
    with (tmp_path / "log.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["excluded"] == "1"]
    assert {(row["annotator"], row["construct"]) for row in rows} == {("bo", "brightness")}
    command("exclude", lab, "bo")
    assert used() == [11, 0]
    command("exclude", lab, "bo", "--construct", "size", "--undo")
    assert used() == [11, 4]
    copy = older(lab)
    command("exclude", lab, "bo", "--undo")
    command("merge", lab, copy)
    assert used() == [16, 4]


def test_an_erased_video_leaves_no_trace_here_or_in_a_copy_that_hears_of_it(
    demo_path, command, make_video, answer_as, tmp_path
):
    command("add", demo_path, make_video("withdrawn.mp4", np.linspace(0, 1, 20)))
    command("set", demo_path, "clip_s=1")
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 40, truth=np.arange(80.0))
    before = store.study
    shutil.copy(demo_path, demo_path.with_name("demo.h5.damaged-1"))
    copy = shutil.copytree(demo_path.parent, tmp_path / "copy") / "demo.h5"
    kept = before.answers[shown_rows(before.answers).max(axis=1) < 60]
    question = command("remove", demo_path, "withdrawn", "--erase")[1]
    assert f"{40 - len(kept)} answers that showed" in question and "20 frames" in question
    assert command("remove", demo_path, "withdrawn", "--erase", "--yes")[0] == 0
    command("merge", demo_path, copy)
    assert "deletes all backups" in command("merge", copy, demo_path, "--yes")[1]
    for study in (demo_path, copy):
        assert read_study(study).answers.tobytes() == kept.tobytes()
        assert {read_study(each).n_items for each in backups_of(study)} == {60}
        for file in filter(Path.is_file, study.parent.rglob("*")):
            assert before.videos[1].key not in str(file)
            assert b"withdrawn" not in file.read_bytes()


def test_sorts_keep_their_other_frames_when_a_video_is_erased(
    sorted_path, command, make_video, rng
):
    command("add", sorted_path, make_video("withdrawn.mp4", np.linspace(0, 1, 20)))
    with StudyStore(sorted_path) as store:
        session = Session(store, 0, "one", rng=rng)
        for items in (range(38, 58), range(46, 66)):
            session.question = replace(session.question, items=tuple(items), expected=None)
            session.answer((0, 1) * 10)
    said = command("remove", sorted_path, "withdrawn", "--erase", "--yes")[1]
    assert "1 answer that showed" in said and "from 1 other sort" in said
    assert tercet.open(sorted_path).sorts()[-1] == [list(range(38, 48, 2)), list(range(39, 48, 2))]


def test_a_pack_can_remove_nothing_and_learns_no_names(lab, command):
    command("pack", lab, "zoe")
    pack = lab.parent / "demo-zoe" / "demo-zoe.h5"
    assert "out of a pack" in command("remove", pack, "--construct", "size", "--yes")[2]
    assert "annann" not in command("merge", pack, lab)[1]
    assert b"annann" not in pack.read_bytes()


def test_of_two_files_of_one_name_the_one_meant_is_undone(demo_path, command, table, tmp_path):
    for day in ("monday", "tuesday"):
        (tmp_path / day).mkdir()
        command(
            "import",
            demo_path,
            table("reference,nearer,farther,annotator", [[0, 1, 2, day]], f"{day}/a.csv"),
        )
    assert "monday/a.csv, tuesday/a.csv" in command("import", demo_path, "a.csv", "--undo")[2]
    command("import", demo_path, tmp_path / "monday" / "a.csv", "--undo")
    assert counts(demo_path) == {"tuesday": 1}


def test_an_erased_video_leaves_no_curves_name_or_written_frame(
    demo_path, command, make_video, write_table, older, tmp_path
):
    command("add", demo_path, make_video("withdrawn.mp4", np.linspace(0, 1, 5)))
    truth = write_table("withdrawn.csv", time_s=range(5), truth=range(5))
    assert command("curves", demo_path, "--add", truth)[0] == 0
    copy, folder = older(demo_path), tmp_path / "frames"
    command("frames", demo_path, folder)
    (folder / "item_000001_mine.jpg").touch()
    command("remove", demo_path, "withdrawn", "--erase", "--yes")
    assert b"withdrawn" not in demo_path.read_bytes()
    command("merge", demo_path, copy)
    assert b"withdrawn" not in demo_path.read_bytes()
    command("frames", demo_path, folder)
    with (folder / "frames.csv").open() as file:
        listed = {row["file"] for row in csv.DictReader(file)}
    assert len(listed) == 60
    assert {file.name for file in folder.glob("*.jpg")} == {*listed, "item_000001_mine.jpg"}


def test_a_removed_curve_leaves_no_name_and_can_be_added_again(
    demo_path, command, write_table, older
):
    file = write_table("private.csv", time_s=range(60), truth=range(60))
    command("curves", demo_path, "--add", file)
    copy = older(demo_path)
    assert command("curves", demo_path, "--remove", "private")[0] == 0
    command("merge", demo_path, copy)
    assert b"private" not in demo_path.read_bytes()
    copy = older(demo_path)
    command("curves", demo_path, "--add", file)
    command("merge", copy, demo_path)
    assert tercet.open(copy).curves()["private"].tolist() == list(range(60))
