import numpy as np
import pytest

from tercet.engine.results.quality import pairwise_agreement, success_curve
from tercet.study import Choice
from tercet.workflow.lab.agreement import split_half
from tercet.workflow.lab.quality import assess_people
from tercet.workflow.results.labels import fit_label
from tercet.workflow.sitting.session import Session


def test_agreement_counts_pairs_of_different_people():
    rows = np.array([[0, 1, 2], [0, 1, 2], [0, 2, 1], [0, 1, 2], [3, 4, 5], [1, 0, 2]])
    assert pairwise_agreement(rows, np.array([0, 1, 2, 0, 0, 1])) == (1, 3)


def test_success_is_binned_by_equal_counts():
    margins = np.arange(40.0)[::-1]
    x, success = success_curve(margins, margins >= 10)
    assert (x.tolist(), success.tolist()) == ([9.5, 29.5], [0.5, 1.0])


def test_someone_who_always_presses_left_is_flagged(demo_store, answer_as, rng):
    answer_as(demo_store, "careful 1", 300)
    answer_as(demo_store, "careful 2", 301)
    lazy = Session(demo_store, 0, "lazy", rng=rng)
    for _ in range(80):
        lazy.answer(Choice.LEFT, 0.4)
    first, second, third = assess_people(demo_store.study, fit_label(demo_store.study, 0))
    assert first.concerns(0.7) == second.concerns(0.7) == []
    assert "favours one side" in third.concerns(0.7)
    assert (third.n_answers, third.seconds_each) == (80, pytest.approx(0.4))
    assert first.success[1][-1] > 0.85
    halves = split_half(demo_store.study, 0)
    assert halves.by_people
    assert 0.8 < halves.correlation < halves.reliability < 1
