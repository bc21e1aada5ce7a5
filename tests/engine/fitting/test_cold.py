"""`tercet.fit`, as a user calls it."""

import numpy as np
import pytest

import tercet
from tercet.engine.answers.data import Answers
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.fitting.cold import fit_answers
from tercet.engine.results.measures import correlation, scale_and_shift
from tercet.engine.results.method import TITLES, Method
from tercet.engine.simulation.annotators import DISTANCE_DEPENDENT, GUESSER, STANDARD, make_signal
from tercet.errors import InputError
from tercet.progress import Cancelled


def rho(label, truth):
    return abs(correlation(label.values, truth))


def answers(truth, count, annotator=STANDARD, seed=0):
    return annotator.answer_random(truth, count, np.random.default_rng(seed))


@pytest.mark.parametrize("signal", ["smooth", "cuts", "plateaus"])
def test_auto_needs_far_fewer_answers_than_ste(signal):
    truth = make_signal(signal, 200)
    rows = answers(truth, 600)
    assert rho(tercet.fit(rows, 200), truth) > 0.96
    assert rho(tercet.fit(rows, 200, "ste"), truth) < 0.9


def test_cuts_stay_sharp():
    truth = np.repeat([0.1, 0.8, 0.4, 1.0, 0.0, 0.6], 20)
    label = tercet.fit(answers(truth, 1200), 120)
    steps = np.diff(label.values) * scale_and_shift(label.values, truth)[0]
    cuts = np.diff(truth) != 0
    assert steps[cuts] == pytest.approx(np.diff(truth)[cuts], abs=0.12)
    assert np.median(np.abs(steps[~cuts])) < 0.005


def test_the_prior_turns_itself_off_where_neighbours_are_unrelated():
    truth = make_signal("noise", 150)
    rows = answers(truth, 1500)
    unordered = rho(tercet.fit(rows, 150, segments=()), truth)
    assert unordered > 0.97
    assert rho(tercet.fit(rows, 150), truth) > unordered - 0.005


def test_videos_share_one_scale():
    truth = np.concatenate([low + 0.3 * make_signal("smooth", 50, 1) for low in (0, 0.7, 0.3)])
    assert rho(tercet.fit(answers(truth, 600), 150, segments=(50, 50, 50)), truth) > 0.98


def test_a_guesser_is_found_and_does_no_harm():
    truth = make_signal("smooth", 150)
    rows = np.vstack([answers(truth, 700), answers(truth, 700, GUESSER, 1)])
    label = tercet.fit(rows, 150, annotators=[4] * 350 + [0] * 350 + [2] * 700)
    assert np.isnan(label.lapse[[1, 3]]).all()
    assert label.lapse[[0, 4]].max() < 0.1
    assert label.lapse[2] > 0.4
    assert rho(label, truth) > rho(tercet.fit(rows[:700], 150), truth) - 0.005


@pytest.mark.parametrize("annotator", [STANDARD, DISTANCE_DEPENDENT])
def test_the_band_and_the_reliability_are_honest(annotator):
    covered = []
    for seed, signal in enumerate(["cuts", "noise", "plateaus", "noise"]):
        truth = make_signal(signal, 200, seed)
        label = tercet.fit(answers(truth, 2400, annotator, seed), 200)
        scale, shift = scale_and_shift(truth, label.values)
        covered.append(
            np.mean(label.lower <= scale * truth + shift)
            - np.mean(label.upper < scale * truth + shift)
        )
        assert label.precision == pytest.approx(rho(label, truth), abs=0.02)
        assert (label.lower <= label.values).all()
        assert (label.values <= label.upper).all()
    assert 0.85 <= np.mean(covered) <= 0.95


@pytest.mark.parametrize("count", [3, 100, 2000])
def test_guessing_is_never_good_enough(count):
    label = tercet.fit(answers(np.zeros(60), count, GUESSER), 60)
    assert label.reliability < 0.5
    assert not label.good_enough(0.5)
    assert label.answers_needed() is None


def test_the_answers_needed_are_about_enough():
    truth = make_signal("cuts", 200)
    rows = answers(truth, 9000)
    early = tercet.fit(rows[:600], 200)
    assert not early.good_enough(0.993)
    more = early.answers_needed(0.993)
    assert tercet.fit(rows[: 600 + more], 200).reliability == pytest.approx(0.993, abs=0.004)
    assert early.answers_needed(0.9) == 0


def test_probabilities_match_fresh_answers():
    truth = make_signal("smooth", 100)
    label = tercet.fit(answers(truth, 800), 100)
    questions = draw_uniform(100, 500, np.random.default_rng(1))
    predicted = label.probability(questions, label.lapse[0])
    assert np.abs(predicted - STANDARD.probability(truth, questions)).mean() < 0.08
    assert label.probability(questions[:, [0, 2, 1]], label.lapse[0]) == pytest.approx(
        1 - predicted
    )


def test_light_answers_widen_the_band():
    rows = answers(make_signal("smooth", 80), 1200)
    full, light = (
        fit_answers(Answers.checked(rows, 80, weights=np.full(1200, weight))) for weight in (1, 0.2)
    )
    assert np.mean(light.upper - light.lower) > 1.4 * np.mean(full.upper - full.lower)


def test_human_answers(green_data):
    table = np.loadtxt(green_data / "task_b_answers.csv", str, delimiter=",", skiprows=1)
    truth = np.loadtxt(green_data / "truth_b_as_shown.csv", delimiter=",", skiprows=1)[:, 1]
    rows = table[:, :3].astype(int)
    assert rho(tercet.fit(rows, 178, annotators=table[:, 3]), truth) >= 0.987
    assert rho(tercet.fit(rows, 178, "ste"), truth) >= 0.95


@pytest.mark.parametrize("method", TITLES)
def test_a_seed_gives_the_same_label(method):
    rows = answers(make_signal("cuts", 30), 200)
    first, again, other = (tercet.fit(rows, 30, method, seed=seed).values for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("method", TITLES)
@pytest.mark.parametrize("n_items", [0, 1, 2, 3])
def test_no_answers_give_no_values(method, n_items):
    label = tercet.fit([], n_items, method)
    assert label.values.shape == label.lower.shape == label.n_answers.shape == (n_items,)
    assert np.isnan([*label.values, label.violations, label.reliability]).all()


@pytest.mark.parametrize("method", TITLES)
def test_one_answer_gives_finite_values_that_agree_with_it(method):
    label = tercet.fit([[0, 2, 1]], 3, method)
    assert np.abs(label.values).max() < 20
    assert label.probability([[0, 2, 1]])[0] > 0.5


def test_what_the_answers_do_not_link_is_empty():
    truth = make_signal("smooth", 40)
    rows = np.vstack([answers(truth[:19], 300), 20 + answers(truth[20:30], 100)])
    by_time = tercet.fit(rows, 40, segments=(20, 10, 10))
    assert np.isfinite(by_time.values).tolist() == [True] * 20 + [False] * 20
    assert np.isnan([*by_time.lower[20:], *by_time.probability([[0, 1, 35]])]).all()
    assert not by_time.good_enough(0.5)
    assert by_time.answers_needed(0.5) > 0
    for label in (tercet.fit(rows, 40, "ste"), tercet.fit(rows, 40, segments=())):
        assert np.isfinite(label.values).tolist() == [True] * 19 + [False] * 21


@pytest.mark.parametrize(("method", "wider"), [("ste", 3), ("ckl", 3**0.5)])
def test_sigma_and_mu_set_the_scale(method, wider):
    rows = answers(make_signal("cuts", 30), 400)
    one, three = (tercet.fit(rows, 30, method, parameter=value) for value in (1, 3))
    assert three.values == pytest.approx(wider * one.values)
    assert three.probability(rows) == pytest.approx(one.probability(rows))


@pytest.mark.parametrize("method", ["auto", "ste"])
def test_a_fit_reports_progress_and_can_be_cancelled(method):
    data, seen = Answers.checked(answers(make_signal("cuts", 30), 200), 30), []

    def until_half(done):
        seen.append(done)
        if done >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit_answers(data, Method(method), progress=until_half)
    assert seen == sorted(seen)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"answers": [[0, 1]]}, "rows of three"),
        ({"answers": [[0, 1, 2], [0, 1]]}, "rows of three"),
        ({"answers": [["a", "b", "c"]]}, "rows of three"),
        ({"answers": [[0, 1, 2.5]]}, "whole"),
        ({"answers": [[0, 1, np.nan]]}, "whole"),
        ({"answers": [[0, 1, 1e30]]}, "there are 5 items"),
        ({"answers": [[0, 1, 2], [0, 1, 5]]}, "Triplet 1 names item 5"),
        ({"answers": [[0, -1, 2]]}, "item -1"),
        ({"answers": [[2, 1, 2]]}, "same item twice"),
        ({"n_items": 4.5}, "whole number"),
        ({"n_items": 10**12}, "from 0 to"),
        ({"annotators": ["a", "b"]}, "1 answers but 2 annotators"),
        ({"annotators": [["a"]]}, "one name"),
        ({"segments": (2, 2)}, "add up"),
        ({"method": "pca"}, "Unknown method"),
        ({"dimensions": 2}, "one dimension"),
        ({"method": "ste", "restarts": 0}, "Restarts"),
        ({"method": "ckl", "parameter": np.nan}, "μ"),
        ({"method": "gnmds", "parameter": 1}, "no parameter"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        tercet.fit(**{"answers": [[0, 1, 2]], "n_items": 5, **arguments})


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (["b", None, "b"], [0, 1, 0]),
        (np.array([7, 2, 7]), [7, 2, 7]),
        ([10**12, -1, 10**12], [0, 1, 0]),
        (np.array([np.nan, 1, np.nan]), [0, 1, 0]),
    ],
)
def test_annotators_can_be_codes_or_names(names, codes):
    assert Answers.checked([[0, 1, 2]] * 3, 3, names).annotators.tolist() == codes


def test_a_label_does_not_change_with_the_callers_array():
    rows = answers(make_signal("cuts", 30), 200)
    expected = tercet.fit(rows.copy(), 30, "ste").violations
    label = tercet.fit(rows, 30, "ste")
    rows[:] = rows[:, [0, 2, 1]]
    assert label.violations == expected


def test_read_only_and_narrow_arrays_are_taken():
    rows = answers(make_signal("cuts", 30), 200)
    expected = tercet.fit(rows, 30, "ste").values
    rows.flags.writeable = False
    for given in (rows, np.asfortranarray(rows, np.uint8), rows.astype(float)):
        assert np.array_equal(tercet.fit(given, 30, "ste").values, expected)
