"""Examples that set a scale, and a scale for each video."""

import numpy as np
import pytest

import tercet
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.uniform import draw_sets, draw_uniform
from tercet.engine.results.measures import correlation
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.evaluation.demo import demo_signal, simulate_session
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.results.direction import with_direction
from tercet.workflow.sitting.session import Session
from tercet.workflow.sitting.sitting import Sitting

WAVE = 0.25 * np.sin(np.arange(30) / 3)
SIGNALS = {"calm": 0.25 + WAVE / 2, "lively": 0.7 - WAVE[::-1], "third": np.linspace(0.9, 0.1, 30)}


def paragraph(path):
    return methods_paragraph(study := read_study(path), examine(study, 0))


@pytest.fixture
def labelled(demo_path, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 700)
    return demo_path


def test_one_example_sets_the_zero_and_two_the_unit_and_direction(labelled, command, tmp_path):
    command("example", labelled, "--at", 38, "--value", 0)
    label = tercet.open(labelled).label()
    assert (label.values[38], label.values.std()) == pytest.approx((0, 1))

    assert command("example", labelled, "--at", 31.2, "--value", 10)[1] == "0: 0:38.0\n10: 0:31.0\n"
    (label,) = tercet.open(labelled).export(tmp_path / "label.csv").labels
    assert label.values[[38, 31]] == pytest.approx([0, 10])
    assert label.direction_known
    assert np.abs(label.values - 10 * demo_signal()).mean() < 0.7
    assert (label.lower <= label.values).all()
    assert tercet.open(labelled).label(scale="standard").values.std() == pytest.approx(1)
    assert "2 example items (0, 10)" in paragraph(labelled)

    command("set", labelled, "examples=shown")
    command("pack", labelled, "away", "--out", tmp_path / "away")
    with StudyStore(tmp_path / "away" / "away.h5") as pack:
        assert Sitting(pack, "away").interlude.examples == ((38, 0), (31, 10))
    command("example", labelled, "--clear")
    command("merge", labelled, tmp_path / "away")
    assert tercet.open(labelled).label().values.std() == pytest.approx(1)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [({16: 0, 17: 10}, "too close together"), ({38: 10, 31: 0}, "run against the label")],
)
def test_examples_that_give_no_scale_are_refused(labelled, command, tmp_path, examples, cause):
    with StudyStore(labelled) as store:
        store.update(lambda study: with_direction(study, 0, demo_signal()))
    for second, value in examples.items():
        command("example", labelled, "--at", second, "--value", value)
    assert cause in command("export", labelled, tmp_path / "label.csv")[2]
    assert not (tmp_path / "label.csv").exists()
    assert "no item at 90" in command("example", labelled, "--at", 90, "--value", 1)[2]
    assert "must be a number" in command("example", labelled, "--at", 9, "--value", "nan")[2]


@pytest.fixture
def apart(command, make_video, tmp_path):
    videos = [make_video(f"{name}.mp4", signal) for name, signal in SIGNALS.items()]
    command("new", tmp_path / "s.h5", *videos)
    assert command("set", tmp_path / "s.h5", "scope=video")[0] == 0
    return tmp_path / "s.h5"


@pytest.mark.parametrize("task", ["triplets", "rankings"])
@pytest.mark.slow
def test_within_each_video_only(apart, task, command, tmp_path, rng):
    command("questions", apart, task)
    with StudyStore(apart) as store:
        for name in ("one", "two"):
            session = Session(store, 0, name, rng=rng)
            simulate_session(session, np.concatenate([*SIGNALS.values()]), 200, refit_every=5)
    items, source = store.study.items_in(store.study.answers)
    assert len(set(zip(source, items // 30, strict=True))) == 400

    result = tercet.open(apart).export(tmp_path / "label.csv")
    assert "Each video has its own scale" in " ".join(result.notes)
    for values, signal in zip(np.split(result.labels[0].values, 3), SIGNALS.values(), strict=True):
        assert (values.mean(), values.std()) == pytest.approx((0, 1))
        assert correlation(values, signal) > 0.9
    assert "only within each recording" in paragraph(apart)
    assert "automatic method" in command("export", apart, tmp_path / "x.csv", "--method", "ste")[2]

    for name in ("calm", "lively"):
        command("example", apart, "--video", name, "--at", 4, "--value", 0)
    assert 'missing from "third"' in command("export", apart, tmp_path / "x.csv")[2]
    command("example", apart, "--video", "third", "--at", 4, "--value", 0)
    assert tercet.open(apart).label().values[[4, 34, 64]] == pytest.approx([0] * 3)


def test_a_pack_holds_only_some_videos_and_its_answers_land_on_them(
    apart, command, answer_as, tmp_path
):
    with StudyStore(apart) as store:
        answer_as(store, "one", 30, truth=np.arange(90.0))
    command("focus", apart, "--video", "calm", "--start", 3, "--end", 9)
    assert command("pack", apart, "away", "--video", "third", "--out", tmp_path / "away")[0] == 0
    assert len(list((tmp_path / "away").rglob("*.jpg"))) == 30
    assert b"lively" not in (tmp_path / "away" / "away.h5").read_bytes()
    with StudyStore(tmp_path / "away" / "away.h5") as pack:
        answer_as(pack, "away", 10)
    assert command("merge", apart, tmp_path / "away")[1] == "away: 10 new answers.\n"
    study = read_study(apart)
    assert (study.n_items, len(study.answers), study.constructs[0].focus_first) == (90, 40, 3)
    assert study.items_in(study.answers[30:])[0].min() >= 60


@pytest.mark.parametrize(("draw", "width"), [(draw_uniform, 2), (draw_uniform, 3), (draw_sets, 4)])
def test_a_pool_gives_only_questions_that_it_holds(draw, width, rng):
    pool = Pool(np.repeat([0, 1, 2], [2, 20, 30]), np.arange(52) % 7 == 3)
    rows = pool.draw(draw, 150, rng, None, None, width)
    assert len(rows) == 150
    assert pool.holds(rows).all()
    assert 0.2 < np.mean(rows[:, 0] < 22) < 0.6
    assert set(pool.draw(draw, 20, rng, None, range(8, 12), width)[:, 0]) == {8, 9, 11}


def test_answers_across_videos_neither_count_nor_count_against_anyone(apart, command, answer_as):
    command("set", apart, "scope=study")
    command("questions", apart, "pairs")
    with StudyStore(apart) as store:
        answer_as(store, "one", 600, truth=np.concatenate([*SIGNALS.values()]))
    command("set", apart, "scope=video")
    study = read_study(apart)
    found, used = examine(study, 0), study.evidence(0)
    assert (used["left"] // 30 == used["right"] // 30).all()
    assert found.people[0].violations.total <= len(used) == len(found.label.fit.data) < 250
    assert "never asked" in command("sentinel", apart, 3, 40)[2]
