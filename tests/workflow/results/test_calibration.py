"""Figures that must not flatter, in the cases where they are most tempted to."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import tercet
from benchmarks.calibration import (
    Crowd,
    after_a_round,
    answering,
    fitted,
    one_run,
    random_answers,
    signal_of,
)
from benchmarks.panels import InMemory
from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import Noise
from tercet.engine.answers.terms import PAIR, TRIPLET
from tercet.engine.label.lifting import Lifts, bayes_factors
from tercet.engine.label.problem import Problem
from tercet.engine.label.sites import ar1_table
from tercet.engine.label.splitting import _smoothed_norms
from tercet.engine.results.fit import Fit
from tercet.engine.results.measures import correlation
from tercet.engine.results.method import Method
from tercet.engine.tuning import TUNING
from tercet.study import Kind
from tercet.workflow.lab.agreement import between_in_words, between_people
from tercet.workflow.results.effort import remedy_in_words
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import fit_label, oriented
from tercet.workflow.results.scale import on_scale, with_example


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def peaked(rng):
    truth = signal_of("blurred", 60, rng)
    truth[[20, 41]] = 6
    return (truth - truth.mean()) / truth.std()


@pytest.fixture
def problem(rng):
    view, data = rng.standard_normal(9), Answers.checked([], 9)
    for kind in ("rankings", "triplets"):
        rows = random_answers(view, 2, kind, rng)
        data = data.followed_by(Answers.of_kind(kind, rows, 9, [0, 1]))
    return Problem(data)


def test_bayes_factors_are_mean_likelihood_ratios(problem, rng):
    draws, data = rng.standard_normal((9, 5), np.float32), problem.data

    def likelihood(values):
        seen, is_triplet = values[data.rows.T], (data.kinds == Kind.TRIPLET)[:, None]
        margins = np.where(is_triplet, TRIPLET.margins(seen, 1, 0.2), PAIR.margins(seen, 1, 0.2))
        return np.exp(data.weights @ np.log(0.1 + 0.8 * expit(margins)))

    lifts = Lifts(np.array([0, 1, 4]), np.array([3, 0, 3, 8]), np.array([1, 0.5, -1, 2]))
    shifts = np.zeros((2, 9, 1))
    shifts[[0, 1, 1, 1], lifts.items, 0] = lifts.amounts
    expected = [np.mean(likelihood(draws + shift) / likelihood(draws)) for shift in shifts]
    noise = Noise(1.0, 0.2, np.full(len(data), 0.1, np.float32))
    assert bayes_factors(draws, lifts, problem.by_item, noise) == pytest.approx(expected, rel=0.01)


def test_smoothed_norms_are_those_of_dense_algebra(problem, rng):
    sites = problem.sites
    values, items = rng.standard_normal(len(sites.items), np.float32), sites.items.astype(int)
    covariance = np.exp(-abs(items[:, None] - items) / 3)
    people = map(slice, sites.starts[:-1], sites.starts[1:], strict=True)
    expected = [np.sqrt(values[own] @ covariance[own, own] @ values[own]) for own in people]
    assert _smoothed_norms(sites, values, ar1_table(3.0)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("kind", "minority"), [("pairs", 0.5), ("triplets", 0.25)])
def test_camps_with_short_sittings_are_named_and_both_count(kind, minority, rng):
    views, _ = Crowd(20, 25, minority=minority).drawn(rng)
    fit, count = fitted(views, 25, kind, rng), round(20 * minority)
    assert sorted(map(sorted, fit.panel.camps)) == [[*range(count)], [*range(count, 20)]]
    assert 0.5 < fit.reliability < 0.78
    assert abs(correlation(fit.values, views[0])) > minority * 0.8
    assert min(abs(correlation(*pair)) for pair in zip(fit.views, views, strict=True)) > 0.8
    assert fit.annotators_needed() is None


def test_people_who_share_little_get_no_flattering_reliability():
    crowd = Crowd(20, 100, 0.3, 0.4, "cuts")
    assert one_run(crowd, 1120).excess < 0.03


def test_a_learner_finds_camps_and_places_whoever_comes_later(rng):
    views, _ = Crowd(12, 40, minority=0.5).drawn(rng)
    learner = tercet.Learner(60, kind="pairs")
    for person in (*range(1, 12), 0):
        for row in random_answers(views[person], 40, "pairs", rng):
            learner.tell(*row, annotator=person)
        if person == 11:
            assert learner.label().panel.camps
    assert sorted(map(sorted, learner.label().panel.camps)) == [
        [0, 1, 2, 3, 4, 11],
        [*range(5, 11)],
    ]
    assert len(learner.ask(0)) == len(learner.ask("new")) == len(learner.ask()) == 2


@pytest.mark.parametrize("kind", ["pairs", "rankings"])
def test_a_thin_crowd_s_icc_is_withheld_with_the_reason(kind, rng):
    views, _ = Crowd(30, 20, 0.8, items=1200).drawn(rng)
    fit, study = fitted(views, 20, kind, rng), InMemory(1200).study
    assert np.isnan([fit.agreement, *fit.panel.agreement_of_average]).all()
    between = between_people(study, oriented(study, 0, fit, None))
    assert "withheld: people seldom saw the same moment twice" in between_in_words(between, True)[0]


@pytest.mark.slow
def test_a_round_overlaps_enough_to_tell_the_icc(rng):
    views, _ = Crowd(4, 20, items=1200).drawn(rng)
    study = after_a_round(InMemory(1200, "pairs").study, views, 20, rng)
    assert TUNING.least_overlap < Problem(evidence_of(study, 0)).overlap < 0.35


def test_orders_leave_a_peak_s_height_open(peaked, rng):
    fit = tercet.fit(random_answers(peaked, 300, "pairs", rng), 60, kind="pairs")
    assert fit.precision < correlation(fit.values, peaked) + 0.02
    assert ((fit.upper[[20, 41]] - fit.values.mean()) / fit.values.std() > peaked[20]).all()


def test_a_study_of_rankings_asks_the_triplets_that_settle_a_peak(peaked, rng):
    store = InMemory(60, "rankings")
    fit = next(fit for fit in answering(store, peaked, 4, rng) if fit.good_enough())
    assert 0 < np.mean(store.study.answers["kind"] == Kind.TRIPLET) < 1 / 3
    assert correlation(fit.values, peaked) > 0.96


def test_a_round_asks_them_too(peaked, rng):
    study, views = InMemory(60, "pairs").study, np.array([peaked] * 3)
    study = after_a_round(study, views, 70, rng)
    assert Kind.TRIPLET not in study.answers["kind"]
    study = after_a_round(study, views, 30, rng)
    assert Kind.TRIPLET in study.answers["kind"]
    label = fit_label(study, 0)
    assert label.precision < correlation(label.values, peaked) + 0.02


@pytest.mark.parametrize("items", [[30], [5, 54], [5, 15, 30, 45, 54]])
@pytest.mark.slow
def test_the_band_on_a_scale_of_examples_allows_for_their_errors(items, rng):
    truth, study = np.linspace(-1.7, 1.7, 60), InMemory(60).study
    fit = Fit.without_band(truth, Method(), Answers.checked([], 60), None)
    for item in items:
        study = with_example(study, 0, item, truth[item] / truth.std())
    covered, empty = [], oriented(study, 0, fit, None)
    for values in truth + rng.normal(0, 0.1, (200, 60)):
        label = replace(empty, values=values, lower=values - 0.1645, upper=values + 0.1645)
        scaled, wanted = on_scale(study, label), truth / truth.std()
        covered.append((scaled.lower <= wanted) & (wanted <= scaled.upper))
    assert 0.87 < np.mean(covered) < 0.95


@pytest.mark.slow
def test_the_advice_names_people_and_answers_and_comes_true(rng):
    views, (truth, _) = Crowd(40, 0, 0.6, items=120).drawn(rng)
    fit, study = fitted(views[:4], 200, "pairs", rng), InMemory(120, "pairs").study
    advice = remedy_in_words(study, oriented(study, 0, fit, None))
    more, each = map(int, re.findall(r"(\d+) more annotators, with (\d+) answers from", advice)[0])
    followed = fitted(views[: 4 + more], each, "pairs", rng)
    assert min(followed.reliability, correlation(followed.values, truth)) > 0.95
    assert more < 15
