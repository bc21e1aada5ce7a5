"""A whole lab study, with simulated annotators, from the command line's side."""

import csv
import shutil

import numpy as np
import pytest

from tercet.engine.answers.uniform import question_keys
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import DISTANCE_DEPENDENT, GUESSER, STANDARD, make_signal
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Kind, Reason
from tercet.study.tables import shown_rows
from tercet.workflow.evaluation.demo import simulate_session
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.session import Session

PACKS = {
    "room 1": {"careful 1": STANDARD, "guesser": GUESSER},
    "room 2": {"careful 2": STANDARD, "noisy": DISTANCE_DEPENDENT},
}


@pytest.mark.slow
def test_two_packs_merge_into_good_labels_and_only_the_guesser_is_flagged(
    command, make_video, tmp_path, rng
):
    # The videos lie at different levels, so the labels are right only if they share one scale.
    levels = np.repeat([0.0, 0.5, 0.2], 20)
    truths = {
        "arousal": levels + 0.5 * make_signal("smooth", 60, seed=11),
        "pain": levels[::-1] + 0.5 * make_signal("cuts", 60, seed=12),
    }
    videos = [
        make_video(f"v{k}.mp4", part) for k, part in enumerate(np.split(truths["arousal"], 3))
    ]
    study = tmp_path / "lab.h5"
    assert command("new", study, *videos, "--construct", "arousal", "--construct", "pain")[0] == 0
    for room, people in PACKS.items():
        assert command("pack", study, room, "--out", tmp_path / "out" / room)[0] == 0
        away = shutil.move(tmp_path / "out" / room, tmp_path / room)
        with StudyStore(away / f"{room}.h5") as pack:
            for construct, truth in enumerate(truths.values()):
                for name, annotator in people.items():
                    session = Session(pack, construct, name, rng=rng)
                    simulate_session(session, truth, 180, annotator, refit_every=12)
    assert command("merge", study, *(tmp_path / room for room in PACKS))[0] == 0

    table = command("annotators", study)[1].splitlines()
    assert [line.split()[0] for line in table if "Flagged" in line] == ["guesser", "guesser"]
    assert sum("No concerns" in line for line in table) == 6

    assert command("export", study, tmp_path / "labels.csv")[0] == 0
    with (tmp_path / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    for construct, truth in truths.items():
        label = [float(row["label"]) for row in rows if row["construct"] == construct]
        assert correlation(label, truth) >= 0.95

    answers = read_study(study).evidence(0)
    own = answers[(answers["kind"] == Kind.TRIPLET) & (answers["reason"] != Reason.SHARED)]
    assert len(set(question_keys(shown_rows(own)))) == len(own)


def test_excluding_is_reversible(demo_path, command, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 10)
        answer_as(store, "two", 10)
    command("exclude", demo_path, "TWO")
    assert set(read_study(demo_path).evidence(0)["annotator"]) == {0}
    assert "Excluded: two" in command("info", demo_path)[1]
    command("exclude", demo_path, "two", "--undo")
    assert set(read_study(demo_path).evidence(0)["annotator"]) == {0, 1}


def test_a_pack_never_replaces_one_that_may_hold_answers(demo_path, command):
    for name in ("demo-a-b", "demo-a-b-2"):
        assert command("pack", demo_path, "a/b")[0] == 0
        assert (demo_path.parent / name / f"{name}.h5").is_file()
    assert "already exists" in command("pack", demo_path, "c", "--out", demo_path.parent)[2]


def test_a_pack_names_nobody_else_and_still_merges_after_a_renaming(demo_path, command, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "Earlier Person", 5)
    packs = [demo_path.parent / f"demo-{name}" / f"demo-{name}.h5" for name in ("one", "two")]
    for name, pack in zip(("one", "two"), packs, strict=True):
        command("pack", demo_path, name)
        assert b"Earlier" not in pack.read_bytes()
        with StudyStore(pack) as store:
            answer_as(store, name, 3)
    assert command("reword", demo_path, "--name", "glow", "--low", "dark")[0] == 0
    command("merge", packs[0], packs[1])
    assert "6 new answers." in command("merge", demo_path, packs[0])[1]
    study = read_study(demo_path)
    assert [(each.name, each.low) for each in study.constructs] == [("glow", "dark")]
    names = [study.annotators[person].name for person in study.answers["annotator"]]
    assert names == ["Earlier Person"] * 5 + ["one"] * 3 + ["two"] * 3
    assert len(study.annotators) == 3


def test_a_video_without_answers_can_be_removed(demo_path, command, make_video, answer_as):
    command("add", demo_path, make_video("wrong.mp4", [0, 1, 0]), make_video("last.mp4", [1, 0.5]))
    command("sentinel", demo_path, 63, 64, 5)
    assert "stays in the study" in command("remove", demo_path, "last")[2]
    assert command("remove", demo_path, "wrong")[0] == 0
    study = read_study(demo_path)
    assert [study.items_of(video) for video in range(2)] == [range(60), range(60, 62)]
    assert study.gold_answers[["reference", "left", "right"]].tolist() == [(60, 61, 5)]
    assert np.isfinite(study.curves[0].values).tolist() == [True] * 60 + [False] * 2


def test_the_report_is_one_file_that_keeps_names_as_text_or_hides_them(
    demo_path, command, answer_as, themed_app
):
    with StudyStore(demo_path) as store:
        answer_as(store, "<script>one</script>", 150)
        answer_as(store, "second person", 151)
        answer_as(store, "third person", 20)
    command("exclude", demo_path, "third person")
    out = demo_path.with_name("report.html")
    assert command("report", demo_path, out)[0] == 0
    page = out.read_text(encoding="utf-8")
    assert "&lt;script&gt;one" in page
    assert "<script" not in page
    assert page.count('src="data:image/png') == page.count("src=") == 2
    assert "We sampled 1 video at 1 Hz, which gave 60 still frames" in page
    assert "We excluded 1 further annotator (20 answers)" in page
    command("report", demo_path, out, "--codes")
    page = out.read_text(encoding="utf-8")
    assert f"<td>{read_study(demo_path).annotators[1].code}</td>" in page
    assert "second person" not in page


def test_the_methods_say_what_was_shown_and_not_what_is_set_by_now(demo_path, command, answer_as):
    def methods():
        study = read_study(demo_path)
        return methods_paragraph(study, examine(study, 0))

    with StudyStore(demo_path) as store:
        answer_as(store, "one", 7)
        store.update(lambda study: with_settings(study, clip_s=2.0))
        assert "which gave 60 still frames." in methods()
        answer_as(store, "two", 5)
    assert "as still frames for 7 answers and as clips of 2 s for 5 answers" in methods()


def test_new_and_info_give_one_plan_for_clips(command, make_video, tmp_path):
    made = command("new", tmp_path / "s.h5", make_video("v.mp4", np.zeros(9)), "--clips", 3)[1]
    assert made.partition("needs ")[2].strip(".\n") in command("info", tmp_path / "s.h5")[1]
