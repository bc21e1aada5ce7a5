"""Browser packs and what comes back, with simulated people who see only the pack's files."""

import csv
import json
import shutil
import zipfile

import numpy as np
import pytest

import tercet
from tercet.engine.results.measures import correlation
from tercet.io.media.picture import read_image
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Kind, Reason
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.sitting.sitting import Sitting
from tests.workflow.browser.visitors import as_text, events_of, response_by, steps_in


def careful(folder):
    seen = {file.stem: read_image(file).mean() for file in folder.glob("media/*.jpg")}
    return lambda kind, names: response_by(
        kind, (seen[name] + 1e-6 * at for at, name in enumerate(names))
    )


def sent_back(folder, share, respond=None, keep=None):
    events = events_of(folder, share, f"{folder.name} {share}", respond or careful(folder))
    (file := folder.parent / f"{folder.name}-{share}.txt").write_text(as_text(events[:keep]))
    return file


@pytest.fixture
def round_one(demo_path, command, tmp_path):
    status, said, _ = command(
        "crowd", demo_path, tmp_path / "one", "--people", 4, "--questions", 40
    )
    assert status == 0
    assert "will hold 60 still frames, from demo. Anyone who has its address" in said
    return tmp_path / "one"


def test_two_rounds_give_the_label_and_a_list_to_pay_from(
    round_one, demo_path, command, tmp_path, rng
):
    command("import", demo_path, *(sent_back(round_one, share) for share in (4, 2, 3, 1)))
    command("set", demo_path, "sentinel_share=0.2", "block=50")
    two = tercet.open(demo_path).browser_pack(tmp_path / "two", 4, 100).parent
    pages = [step["title"] for step in steps_in(two, 1) if "title" in step]
    assert pages == [
        "Welcome, {name}",
        "That was the practice",
        "Another kind of question",
        "Time for a break",
    ]
    guesser = sent_back(two, 2, lambda *_: int(rng.integers(2)))
    command("import", demo_path, sent_back(two, 1), guesser, sent_back(two, 3, keep=53))

    study = tercet.open(demo_path)
    assert correlation(study.label().values, demo_signal()) > 0.95
    answers = study.answers[study.answers["reason"] != Reason.REPEAT]
    assert {Reason.ACTIVE, Reason.SENTINEL, Reason.SHARED} <= set(answers["reason"][160:])
    own = answers[
        (answers["kind"] == Kind.TRIPLET)
        & np.isin(answers["reason"], (Reason.ACTIVE, Reason.RANDOM))
    ]
    questions = {
        (at, *sorted(sides)) for at, *sides in own[["reference", "left", "right"]].tolist()
    }
    assert len(questions) >= len(own) - 2
    shared = answers[answers["reason"] == Reason.SHARED]
    assert np.bincount(shared["reference"]).max() >= 7

    command("annotators", demo_path, "--pay", tmp_path / "pay.csv")
    with (tmp_path / "pay.csv").open() as file:
        rows = [
            (r["annotator"], r["finished"], r["answers"], r["checks"]) for r in csv.DictReader(file)
        ]
    assert sorted(rows)[4:] == [
        ("two 1", "yes", "100", "no concerns"),
        ("two 2", "yes", "100", "fails sentinels; seems to guess"),
        ("two 3", "no", "50", "no concerns"),
    ]
    assert "in a browser: 2 finished, 1 partly; 250 answers" in command("info", demo_path)[1]


@pytest.mark.slow
def test_files_come_in_any_order_twice_half_finished_and_after_changes(
    demo_path, command, make_video, tmp_path
):
    study, folder = tmp_path / "s.h5", tmp_path / "one"
    command(
        "new", study, make_video("first.mp4", np.linspace(0, 1, 5)), demo_path.with_suffix(".mp4")
    )
    backup = shutil.copy(study, tmp_path / "backup.h5")
    command("crowd", study, folder, "--people", 2, "--questions", 60)
    events = events_of(folder, 1, "Łukasz", careful(folder))
    events[-1:] = [
        {**events[-1], "finished": False, "undo": events[-2]["n"]},
        {**events[-1], "n": 99},
    ]
    (half := tmp_path / "half.txt").write_text(as_text(events[:20]) + as_text(events[20:21])[:70])
    (whole := tmp_path / "whole.txt").write_text(
        as_text(events[::-1]).replace("\n", "\r\n"), "utf-16"
    )
    command("remove", study, "first")
    command("add", study, make_video("last.mp4", np.zeros(4)), "--construct", "size")
    command("reword", study, "--construct", "intensity", "--name", "glow")
    command("set", study, "clip_s=1")

    said = command("import", study, half)[1]
    assert "Left out 1: damaged" in said
    assert "0 finished, 1 not" in said
    command("rename", study, "Łukasz", "P7")
    assert "no longer has" in command("import", study, whole, half, whole)[1]
    opened = tercet.open(study)
    assert (
        opened.annotators,
        set(opened.answers["clip_s"]),
        opened.records.visits[0].finished,
    ) == (["P7"], {0}, True)
    reference, nearer, farther = demo_signal()[opened.triplets("glow").T]
    assert 25 < len(reference) < 50
    assert (abs(reference - nearer) < abs(reference - farther) + 0.03).all()

    assert "59 new answers" in command("import", backup, whole)[1]
    command("merge", backup, study, "--yes")
    assert len(read_study(backup).real_answers) == len(opened.answers)
    command("remove", study, "--annotator", "P7", "--yes")
    assert "who was deleted" in command("import", study, whole)[1]
    assert "another study" in command("import", demo_path, whole)[2]


def test_changed_or_unsound_lines_are_left_out(round_one, demo_path, command, tmp_path):
    events = events_of(round_one, 1, "=cmd <b>", careful(round_one))
    events[5]["items"].reverse()
    for event, change in zip(
        events[6:],
        ({"response": 7}, {"response": [0, 1]}, {"marked": 9}, {"time": "x"}),
        strict=False,
    ):
        event |= change
    (tmp_path / "a.txt").write_text("Here you are!\n" + as_text(events))
    said = command("import", demo_path, tmp_path / "a.txt")[1]
    assert "35 new answers" in said
    assert "Left out 5: damaged or changed" in said
    (tmp_path / "b.jrzip").write_text("no archive")
    assert "not a ZIP archive" in command("import", demo_path, tmp_path / "b.jrzip")[2]


def test_a_pack_gives_nothing_away(demo_path, command, answer_as, tmp_path):
    with StudyStore(demo_path) as store:
        answer_as(store, "Zqx Person", 400)
    command("set", demo_path, "sentinel_share=0.4", "practice=0")
    for name in "ab":
        command("crowd", demo_path, tmp_path / name, "--people", 1, "--questions", 6)
    study, folder = read_study(demo_path), tmp_path / "a"
    files = [file for file in folder.rglob("*") if file.is_file()]
    for secret in (
        "Zqx",
        "demo",
        str(tmp_path),
        study.id,
        study.public_id,
        study.videos[0].fingerprint[:8],
    ):
        assert not [file for file in files if secret.encode() in file.read_bytes()]
    asked = [step for step in (*steps_in(folder, 0), *steps_in(folder, 1)) if "token" in step]
    assert {(*step, len(step["token"].partition("-")[2])) for step in asked} == {
        ("token", "kind", "items", 33)
    }
    media = list(folder.glob("media/*"))
    assert {file.stem for file in media} == {
        item["name"] for step in asked for item in step["items"]
    }
    assert len({file.stat().st_mtime for file in media}) == 1
    assert not {file.name for file in media} & {file.name for file in tmp_path.glob("b/media/*")}


def test_the_jatos_archive_has_its_documented_layout(demo_path, command, tmp_path):
    address = "https://app.prolific.com/submissions/complete?cc=TEST"
    options = ("--people", 2, "--questions", 5, "--jatos", "--completion-url", address)
    assert command("crowd", demo_path, tmp_path / "one", *options)[0] == 0
    (file,) = (tmp_path / "one").iterdir()
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        (jas,) = (name for name in names if "/" not in name)
        properties = json.loads(archive.read(jas))
    study = properties["data"]
    (page,), (batch,) = study["componentList"], study["batchList"]
    assert (file.suffix, jas[-4:], properties["version"], study["endRedirectUrl"]) == (
        ".jzip",
        ".jas",
        "3",
        address,
    )
    assert {name.partition("/")[0] for name in names} == {jas, study["dirName"]}
    assert f"{study['dirName']}/{page['htmlFilePath']}" in names
    assert len({each["uuid"] for each in (study, page, batch) if each["title"]}) == 3
    assert page["reloadable"]
    assert "GeneralMultiple" in batch["allowedWorkerTypes"]


def test_what_cannot_be_a_round_is_refused_and_leaves_nothing(
    round_one, demo_path, sorting_path, command, tmp_path
):
    for cause, study, name, *options in (
        ("already exists", demo_path, "one", "--people", 1),
        ("1 to 1,000 people", demo_path, "new", "--people", 0),
        ("100,000 in all", demo_path, "new", "--people", 1000),
        ("is sorted", sorting_path, "new", "--people", 1),
        (
            "https://",
            demo_path,
            "new",
            "--people",
            1,
            "--jatos",
            "--completion-url",
            "javascript:x",
        ),
        ("--people", demo_path, "new", "--questions", 500),
    ):
        assert cause in command("crowd", study, tmp_path / name, *options)[2]
    assert not (tmp_path / "new").exists()


def test_a_desktop_pack_says_what_to_send_back_and_is_listed(
    demo_path, command, answer_as, tmp_path
):
    command("set", demo_path, "send_to=the lab", "quota=4")
    command("pack", demo_path, "away", "--out", tmp_path / "away")
    wanted = "send the file away.h5 to the lab."
    assert wanted in (tmp_path / "away" / "README.txt").read_text()
    assert "for away: nothing yet" in command("info", demo_path)[1]
    with StudyStore(tmp_path / "away" / "away.h5") as pack:
        answer_as(pack, "away", 4)
        assert wanted in Sitting(pack, "away").interlude.body
    command("merge", demo_path, tmp_path / "away")
    assert "for away: 4 answers" in command("info", demo_path)[1]
