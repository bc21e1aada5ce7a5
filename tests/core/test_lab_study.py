"""A whole lab study, with simulated annotators, from the command line's side."""

import csv
import shutil

import numpy as np

from tercet.engine.measures import correlation
from tercet.engine.simulated import DISTANCE_DEPENDENT, GUESSER, STANDARD, make_signal
from tercet.engine.uniform import question_keys
from tercet.io.store import StudyStore
from tercet.io.study_file import read_study
from tercet.study import Kind, Reason
from tercet.workflow.asked import shown_rows
from tercet.workflow.asking import Session
from tercet.workflow.demo import simulate_session

PACKS = {
    "room 1": {"careful 1": STANDARD, "guesser": GUESSER},
    "room 2": {"careful 2": STANDARD, "noisy": DISTANCE_DEPENDENT},
}


def test_two_packs_merge_into_good_labels_and_only_the_guesser_is_flagged(
    command, make_video, tmp_path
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
        with StudyStore(away / "lab.h5") as pack:
            for construct, truth in enumerate(truths.values()):
                for name, annotator in people.items():
                    session = Session(pack, construct, name)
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
    assert command("pack", demo_path, "a/b")[0] == 0
    assert (demo_path.parent / "demo-a-b" / "demo.h5").is_file()
    assert "already exists" in command("pack", demo_path, "a/b")[2]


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
    assert "<td>A02</td>" in page
    assert "second person" not in page
