import numpy as np
import pytest

from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.sitting.phrases import with_phrases


@pytest.fixture
def pilot(demo_path, command, answer_as):
    command("set", demo_path, "quota=500", "key_left=f")
    command("add", demo_path, "--construct", "size")
    with StudyStore(demo_path) as store:
        store.update(lambda study: with_phrases(study, {"undo": "Zurück"}))
        answer_as(store, "one", 120).undo()
        answer_as(store, "two", 30, construct=1)
    command("skip", demo_path, "--start", 10, "--end", 13)
    command("example", demo_path, "--construct", "size", "--at", 20, "--value", 3)
    command("exclude", demo_path, "two")
    return demo_path


def meanings(study):
    rows = study.real_answers[["annotator", "construct", "choice", "reference", "left", "right"]]
    times = study.items["time_s"]
    return [
        (
            study.annotators[who].name,
            construct,
            choice,
            [times[item] for item in items if item >= 0],
        )
        for who, construct, choice, *items in rows.tolist()
    ]


@pytest.mark.parametrize("rate", [2, 0.5])
def test_a_study_like_another_has_its_design_and_the_answers_that_fit(
    pilot, rate, command, tmp_path
):
    status, out, _ = command("new", tmp_path / "main.h5", "--like", pilot, "--rate", rate)
    old, new = read_study(pilot), read_study(tmp_path / "main.h5")
    fitting = [each for each in meanings(old) if not (np.array(each[-1]) * rate % 1).any()]
    assert meanings(new) == fitting
    assert f"Carried over {len(fitting)} of the 149 answers" in out
    assert (status, new.n_items, new.settings.quota, new.settings.key_left) == (
        0,
        60 * rate,
        500,
        "f",
    )
    assert [(each.name, each.low) for each in new.constructs] == [
        ("brightness", "dim"),
        ("size", ""),
    ]
    assert (new.phrases[0].text, new.annotators[1].excluded) == ("Zurück", True)
    assert new.items["time_s"][new.skipped].tolist() == np.arange(10, 13, 1 / rate).tolist()
    assert new.items["time_s"][new.examples_of(1)["item"]].tolist() == [20]
    assert new.public_id != old.public_id
    assert "were given in a pilot study" in methods_paragraph(new, examine(new, 0))
    assert command("import", tmp_path / "main.h5", pilot.name, "--undo")[0] == 0
    assert not len(read_study(tmp_path / "main.h5").answers)


def test_answers_follow_their_video_and_never_go_to_another_box(
    pilot, command, make_video, tmp_path
):
    other, video = make_video("other.mp4", np.linspace(0, 1, 9)), pilot.with_suffix(".mp4")
    command("new", tmp_path / "more.h5", other, video, "--like", pilot)
    more = read_study(tmp_path / "more.h5")
    assert meanings(more) == meanings(read_study(pilot))
    assert more.items_in(more.answers)[0].min() >= 9
    for name, *options in (("box.h5", "--crop", "0,0,64,64"), ("none.h5", "--no-answers")):
        assert command("new", tmp_path / name, "--like", pilot, *options)[0] == 0
        assert not len(read_study(tmp_path / name).answers)


def test_suggested_sentinels_are_obvious(demo_path, command, answer_as):
    assert "no label yet" in command("sentinel", demo_path, "--suggest", 5)[2]
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 400)
    rows = np.loadtxt(
        command("sentinel", demo_path, "--suggest", 15)[1].split()[1:], int, delimiter=","
    )
    reference, nearer, farther = demo_signal()[rows.T]
    assert len(rows) == 15
    assert (abs(reference - farther) - abs(reference - nearer)).min() > 0.3
