import json

import numpy as np
import pytest
from scipy.spatial import procrustes

import tercet
from tercet.engine.answers.data import Answers
from tercet.engine.fitting.comparison import assign_folds, expected_violations
from tercet.engine.results.measures import correlation, violations
from tercet.engine.simulation.annotators import STANDARD, Annotator, make_signal
from tercet.errors import InputError
from tercet.study import Kind

LOSSES = ["ste", "tste", "gnmds", "ckl"]


def answers(truth, count, seed=0):
    return STANDARD.answer_random(truth, count, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def known_map():
    return np.random.default_rng(3).random((50, 2))


@pytest.mark.parametrize("method", LOSSES)
@pytest.mark.parametrize(("seed", "restarts"), [(0, 1), (1, 1), (2, 1), (3, None), (4, 30)])
def test_each_loss_recovers_a_signal(method, seed, restarts):
    truth = make_signal("smooth", 60, seed)
    label = tercet.fit(answers(truth, 8000), 60, method, seed=seed, restarts=restarts)
    assert abs(correlation(label.values, truth)) > 0.97


@pytest.mark.parametrize("method", LOSSES)
def test_each_loss_recovers_a_map(method, known_map):
    label = tercet.fit(answers(known_map, 8000), 50, method, dimensions=2)
    assert procrustes(known_map, label.values)[2] < 0.03


def test_very_noisy_answers_get_enough_starts_by_default():
    truth = make_signal("peaks", 100)
    rows = Annotator(slope=5, lapse=0).answer_random(truth, 16_000, np.random.default_rng(0))

    def folded(restarts):
        fits = (tercet.fit(rows, 100, "ste", seed=seed, restarts=restarts) for seed in range(40))
        return sum(abs(correlation(fit.values, truth)) < 0.7 for fit in fits)

    assert folded(None) <= 2 < 6 < folded(1)


def test_held_out_violations_find_the_number_of_dimensions(known_map):
    ranking = tercet.compare(answers(known_map, 1500), 50, "ste", dimensions=[1, 2, 8])
    assert (ranking[0].method.dimensions, ranking[0].verdict) == (2, "best")
    assert [one.verdict for one in ranking[1:]] == ["worse", "worse"]
    # The answers that were fitted would have chosen wrongly.
    assert min(ranking, key=lambda one: one.fit.violations).method.dimensions == 8


def test_pure_guesses_score_a_half_when_held_out():
    rows = answers(np.zeros(40), 600)
    (only,) = tercet.compare(rows, 40, "ste")
    assert only.held_out.violations == pytest.approx(0.5, abs=0.06)
    assert only.fit.violations < 0.42


def test_a_repeated_question_stays_in_one_fold_and_active_ones_never_judge():
    rows = answers(np.arange(20.0), 60)
    data = Answers.checked(np.vstack([rows, rows[:40, [0, 2, 1]]]), 20, random=np.arange(100) < 40)
    folds = assign_folds(data, 5, seed=0)
    assert list(folds[:40]) == list(folds[60:])
    assert list(np.bincount(folds[:40])) == [8] * 5
    assert set(folds[40:60]) == {-1}
    from_sorts = Answers.checked(rows, 20, kinds=[Kind.TRIPLET] * 30 + [Kind.SORT] * 30)
    assert set(assign_folds(from_sorts, 5, seed=0)[30:]) == {-1}


def test_expected_violations_match_the_simulated_ones():
    truth = make_signal("smooth", 100)
    rows = answers(truth, 50_000)
    expected = expected_violations(STANDARD.probability(truth, rows))
    assert expected == pytest.approx(violations(truth, rows), abs=0.005)


def test_too_few_answers_are_refused():
    with pytest.raises(InputError, match="at least 20 random questions"):
        tercet.compare(answers(np.arange(9.0), 10), 9)


def test_compare_ranks_the_chosen_methods(command, answered_path):
    chosen = ("--method", "auto", "--method", "t-STE:2", "--dimensions", 1, "--dimensions", 2)
    status, out, _ = command("compare", answered_path, *chosen, "--restarts", 2, "--json")
    rows = json.loads(out)
    assert status == 0
    assert {(row["method"], row["dimensions"]) for row in rows} == {
        ("auto", 1),
        ("tste:2", 1),
        ("tste:2", 2),
    }
    assert rows[0]["method"] == "auto"
    assert "held-out violations" in command("compare", answered_path, "--method", "gnmds")[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "pca"], "Unknown method"),
        (["--method", "gnmds:2"], "no parameter"),
        (["--method", "tste:x"], "a number must follow"),
        (["--restarts", "30"], "need a --method"),
        (["--method", "ste", "--dimensions", "2"], "one dimension"),
    ],
)
def test_a_bad_method_is_one_line(command, demo_path, truth_file, options, cause):
    status, _, err = command("evaluate", demo_path, truth_file, *options)
    assert status and cause in err and err.count("\n") == 1
