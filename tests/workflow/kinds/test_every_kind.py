"""What a study does with triplets, it does with each other kind."""

import numpy as np
import pytest

from tercet.engine.answers.uniform import draw_sets, set_keys
from tercet.engine.results.measures import correlation
from tercet.engine.simulation.annotators import GUESSER
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Kind, Reason, select
from tercet.workflow.evaluation.demo import (
    demo_signal,
    demo_truths,
    simulate_session,
    simulated_response,
)
from tercet.workflow.kinds.table import KINDS, TASKS
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.results.effort import effort_for
from tercet.workflow.results.labels import fit_label
from tercet.workflow.setup.create import with_task
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.session import Session

both = pytest.mark.parametrize("task", ["pairs", "rankings"])


def set_task(store, task, **settings):
    store.update(lambda study: with_settings(with_task(study, 0, task), **settings))


@both
@pytest.mark.slow
def test_a_lab_study_with_checks_finds_the_label_and_the_guesser(demo_store, task, rng):
    set_task(demo_store, task, sentinel_share=0.2, repeat_share=0.15, shared=6)
    demo_store.update(lambda study: study.with_annotators(["one", "two", "guesser"])[0])
    for name in ("one", "two"):
        simulate_session(Session(demo_store, 0, name, rng=rng), demo_signal(), 130, refit_every=5)
    session = Session(demo_store, 0, "guesser", rng=rng)
    simulate_session(session, demo_signal(), 130, GUESSER, refit_every=5)

    study = read_study(demo_store.path)
    answers, kind = study.answers, TASKS[task].main
    assert set(answers["kind"]) == {kind.code, TASKS[task].for_heights.code}
    assert np.mean(answers["kind"] == kind.code) > 0.85
    assert {Reason.ACTIVE, Reason.SENTINEL, Reason.REPEAT, Reason.SHARED} <= set(answers["reason"])
    shared = kind.keys_of(study, select(answers, answers["reason"] == Reason.SHARED))
    assert set(np.unique(shared, return_counts=True)[1]) == {3}

    found = examine(study, 0)
    assert found.label.direction_known
    assert correlation(found.label.values, demo_signal()) > 0.93
    assert [bool(person.concerns(0.7)) for person in found.people] == [False, False, True]
    assert all(person.consistent.total for person in found.people)
    said = {"pairs": "which of two items showed more", "rankings": "rankings of 4 items"}
    assert said[task] in methods_paragraph(study, found)


@both
def test_a_packs_answers_come_home_and_go_through_a_plain_file(
    demo_path, task, command, answer_as, tmp_path
):
    with StudyStore(demo_path) as store:
        set_task(store, task)
    assert command("pack", demo_path, "away", "--out", tmp_path / "away")[0] == 0
    with StudyStore(tmp_path / "away" / "away.h5") as pack:
        answer_as(pack, "away", 20)
    assert command("merge", demo_path, tmp_path / "away")[0] == 0
    kind, study = TASKS[task].main, read_study(demo_path)
    given = kind.as_known(study, study.answers)
    assert len(given) == 20

    out, other = tmp_path / "answers.csv", tmp_path / "other.h5"
    assert command("export", demo_path, out, "--format", task)[0] == 0
    assert command("new", other, demo_path.with_suffix(".mp4"), "--construct", "brightness")[0] == 0
    assert command("import", other, out)[0] == 0
    study = read_study(other)
    assert kind.as_known(study, study.answers) == given


@pytest.mark.parametrize(("task", "row"), [("pairs", (31, 38)), ("rankings", (31, 59, 22, 38))])
def test_practice_uses_the_leads_sentinel_and_knows_its_answer(demo_path, task, row, command, rng):
    with StudyStore(demo_path) as store:
        set_task(store, task)
    assert command("sentinel", demo_path, *row)[1].split()[-1] == ",".join(map(str, row))
    with StudyStore(demo_path) as store:
        session = Session(store, 0, "one", practice=1, rng=rng)
        assert session.question.reason == Reason.PRACTICE
        session.answer(session.question.expected)
    assert TASKS[task].main.as_known(store.study, store.study.answers)[0].items == row
    assert len(store.study.answers) == 1
    assert not len(store.study.evidence(0))


def test_kinds_change_midway_and_all_answers_count(demo_store, answer_as):
    for task in ("triplets", "pairs", "rankings+triplets"):
        set_task(demo_store, task)
        answer_as(demo_store, "one", 60)
    label = fit_label(demo_store.study, 0)
    assert set(label.fit.data.kinds) == {Kind.TRIPLET, Kind.PAIR, Kind.RANKING}
    assert correlation(label.values, demo_signal()) > 0.9


def test_sorts_have_repeats_and_a_shared_set(sorting_path, rng):
    with StudyStore(sorting_path) as store:
        set_task(store, "sorts", repeat_share=0.3, shared=14, sort_sampling="random")
        store.update(lambda study: study.with_annotators(["one", "two"])[0])
        for name in ("one", "two"):
            session = Session(store, 0, name, rng=rng)
            for _ in range(25):
                session.answer(
                    simulated_response(session.question, demo_truths(store.study, 0), rng)
                )
    study = store.study
    keys, reasons = KINDS[Kind.SORT].keys_of(study, study.answers), study.answers["reason"]
    assert np.unique(keys[reasons == Reason.SHARED], return_counts=True)[1].tolist() == [2, 2]
    assert np.sum(reasons == Reason.REPEAT) > 2
    assert np.isin(keys[reasons == Reason.REPEAT], keys[reasons == Reason.RANDOM]).all()


def test_plans_go_by_the_measured_pace(demo_store, rng):
    set_task(demo_store, "rankings")
    before, session = (
        effort_for(demo_store.study, demo_store.study.constructs[0]),
        Session(demo_store, 0, "one", rng=rng),
    )
    for _ in range(12):
        session.answer(simulated_response(session.question, demo_signal(), rng), 30.0)
    count = int(before.split()[1])
    assert before == f"about {count} rankings ({round(count * 6 / 60)} minutes)"
    after = effort_for(demo_store.study, demo_store.study.constructs[0])
    assert after == f"about {count} rankings ({round(count * 30 / 60)} minutes)"


def test_sets_are_different_until_they_run_out(rng):
    rows = draw_sets(6, 100, rng, None, width=4)
    assert len({frozenset(row) for row in rows.tolist()}) == len(rows) == 15
    assert (set_keys(rows) == set_keys(rng.permuted(rows, axis=1))).all()


@both
def test_simulation(task, command):
    status, out, _ = command(
        "simulate",
        "--kind",
        task,
        "--signal",
        "smooth",
        "--frames",
        40,
        "--answers",
        100,
        "--repeats",
        1,
    )
    assert status == 0, out
    assert task in out
