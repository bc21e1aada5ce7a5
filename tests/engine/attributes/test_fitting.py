import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tercet
from benchmarks.simulated_sorts import letter_maps, simulated_study
from tercet.engine.answers.data import Answers
from tercet.engine.attributes.answers import Groups, implied_triplets, label_triplets
from tercet.engine.attributes.drawing import draw_sort, phase_start
from tercet.engine.attributes.fitting import fit_attributes
from tercet.engine.attributes.measures import match_curves, match_maps
from tercet.engine.attributes.sort_error import with_sort_error
from tercet.engine.fitting.cold import fit_answers
from tercet.engine.results.measures import correlation, scale_and_shift
from tercet.engine.simulation.annotators import PERCEPTUAL_NOISE, STANDARD, make_signal
from tercet.progress import Cancelled
from tercet.study import Kind


def signals(*names, n_items=100):
    return np.array([make_signal(name, n_items, seed) for seed, name in enumerate(names)])[
        ..., None
    ]


def sorted_by(truths, n_sorts, seed=0):
    return simulated_study(truths, n_sorts, np.random.default_rng(seed), noise=PERCEPTUAL_NOISE)


def test_the_letters_come_back_with_each_sets_attribute():
    rng = np.random.default_rng(1)
    truths = letter_maps(rng)
    sorts, followed = simulated_study(truths, 600, rng)
    fit = tercet.fit_groups(sorts, 214, n_attributes=2, dimensions=2, ordered=False)
    order, scores = match_maps(fit.maps, truths)
    assert fit.maps.shape == (2, 214, 2) and fit.weights.shape == (600, 2)
    assert fit.weights.sum(axis=1) == pytest.approx(1)
    assert scores.min() > 0.88
    assert (fit.weights.argmax(axis=1) == order[followed]).mean() > 0.99


def test_local_sampling_beats_random_and_groups_beat_single_triplets():
    rng = np.random.default_rng(2)
    truths = letter_maps(rng, 100)

    def score(sorts, method="groups"):
        fit = tercet.fit_groups(sorts, 100, 2, 2, ordered=False, method=method)
        return match_maps(fit.maps, truths)[1].mean()

    random, local = (simulated_study(truths, 70, rng, local=way)[0] for way in (False, True))
    assert score(local) > score(random) > 0.88
    for baseline in ("mvte", "tmvte"):
        assert 0.45 < score(random, baseline) < score(random)


@pytest.mark.parametrize("names", [("smooth", "plateaus"), ("noise", "smooth", "smooth")])
def test_curves_come_back_unfolded_and_their_number_is_suggested(names):
    truths = signals(*names, n_items=60)
    fit = tercet.fit_groups(sorted_by(truths, 75)[0], 60, n_attributes=None)
    assert len(fit.maps) == len(names) and fit.suggestion.clear
    assert match_curves(fit.maps, truths)[1].min() > 0.96


def test_one_attribute_and_mere_guessing_suggest_no_more():
    rng = np.random.default_rng(0)
    one = tercet.fit_groups(sorted_by(signals("smooth"), 60)[0], 100, None).suggestion
    guesses = [rng.permutation(100)[:20].reshape(5, 4) for _ in range(60)]
    none = tercet.fit_groups(guesses, 100, None).suggestion
    assert (one.n_attributes, one.clear) == (1, True)
    assert (none.n_attributes, none.clear) == (1, False)


def test_a_rare_attribute_is_found_and_careless_sorts_are_set_aside():
    rng, truths = np.random.default_rng(0), signals("smooth", "smooth")
    careless = [rng.permutation(100)[:20].reshape(5, 4) for _ in range(25)]
    sorts = [*careless, *sorted_by(truths[:1], 110)[0], *sorted_by(truths[1:], 15, seed=1)[0]]
    fit = tercet.fit_groups(sorts, 100)
    order, scores = match_curves(fit.maps, truths)
    assert order.tolist() == [0, 1] and scores.min() > 0.95
    assert fit.strays[:25].mean() > 0.8 and fit.strays[25:].mean() < 0.05


def test_time_order_fills_gaps_but_never_crosses_a_videos_end():
    truths = signals("smooth", "smooth", n_items=600)
    sorts = sorted_by(truths, 90)[0]
    unseen = np.setdiff1d(np.arange(600), [item for s in sorts for pile in s for item in pile])
    timed = tercet.fit_groups(sorts, 610, segments=(600, 10))
    loose = tercet.fit_groups(sorts, 600, ordered=False)
    assert match_curves(timed.maps[:, :600], truths)[1].min() > 0.95
    assert np.isfinite(timed.maps[:, :600]).all() and np.isnan(timed.maps[:, 600:]).all()
    assert len(unseen) and np.flatnonzero(np.isnan(loose.maps[0])).tolist() == unseen.tolist()


def test_triplets_enter_as_groups_of_one():
    rng, truths = np.random.default_rng(0), signals("smooth", "smooth", n_items=60)
    rows = np.vstack([STANDARD.answer_random(truth[:, 0], 700, rng) for truth in truths])
    fit = tercet.fit_groups([], 60, triplets=rows)
    order, scores = match_curves(fit.maps, truths)
    assert scores.min() > 0.9
    assert fit.weights[:700, order[0]].mean() > 0.55 < fit.weights[700:, order[1]].mean()


def test_the_same_seed_gives_the_same_fit_and_a_refit_keeps_order_and_direction():
    sorts = sorted_by(signals("smooth", "smooth"), 70)[0]
    first, again = (tercet.fit_groups(sorts[:50], 100, seed=3) for _ in range(2))
    assert np.array_equal(first.maps, again.maps)
    first.maps[:] = -first.maps[::-1]
    later = fit_attributes(Groups.checked(sorts, 100), 2, previous=first)
    for old, new in zip(first.maps, later.maps, strict=True):
        assert np.corrcoef(old[:, 0], new[:, 0])[0, 1] > 0.95


def test_a_fit_can_be_cancelled():
    def stop(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit_attributes(Groups.checked(sorted_by(signals("smooth"), 20)[0], 100), 2, progress=stop)


@st.composite
def any_sorts(draw):
    n_items = draw(st.sampled_from([1, 2, 3, 5, 12, 70]))
    one = st.dictionaries(st.integers(0, n_items - 1), st.integers(0, 3), max_size=9)
    sorts = [
        [[item for item in bin_of if bin_of[item] == number] for number in range(4)]
        for bin_of in draw(st.lists(one, max_size=6))
    ]
    return sorts * draw(st.sampled_from([1, 3])), n_items


@settings(max_examples=60, deadline=None, derandomize=True)
@given(any_sorts(), st.integers(1, 3), st.integers(1, 2), st.booleans())
@pytest.mark.filterwarnings("error")
def test_few_and_odd_sorts_still_give_a_result(case, count, dimensions, ordered):
    sorts, n_items = case
    fit = tercet.fit_groups(sorts, n_items, count, dimensions, ordered)
    assert fit.maps.shape == (count, n_items, dimensions) and not np.isinf(fit.maps).any()
    assert fit.weights.shape == (len(sorts), count)
    assert fit.weights.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(fit.maps[fit.placed]).all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(any_sorts())
def test_implied_triplets_hold_in_their_sort_and_stay_as_sorts_are_added(case):
    sorts, n_items = case
    rows, source = implied_triplets(Groups.checked(sorts, n_items), 3)
    for (reference, nearer, farther), sort in zip(rows, source, strict=True):
        (pile,) = (pile for pile in sorts[sort] if reference in pile)
        assert nearer in pile and nearer != reference and farther not in pile
        assert any(farther in other for other in sorts[sort])
    earlier, _ = implied_triplets(Groups.checked(sorts[:-1], n_items), 3)
    assert np.array_equal(earlier, rows[: len(earlier)])


@pytest.mark.parametrize(
    ("sorts", "options", "message"),
    [
        ([[[0, 1], [9]]], {}, "Sort 0 names item 9, but there are 5"),
        ([[[0, 1]], [[2, -1]]], {}, "Sort 1 names item -1"),
        ([[[0, 1], [1]]], {}, "item 1 twice"),
        ([[0, 1, 2]], {}, "list of bins"),
        ([[[0.5, 1]]], {}, "list of bins"),
        (None, {}, "list of bins"),
        ([], {"n_attributes": 0}, "attributes must be from 1 to 8"),
        ([], {"dimensions": 1.5}, "dimensions must be"),
        ([], {"method": "pca"}, "Unknown method"),
        ([], {"seed": -1}, "seed"),
        ([], {"segments": (2, 2)}, "add up"),
    ],
)
def test_bad_input_names_its_cause(sorts, options, message):
    with pytest.raises(tercet.InputError, match=message):
        tercet.fit_groups(sorts, 5, **options)


def test_ndcg_and_generalisation_error_by_hand():
    truth, swapped = [0, 1, 3], [0, 3, 1]
    # Every item's nearest neighbour is now its farthest.
    worth = np.exp(-np.array([[1 / 3, 1], [1 / 2, 1], [2 / 3, 1]]))
    discount = np.array([1, 1 / np.log2(3)])
    expected = (worth[:, ::-1] @ discount / (worth @ discount)).mean()
    assert tercet.ndcg(swapped, truth) == pytest.approx(expected)
    assert tercet.ndcg([5, 3, -1], truth) == 1

    maps, rows = np.array([truth, swapped])[..., None], [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 0, 2]]
    assert tercet.generalisation_error(maps[1:], rows) == 0.75
    assert tercet.generalisation_error(maps, rows) == 0


def test_a_local_sort_comes_from_one_neighbourhood_and_phases_grow():
    rng, line = np.random.default_rng(0), np.arange(300.0)[None, :, None]
    draws = [draw_sort(np.arange(300), 20, rng, line) for _ in range(100)]
    assert all(len(set(items)) == 20 for items, _ in draws)
    assert all(np.ptp(items) <= 120 for items, local in draws if local)
    assert 70 < sum(local for _, local in draws) < 95
    assert [phase_start(done, 200, 20) for done in (0, 49, 50, 64, 65)] == [0, 0, 50, 50, 65]


def label_from(sorts, n_items, triplets=()):
    groups = Groups.checked(sorts, n_items)
    implied, _, weights = label_triplets(groups)
    rows, weights = [*implied, *triplets], [*weights, *np.ones(len(triplets))]
    fit = fit_answers(Answers.checked(rows, n_items, weights=weights, kinds=Kind.SORT))
    return with_sort_error(fit, groups, len(triplets))


def test_a_label_from_local_sorts_does_not_fold():
    truth, rng = make_signal("peaks", 150, 6), np.random.default_rng(6)
    sorts, _ = simulated_study(truth[None, :, None], 135, rng, noise=PERCEPTUAL_NOISE, local=True)
    fit, _ = label_from(sorts, 150)
    assert abs(correlation(fit.values, truth)) > 0.95


def test_the_band_from_sorts_covers_about_nine_frames_in_ten():
    # One run's errors go together, so coverage shows only over several.
    covered = []
    for truth in signals(*["smooth", "cuts", "plateaus", "peaks"] * 2):
        fit, _ = label_from(sorted_by(truth[None], 30)[0], 100)
        scale, shift = scale_and_shift(truth[:, 0], fit.values)
        aligned = scale * truth[:, 0] + shift
        covered.append((fit.lower <= aligned) & (aligned <= fit.upper))
    assert 0.82 < np.mean(covered) < 0.98


def test_groups_that_never_share_a_bin_are_not_good_enough_until_triplets_join_them():
    rng = np.random.default_rng(0)
    truth = np.r_[np.linspace(0, 0.3, 30), np.linspace(0.7, 1, 30)]
    sorts, _ = simulated_study(truth[None, :, None], 40, rng, noise=0.02)
    alone, has_gap = label_from(sorts, 60)
    assert has_gap and not alone.good_enough(0.99)
    mixed, has_gap = label_from(sorts, 60, STANDARD.answer_random(truth, 200, rng))
    assert not has_gap and abs(correlation(mixed.values, truth)) > 0.98


def test_two_bins_divided_at_different_places_are_still_one_attribute():
    truths, rng = signals("smooth", "smooth"), np.random.default_rng(0)
    sorts, _ = simulated_study(truths, 160, rng, 10, 2, PERCEPTUAL_NOISE)
    assert len(tercet.fit_groups(sorts, 100, n_attributes=None).maps) == 2
