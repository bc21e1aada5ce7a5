import csv
import itertools

import numpy as np
import pytest

import tercet
from tercet.engine.answers import ratable
from tercet.engine.results.measures import correlation
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice, Kind, Reason, Unratable
from tercet.workflow.evaluation.demo import demo_signal, simulated_response
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.ratable import unratable, with_skipped
from tercet.workflow.setup.create import with_task
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session

BLACK = range(40, 52)


def answer(store, name, count, respond, rng):
    """With a fit choosing the questions. Returns them."""
    session, live, asked = Session(store, 0, name, rng=rng), LiveLabel(0, rng), []
    for number in range(count):
        if number % 4 == 0:
            session.accept(live.update(session.request(ahead=4)))
        asked.append(question := session.question)
        response = respond(question)
        session.answer(
            simulated_response(question, demo_signal(), rng) if response is None else response
        )
    return asked


def empty_in_export(command, path):
    _, _, notes = command("export", path, out := path.with_name("label.csv"))
    with out.open(encoding="utf-8") as file:
        return [at for at, row in enumerate(csv.DictReader(file)) if not row["label"]], notes


@pytest.mark.parametrize("task", ["triplets", "rankings"])
def test_a_blacked_out_stretch_is_learnt_from_cant_tell(demo_store, task, command, rng):
    demo_store.update(lambda study: with_task(study, 0, task))
    asked = answer(
        demo_store, "one", 200, lambda q: Choice.CANT_TELL if set(q.items) & {*BLACK} else None, rng
    )
    assert np.mean([bool(set(question.items) & {*BLACK}) for question in asked[100:]]) < 0.15
    assert fit_label(demo_store.study, 0).fit.good_enough()
    empty, notes = empty_in_export(command, demo_store.path)
    assert empty == [*BLACK]
    assert "not ratable: 0:40.0 to 0:51.0" in notes
    text = methods_paragraph(demo_store.study, examine(demo_store.study, 0))
    assert "could not rate 12 items" in text


@pytest.mark.parametrize("task", ["triplets", "pairs"])
def test_cant_tell_for_close_calls_empties_nothing(demo_store, task, rng):
    def respond(question):
        values = demo_signal()[list(question.items)]
        return Choice.CANT_TELL if KINDS[question.kind].clearness(values[None])[0] < 0.08 else None

    demo_store.update(lambda study: with_task(study, 0, task))
    answer(demo_store, "one", 200, respond, rng)
    assert np.mean(demo_store.study.answers["choice"] == Choice.CANT_TELL) > 0.15
    assert not fit_label(demo_store.study, 0).unratable.any()


def test_a_mark_is_never_asked_about_again_until_it_is_undone(demo_store, rng):
    session = Session(demo_store, 0, "one", rng=rng)
    marked = session.question.items[1]
    session.answer(Unratable((1,)))
    assert np.flatnonzero(unratable(read_study(demo_store.path), 0)).tolist() == [marked]
    session.undo()
    assert not unratable(demo_store.study, 0).any()
    session.answer(Unratable((1,)))
    for _ in range(150):
        assert marked not in session.question.items
        session.answer(simulated_response(session.question, demo_signal(), rng))
    assert np.flatnonzero(np.isnan(fit_label(demo_store.study, 0).values)).tolist() == [marked]


def test_one_persons_marks_do_not_empty_what_many_could_rate(demo_store, answer_as, rng):
    for name in "abcd":
        answer_as(demo_store, name, 150)
    session = Session(demo_store, 0, "hasty", rng=rng)
    for _ in range(20):
        session.answer(Unratable((0,)))
    assert not fit_label(demo_store.study, 0).unratable.any()


def test_a_sort_goes_on_without_what_was_marked(demo_store, rng):
    demo_store.update(lambda study: with_task(study, 0, "sorts"))
    session = Session(demo_store, 0, "one", rng=rng)
    items = session.question.items
    session.answer(Unratable((0, 5), tuple(place % 3 for place in range(20))))
    study = read_study(demo_store.path)
    assert study.marks["item"].tolist() == [items[0], items[5]]
    assert study.members["item"].tolist() == [*items[1:5], *items[6:]]
    assert study.evidence(0)["kind"].tolist() == [Kind.SORT]


@pytest.mark.parametrize("task", ["triplets", "rankings", "mixed"])
def test_a_skip_holds_in_a_pack_and_a_restoring_outlasts_it(
    demo_path, task, command, tmp_path, rng
):
    command("questions", demo_path, task)
    assert "Skipped 12 items" in command("skip", demo_path, "--start", 40, "--end", 52)[1]
    command("pack", demo_path, "away", "--out", tmp_path / "away")
    with StudyStore(tmp_path / "away" / "away.h5") as pack:

        def sort(question):
            bins = (4 * demo_signal()[list(question.items)]).round().astype(int)
            return tuple(bins.tolist()) if question.kind == Kind.SORT else None

        asked = answer(pack, "away", 120, sort, rng)
    assert {item for question in asked for item in question.items} == {*range(60)} - {*BLACK}
    assert Reason.SHARED in {question.reason for question in asked}
    command("merge", demo_path, tmp_path / "away")
    assert empty_in_export(command, demo_path)[0] == [*BLACK]
    assert command("skip", demo_path)[1] == "brightness: 0:40.0 to 0:51.0\n"

    command("skip", demo_path, "--start", 46, "--end", 52, "--restore")
    command("merge", demo_path, tmp_path / "away")
    assert empty_in_export(command, demo_path)[0] == [*range(40, 46)]


def test_answers_about_a_skipped_stretch_do_not_count(demo_store, answer_as):
    truth = demo_signal()
    truth[BLACK] = 9
    answer_as(demo_store, "one", 600, truth=truth)
    demo_store.update(lambda study: with_skipped(study, BLACK))
    label = tercet.open(demo_store.path).label()
    assert not np.isin(label.fit.data.rows, BLACK).any()
    assert np.nanstd(label.values) == pytest.approx(1)
    assert abs(correlation(label.values, demo_signal())) > 0.95


@pytest.mark.parametrize(
    ("start", "end", "cause"), [(30, 20, "before the end"), (70, 80, "no frame from 70")]
)
def test_a_stretch_that_is_none_is_refused(demo_path, command, start, end, cause):
    status, _, error = command("skip", demo_path, "--start", start, "--end", end)
    assert status == 1
    assert cause in error


def test_the_pass_over_time_matches_a_sum_over_all_stretches(rng):
    evidence, segments = rng.normal(0, 3, 7), np.array([0, 0, 0, 0, 1, 1, 1])
    starts, ends, alone = ratable._STRETCH_STARTS, ratable._STRETCH_ENDS, ratable._ALONE
    moves = np.array([[1 - starts, starts], [ends, 1 - ends]])
    bad, total = np.zeros(7), 0.0
    for states in itertools.product(range(3), repeat=7):  # ratable, alone, or in a stretch
        inside, weight = [int(state == 2) for state in states], 1.0
        for t, state in enumerate(states):
            first = t == 0 or segments[t] != segments[t - 1]
            weight *= (ends, starts)[inside[t]] if first else moves[inside[t - 1], inside[t]]
            weight *= (1 - alone, alone * np.exp(evidence[t]), np.exp(evidence[t]))[state]
        bad, total = bad + weight * np.sign(states), total + weight
    assert ratable._over_time(evidence, segments) == pytest.approx(
        np.log(bad / (total - bad)), 1e-4
    )
