"""`tercet.fit` and the Learner where people disagree, and with pairs."""

import numba
import numpy as np
import pytest

import tercet
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.results.measures import correlation, scale_and_shift
from tercet.engine.simulation.annotators import GUESSER, STANDARD, make_signal, views_of
from tercet.errors import InputError

N = 200


def pairs_from(views, each, rng, annotator=STANDARD):
    rows = [annotator.answer(v, draw_uniform(len(v), each, rng, width=2), rng) for v in views]
    return np.vstack(rows), np.repeat(np.arange(len(views)), each)


def fitted(views, each, rng):
    rows, people = pairs_from(views, each, rng)
    return tercet.fit(rows, N, kind="pairs", annotators=people)


def test_precision_is_about_these_people_and_reliability_about_all(rng):
    errors, covered = [], []
    for seed in range(6):
        truth = make_signal("smooth", N, seed)
        views = views_of(truth, 5, 0.4, rng)
        label = fitted(views, 400, rng)
        assert label.precision == pytest.approx(correlation(label.values, views.mean(0)), abs=0.03)
        assert label.good_enough()
        assert label.reliability_range[0] < label.reliability < label.precision - 0.02
        assert min(map(correlation, label.views, views, strict=True)) > 0.9
        between = np.corrcoef(views)[np.triu_indices(5, 1)].mean()
        assert label.agreement == pytest.approx(between, abs=0.1)
        assert label.annotators_needed(0.98) > 5
        scale, shift = scale_and_shift(truth, label.values)
        aligned = scale * truth + shift
        covered.append(np.mean((label.lower <= aligned) & (aligned <= label.upper)))
        errors.append(label.reliability - correlation(label.values, truth))
    assert abs(np.mean(errors)) < 0.05
    assert 0.82 < np.mean(covered) < 0.97


def test_views_close_up_where_people_agree(rng):
    label = fitted([make_signal("cuts", N)] * 4, 400, rng)
    assert label.agreement > 0.97
    assert label.reliability == pytest.approx(label.precision, abs=0.005)
    assert label.annotators_needed() == 0


def test_two_camps_are_named_and_get_a_low_reliability(rng):
    one, other = make_signal("smooth", N, 1), make_signal("smooth", N, 2)
    label = fitted([one, other, one, other], 400, rng)
    assert label.reliability < 0.85
    assert sorted(map(sorted, label.panel.camps)) == [[0, 2], [1, 3]]
    assert label.lapse.max() < 0.15


def test_each_careful_person_counts_alike_however_much_they_answer(rng):
    one, other = (view / view.std() / 4 for view in views_of(make_signal("smooth", N), 2, 0.2, rng))
    rows = np.vstack([pairs_from([one], 3000, rng)[0], pairs_from([other], 1000, rng)[0]])
    label = tercet.fit(rows, N, kind="pairs", annotators=[0] * 3000 + [1] * 1000)
    assert correlation(label.values, one) == pytest.approx(
        correlation(label.values, other), abs=0.06
    )


def test_a_careful_crowd_that_disagrees_is_not_taken_for_guessers(rng):
    truth = make_signal("cuts", 1200)
    rows = [STANDARD.answer_random(view, 150, rng) for view in views_of(truth, 30, 0.5, rng)]
    label = tercet.fit(np.vstack(rows), 1200, annotators=np.repeat(np.arange(30), 150))
    assert np.median(label.lapse) < 0.1
    assert abs(correlation(label.values, truth)) > 0.88


def test_a_dissenter_is_told_from_a_guesser(rng):
    views = [*[make_signal("cuts", N)] * 3, make_signal("smooth", N, 5)]
    rows = [*(STANDARD.answer_random(view, 200, rng) for view in views)]
    rows.append(GUESSER.answer_random(views[0], 200, rng))
    label = tercet.fit(np.vstack(rows), N, annotators=np.repeat(np.arange(5), 200))
    assert label.lapse[:4].max() < 0.15
    assert label.lapse[4] > 0.35
    assert label.panel.size == pytest.approx(4, abs=0.2)


def test_one_named_person_has_no_reliability(rng):
    rows, people = pairs_from([make_signal("cuts", N)], 600, rng)
    named, unnamed = (tercet.fit(rows, N, kind="pairs", annotators=who) for who in (people, None))
    assert np.isnan([named.reliability, named.agreement, *named.reliability_range]).all()
    assert unnamed.reliability == unnamed.precision == named.precision > 0.9
    assert np.array_equal(named.views, [named.values])


@pytest.mark.parametrize("seed", range(4))
def test_coin_tosses_settle_nothing(seed):
    rows, people = pairs_from(np.zeros((3, N)), 100, np.random.default_rng(seed), GUESSER)
    label = tercet.fit(rows, N, kind="pairs", annotators=people)
    assert np.fmax(label.reliability, label.precision) < 0.3
    assert not label.direction_known


@pytest.mark.parametrize("sign", [1, -1])
def test_a_learner_of_pairs_finds_the_label_the_right_way_up(sign, rng):
    truth, learner = sign * make_signal("cuts", 80), tercet.Learner(80, kind="pairs")
    for count in range(400):
        question = learner.ask(annotator=f"person {count % 2}")
        learner.tell(*STANDARD.answer(truth, question, rng)[0], annotator=f"person {count % 2}")
    assert learner.label().direction_known
    assert correlation(learner.label().values, truth) > 0.95


def test_the_fit_depends_on_neither_threads_nor_order_nor_codes(rng):
    rows, people = pairs_from(views_of(make_signal("cuts", 1000), 3, 0.5, rng), 1500, rng)
    order, most = rng.permutation(len(rows)), numba.get_num_threads()
    label = tercet.fit(rows, 1000, kind="pairs", annotators=people)
    numba.set_num_threads(1)
    try:
        again = tercet.fit(rows[order], 1000, kind="pairs", annotators=4 - 2 * people[order])
    finally:
        numba.set_num_threads(most)
    assert np.array_equal(label.values, again.values)
    assert np.array_equal(label.views, again.views[[4, 2, 0]])
    assert np.isnan(again.views[[1, 3]]).all()
    assert (label.reliability, label.agreement) == (again.reliability, again.agreement)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"answers": [[0, 1, 2]]}, "rows of two"),
        ({"answers": [[1, 1]]}, "same item twice"),
        ({"method": "ste"}, "only triplets"),
        ({"kind": "quads"}, "triplets"),
    ],
)
def test_bad_pairs_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        tercet.fit(**{"answers": [[0, 1]], "n_items": 5, "kind": "pairs", **arguments})


def test_camps_are_mostly_found_from_triplets_alone_though_views_may_fold_or_flip(rng):
    one, other, found = make_signal("smooth", 60, 1), make_signal("cuts", 60, 3), 0
    for _ in range(5):
        rows = [STANDARD.answer_random(view, 250, rng) for view in (one, one, one, other, other)]
        label = tercet.fit(np.vstack(rows), 60, annotators=np.repeat(np.arange(5), 250))
        found += sorted(map(sorted, label.panel.camps)) == [[0, 1, 2], [3, 4]]
    assert found >= 4


def test_a_bad_target_or_row_is_refused(rng):
    label = fitted([make_signal("cuts", N)] * 2, 300, rng)
    for target in (0, 1, 95, np.nan):
        with pytest.raises(InputError, match="between 0 and 1"):
            label.annotators_needed(target)
    with pytest.raises(InputError, match="rows of two"):
        tercet.Learner(9, kind="pairs").tell(1, 2, 3)
