"""Uniform questions, measures, planning and simulation: the parts that need no compiler."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from tercet.engine.answers.uniform import draw_uniform, question_count, question_keys
from tercet.engine.results import measures
from tercet.engine.results.planning import expected_answers
from tercet.engine.simulation.annotators import (
    DISTANCE_DEPENDENT,
    GUESSER,
    SIGNALS,
    constant_error,
    make_signal,
)
from tercet.errors import InputError


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 12), st.integers(0, 800), st.integers(1, 16))
def test_uniform_questions_are_distinct_allowed_and_run_out_last(n_items, count, share):
    def allowed(rows):
        return rows.sum(axis=1) % share == 0

    items = range(n_items)
    every = [(i, j, k) for i in items for j in items for k in items[:j] if i not in (j, k)]
    assert len(every) == question_count(n_items)
    possible = set(question_keys([row for row in every if sum(row) % share == 0]))
    keys = question_keys(draw_uniform(n_items, count, np.random.default_rng(0), allowed))
    assert len(keys) == len(set(keys)) == min(count, len(possible))
    assert set(keys) <= possible


def test_uniform_questions_are_uniform_sides_included():
    rng = np.random.default_rng(0)
    rows = np.vstack([draw_uniform(6, 3, rng) for _ in range(1500)])
    counts = np.unique(rows, axis=0, return_counts=True)[1]
    assert len(counts) == 2 * question_count(6)
    assert chisquare(counts).pvalue > 0.01


def test_a_million_items_are_not_listed():
    rows = draw_uniform(10**6, 100, np.random.default_rng(0))
    assert np.array_equal(question_keys(rows), question_keys(rows[:, [0, 2, 1]]))
    assert len(set(question_keys(rows))) == 100


def test_violations_count_ties_as_half_and_skip_empty_items():
    rows = np.array([[0, 1, 2], [0, 2, 1], [0, 2, 1], [1, 0, 2], [0, 1, 3]])
    assert measures.violations([0, 1, 2, np.nan], rows) == 2.5 / 4
    assert measures.violations([[0, 0], [3, 4], [0, 6]], rows[:1]) == 0


def test_scores_ignore_scale_shift_and_empty_items():
    truth, label = np.array([0, 1, 0, 1, 9]), np.array([5, 3, 4, 2, np.nan])
    assert measures.correlation(label, truth) == pytest.approx(-(0.8**0.5))
    assert measures.aligned_mse(label, truth) == pytest.approx(0.25 * (1 - 0.8))
    assert np.isnan(measures.correlation([0.1] * 3, [1, 2, 3]))


def test_the_plan_grows_with_length_target_and_disorder():
    assert expected_answers(2) == 0
    assert expected_answers(4) == question_count(4)
    assert expected_answers(100) < expected_answers(200) < expected_answers(200, 0.98)
    assert expected_answers(200) < expected_answers(200, ordered=False)
    with pytest.raises(InputError, match="between 0 and 1"):
        expected_answers(200, 1.0)


@pytest.mark.parametrize("name", SIGNALS)
def test_signals_span_zero_to_one(name):
    signal = make_signal(name, 100)
    assert (len(signal), signal.min(), signal.max()) == (100, 0, 1)
    assert not np.array_equal(signal, make_signal(name, 100, seed=1))
    assert all(np.isfinite(make_signal(name, count)).sum() == count for count in (1, 2, 3))


@pytest.mark.parametrize(
    ("annotator", "wrong"), [(constant_error(0.3), 0.3), (DISTANCE_DEPENDENT, 0.2), (GUESSER, 0.5)]
)
def test_simulated_annotators_err_as_stated(annotator, wrong):
    truth = make_signal("smooth", 300)
    rows = annotator.answer_random(truth, 20_000, np.random.default_rng(0))
    assert measures.violations(truth, rows) == pytest.approx(wrong, abs=0.02)


def test_none_of_these_loads_the_compiler():
    names = ["answers.data", "answers.uniform", "answers.terms", "simulation.annotators"]
    names += [f"results.{name}" for name in ("method", "fit", "planning", "measures")]
    imports = "".join(f"import tercet.engine.{name};" for name in names)
    code = f"{imports} import sys; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
