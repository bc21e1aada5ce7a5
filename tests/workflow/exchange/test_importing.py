import shutil

import numpy as np
import openpyxl
import pytest

import tercet
from tercet.io.study.file import read_study
from tercet.study import Choice, Reason

PLAIN = "reference,nearer,farther,annotator"
MTURK = (
    "AssignmentId,WorkerId,AssignmentStatus,SubmitTime,WorkTimeInSeconds,"
    "Input.Reference,Input.A,Input.B,Answer.choice"
)
WHEN = "Mon Jul 30 17:50:45 PDT 2018"
MEANT = [[0, 4, 9], [5, 9, 2]]


def turk(assignment, items, choice="optionA", status="Approved", worker="W1"):
    return [assignment, worker, status, WHEN, 7, *(f"{item}.png" for item in items), choice]


@pytest.mark.parametrize(
    ("header", "rows", "title", "seconds"),
    [
        (PLAIN + ",response_s", [[0, 4, 9, "W1", 7], [5, 9, 2, "W1", 7]], "plain", 7),
        (MTURK, [turk("a", (1, 5, 10)), turk("b", (6, 3, 10), "optionB")], "Mechanical", 7),
        (
            "head,left,right,winner,sampler,puid,response_time,time_received,loser",
            [
                [0, 4, 9, 4, "Random", "W1", 1.5, 1700000060.0, 9],
                [5, 2, 9, "9.0", "ARR", "W1", 1.5, 1700000062.0, 2],
            ],
            "Salmon",
            1.5,
        ),
        (
            ",center_id,left_id,right_id,winner_id,participant_uid,response_time",
            [[0, 0, 4, 9, 4, "W1", 2], [1, 5, 2, 9, 9, "W1", 2]],
            "NEXT",
            2,
        ),
        (
            "Participant.ID,Timestamp,Center,Left,Right,Answer,Alg.Label,Response.Time..s.",
            [
                ["W1", "2016-01-01 10:00:00", "f0.png", "f4.png", "f9.png", "f4.png", "Test", 3],
                ["W1", "2016-01-01 10:00:05", "f5.png", "f2.png", "f9.png", "f9.png", "Test", 3],
            ],
            "older layout",
            3,
        ),
    ],
)
def test_each_format_is_recognised_and_read_once(bare, table, header, rows, title, seconds):
    study, file = tercet.open(bare(10)), table(header, rows)
    (report,) = study.import_answers(file)
    assert title in report.format
    assert study.triplets().tolist() == MEANT
    assert study.annotators == ["W1"]
    assert study.answers["response_s"].tolist() == [seconds] * 2
    assert study.answers["sides_known"].tolist() == [title != "plain"] * 2
    saved = study.path.read_bytes()
    assert study.import_answers(file)[0].n_added == 0
    assert study.path.read_bytes() == saved


def test_salmon_keeps_its_times_and_which_questions_were_active(bare, table):
    rows = [[0, 4, 9, 4, "Random", 1700000060.5], [5, 2, 9, 9, "ARR", 1700000070]]
    study = tercet.open(bare(10))
    study.import_answers(table("head,left,right,winner,sampler,time_received", rows))
    assert study.answers["reason"].tolist() == [Reason.RANDOM, Reason.ACTIVE]
    assert study.answers["time"].tolist() == [1700000060.5, 1700000070]


def test_a_workbook_reads_like_its_csv(bare, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Pilot"], [], ["Reference", "Nearer", "Farther"], *MEANT):
        book.active.append(row)
    book.save(tmp_path / "answers.xlsx")
    study = tercet.open(bare(10))
    study.import_answers(tmp_path / "answers.xlsx", annotator="annotator 1")
    assert (study.triplets().tolist(), study.annotators) == (MEANT, ["annotator 1"])


def test_the_report_says_what_was_left_out_and_why(bare, table, command):
    rows = [
        turk("a", (1, 5, 10)),
        turk("b", (1, 2, 3), status="Rejected", worker="W2"),
        turk("c", (1, 2, 3), choice=""),
        turk("d", (2, 2, 3)),
        turk("e", (4, 2, 3), "optionC"),
        turk("a", (1, 5, 10)),
    ]
    path = bare(10)
    _, said, _ = command("import", path, table(MTURK, rows))
    for part in ("6 rows, 2 new", "rejected (row 3)", "not answered (row 4)", "question (row 5)"):
        assert part in said
    study = tercet.open(path)
    assert study.answers["choice"].tolist() == [Choice.LEFT, Choice.CANT_TELL]
    assert study.annotators == ["W1"]
    assert study.answers["time"][0] == 1532998245


def test_work_that_is_rejected_later_is_withdrawn(bare, table):
    study = tercet.open(bare(10))
    study.import_answers(table(MTURK, [turk("a", (1, 5, 10)), turk("b", (1, 2, 3))]))
    rows = [turk("a", (1, 5, 10)), turk("b", (1, 2, 3), status="Rejected")]
    (report,) = study.import_answers(table(MTURK, rows))
    assert study.triplets().tolist() == [[0, 4, 9]]
    assert "Withdrawn" in report.notes[-1]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (
            PLAIN,
            [[0, 1, 2, "a"], [3, 44, 5, "a"], [3, 45, 5, "a"]],
            'row 3, column "nearer": "44" is outside',
        ),
        (PLAIN, [[0, "", 2, "a"]], 'row 2, column "nearer": an empty cell'),
        (PLAIN, [], "no answers"),
        ("reference,nearer,annotator", [[0, 1, "a"]], 'no column "farther"'),
        ("time_s,rating", [[0, 1]], "no header with reference, nearer and farther"),
        (MTURK, [turk("a", (1, 5, 10), "maybe")], 'row 2, column "Answer.choice": "maybe"'),
        ("head,left,right,winner", [[0, 1, 2, 3]], "first=VALUE"),
        ("head,left,right,winner", [[10, 1, 2, 1]], "outside the 10 items"),
    ],
)
def test_one_bad_file_stops_the_whole_import(bare, table, command, header, rows, message):
    path = bare(10)
    before = path.read_bytes()
    good = table(PLAIN, [[0, 1, 2, "a"]], "good.csv")
    status, _, error = command("import", path, good, table(header, rows))
    assert status and message in error and error.count("\n") == 1
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "bad", [[3, 44, 5], [3, 4, -1], [3, "about 4", 5], [3.5, 4, 5], [3, "", 5], [3, 4, 5, "a", "b"]]
)
def test_one_bad_row_is_left_out_and_counted(bare, table, command, bad):
    path, rows = bare(10), [[*MEANT[0], "a"], [*bad, "a"], [*MEANT[1], "a"]]
    said = command("import", path, table(PLAIN, rows))[1]
    assert "eft out 1" in said and "(row 3)" in said
    assert tercet.open(path).triplets().tolist() == MEANT


def test_a_dry_run_and_a_full_disk_change_nothing(bare, table, command, full_disk):
    path, file = bare(10), table(PLAIN, [[0, 1, 2, "a"]])
    before = path.read_bytes()
    assert "1 new answer" in command("import", path, file, "--dry-run")[1]
    with full_disk():
        assert "disk is full" in command("import", path, file)[2]
    assert path.read_bytes() == before


def test_more_than_a_study_holds_is_refused(bare, table, command, monkeypatch, tmp_path):
    assert "100,000" in command("new", tmp_path / "huge.h5", "--items", 10**9)[2]
    assert not (tmp_path / "huge.h5").exists()
    monkeypatch.setattr("tercet.study.contents.MAX_ANSWERS", 1)
    assert "at most 1" in command("import", bare(10), table(PLAIN, [[0, 1, 2]] * 2))[2]


@pytest.mark.parametrize(
    ("second", "n_new", "settled"),
    [
        (lambda rows: rows[:100], 0, True),
        (lambda rows: sorted(rows[:100]), 0, True),
        (lambda rows: rows[20:40], 0, False),
        (lambda rows: rows[:150], 50, True),
        (lambda rows: sorted(rows[:150]), 50, False),
        (lambda rows: rows[60:180], 80, False),
        (lambda rows: [*rows[:50], rows[199], *rows[51:100]], 1, False),
        (lambda rows: rows[:100] + rows[:1], 1, True),
        # A later session, in which two answers happen to be given again.
        (lambda rows: [rows[7], *rows[100:150], rows[3]], 50, False),
    ],
)
def test_a_file_adds_only_what_is_new_and_asks_where_that_is_unclear(
    bare, table, simulated, second, n_new, settled
):
    study, rows = tercet.open(bare(60)), simulated(200)
    study.import_answers(table(PLAIN, rows[:100]))
    file = table(PLAIN, second(rows), "second.csv")
    if not settled:
        with pytest.raises(tercet.InputError, match="--repeats skip or --repeats keep"):
            study.import_answers(file)
    repeats = "auto" if settled else "skip"
    assert study.import_answers(file, repeats=repeats)[0].n_added == n_new
    assert study.import_answers(file, repeats=repeats)[0].n_added == 0
    assert len(np.unique(study.answers["id"])) == 100 + n_new


def test_among_few_items_a_new_file_is_not_taken_for_an_old_one(bare, table):
    rng = np.random.default_rng(0)
    rows = [rng.permutation(5)[:3].tolist() for _ in range(1100)]
    study = tercet.open(bare(5))
    files = table(PLAIN, rows[:1000]), table(PLAIN, rows[1000:], "second.csv")
    with pytest.raises(tercet.InputError, match=r"second\.csv has 100 answers"):
        study.import_answers(*files)
    assert [report.n_added for report in study.import_answers(*files, repeats="keep")] == [
        1000,
        100,
    ]
    assert [report.n_added for report in study.import_answers(*files)] == [0, 0]


def test_the_same_answer_given_twice_is_kept(bare, table):
    study, file = tercet.open(bare(10)), table(PLAIN, [[0, 1, 2, "a"]] * 2 + [[0, 1, 2, "b"]])
    assert study.import_answers(file)[0].n_added == 3
    assert study.import_answers(file, repeats="keep")[0].n_added == 3
    for assignment in "xy":
        assert study.import_answers(table(MTURK, [turk(assignment, (1, 5, 10))]))[0].n_added == 1
    assert len(np.unique(study.answers["id"])) == 8


def test_copies_that_import_one_file_merge_into_one_set(bare, table, simulated, command, tmp_path):
    rows, ours = simulated(100), bare(60)
    theirs = shutil.copy(ours, tmp_path / "copy.h5")
    turked = table(MTURK, [turk("a", (1, 5, 60))], "turk.csv")
    command("import", ours, table(PLAIN, rows[:80] + rows[:1]), turked)
    command("import", theirs, turked, table(PLAIN, rows + rows[:1]))
    assert command("merge", ours, theirs)[0] == 0
    assert len(read_study(ours).answers) == 102


def test_the_papers_turk_files_give_the_label_of_the_plain_file(green_data, tmp_path, command):
    path = tmp_path / "plain.h5"
    command("new", path, green_data / "task_b.mp4", "--start", 0.5)
    plain, turked = tercet.open(path), tercet.open(shutil.copy(path, tmp_path / "turk.h5"))
    plain.import_answers(green_data / "task_b_answers.csv")
    turked.import_answers(*sorted(green_data.glob("task_b_mturk_*.csv")))
    truth = np.loadtxt(green_data / "truth_b_as_shown.csv", delimiter=",", skiprows=1)[:, 1]
    for method in ("ste", "auto"):
        values = plain.label(method=method).values
        np.testing.assert_allclose(turked.label(method=method).values, values, atol=1e-9)
        assert abs(np.corrcoef(values, truth)[0, 1]) >= 0.95


def test_dates_are_read_where_they_are_certain(bare, table):
    dates = ["2016-01-13 12:00:00", 1452686400, 1452686400000, 42382.5, "01/02/2016 12:00"]
    rows = [[date, 0, 1, item, 1] for item, date in enumerate(dates, start=2)]
    study = tercet.open(bare(10))
    (report,) = study.import_answers(table("Timestamp,Center,Left,Right,Answer", rows))
    np.testing.assert_equal(study.answers["time"], [1452686400] * 4 + [np.nan])
    assert "without their date" in report.notes[-1]
