"""`tercet.Learner`, by ask and tell and by snapshots."""

import doctest
from itertools import pairwise

import numpy as np
import pytest

import tercet
from tercet.engine.answers.data import Answers
from tercet.engine.answers.uniform import question_count, question_keys
from tercet.engine.fitting import learner as learner_module
from tercet.engine.results.measures import correlation
from tercet.engine.results.method import Method
from tercet.engine.simulation.annotators import DISTANCE_DEPENDENT, GUESSER, STANDARD, make_signal
from tercet.errors import InputError, TercetError
from tercet.progress import Cancelled


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def answer(learner, truth, count, rng, annotator=STANDARD, name=None):
    for _ in range(count):
        learner.tell(*annotator.answer(truth, learner.ask(), rng)[0], annotator=name)
    return learner.label()


def loaded(truth, count, rng, start=None, **options):
    learner = tercet.Learner(len(truth), **options)
    data = Answers.checked(STANDARD.answer_random(truth, count, rng), len(truth))
    learner.load(data, start)
    return learner, data


def test_the_example_in_the_docstring_runs():
    result = doctest.testmod(learner_module)
    assert result.attempted
    assert not result.failed


def test_active_questions_beat_random_ones(rng):
    truth = make_signal("peaks", 120)
    active, uniform = (
        answer(tercet.Learner(120, sampling=sampling), truth, 500, rng, DISTANCE_DEPENDENT)
        for sampling in ("active", "uniform")
    )
    errors = [1 - abs(correlation(label.values, truth)) for label in (active, uniform)]
    assert errors[0] < min(0.025, errors[1] / 1.5)
    assert active.good_enough()
    assert uniform.data.random.all()
    assert 0.2 <= active.data.random.mean() <= 0.3


@pytest.mark.parametrize("sampling", ["active", "uniform"])
def test_questions_do_not_repeat_nor_show_a_frame_twice_running(sampling, rng):
    learner = tercet.Learner(40, sampling=sampling)
    rows = answer(learner, make_signal("peaks", 40), 200, rng).data.rows
    assert len(set(question_keys(rows))) == 200
    assert all(set(first).isdisjoint(second) for first, second in pairwise(rows))


def test_a_seed_gives_the_same_questions_and_label():
    truth = make_signal("cuts", 30)
    first, again = (
        answer(tercet.Learner(30, 5), truth, 40, np.random.default_rng(1)) for _ in range(2)
    )
    assert np.array_equal(first.data.rows, again.data.rows)
    assert np.array_equal(first.values, again.values)


@pytest.mark.parametrize("n_items", [0, 1, 2, 3, 5])
def test_a_tiny_study_asks_every_question_and_then_says_so(n_items, rng):
    learner, total = tercet.Learner(n_items), question_count(n_items)
    label = answer(learner, np.linspace(0, 1, n_items), total, rng)
    assert len(set(question_keys(label.data.rows))) == total
    with pytest.raises(TercetError, match="No question"):
        learner.ask()


def test_guessing_is_never_good_enough(rng):
    learner = tercet.Learner(40)
    for _ in range(8):
        assert not answer(learner, np.zeros(40), 40, rng, GUESSER).good_enough(0.5)


def test_lapses_follow_annotators_in_order_of_appearance(rng):
    learner, truth = tercet.Learner(40), make_signal("smooth", 40)
    answer(learner, truth, 120, rng, GUESSER, "annotator 1")
    label = answer(learner, truth, 200, rng, STANDARD, "annotator 2")
    assert label.lapse[0] > 0.3 > 0.12 > label.lapse[1]
    assert abs(correlation(label.values, truth)) > 0.98


@pytest.mark.parametrize("method", ["auto", "ste", Method("tste", dimensions=2)])
def test_the_label_never_flips(method, rng):
    learner, data = loaded(make_signal("smooth", 40), 1500, rng, method=method)
    labels = []
    for count in (400, 401, 400, 420, 1500, 500):  # an undo, an import and an exclusion
        learner.load(data.subset(slice(count)))
        labels.append(learner.label().values.reshape(40, -1)[:, 0])
    assert min(correlation(first, second) for first, second in pairwise(labels)) > 0.9


@pytest.mark.parametrize(("frames", "direction"), [(80, 1), (80, -1), (400, 1), (400, -1)])
def test_reopening_keeps_the_saved_direction(frames, direction, rng):
    truth = make_signal("cuts", frames)
    saved = np.where(np.arange(frames) < frames - 10, direction * truth, np.nan)
    learner, _ = loaded(truth, 5 * frames, rng, saved)
    assert direction * correlation(learner.label().values, truth) > 0.97


def test_a_folded_saved_label_is_repaired(rng):
    truth = make_signal("smooth", 400)
    learner, _ = loaded(truth, 2000, rng, np.abs(truth - 0.5))
    assert abs(correlation(answer(learner, truth, 50, rng).values, truth)) > 0.98


def test_items_can_arrive_while_people_answer(rng):
    truth, learner = make_signal("smooth", 90), tercet.Learner(0)
    rows = np.empty((0, 3), int)
    for segments in [(2,), (20,), (40,), (40, 0), (40, 25), *[(40, 50)] * 6, (30, 60)]:
        learner.load(Answers.checked(rows, sum(segments), segments=segments))
        label = learner.label()
        assert len(label.values) == sum(segments)
        rows = np.vstack([rows, STANDARD.answer(truth, learner.propose(40)[0], rng)])
    assert abs(correlation(label.values, truth)) > 0.97


def test_proposals_obey_a_strict_filter_and_a_range(rng):
    learner, data = loaded(make_signal("cuts", 60), 300, rng)

    def allowed(rows):
        return rows.sum(axis=1) % 16 == 0

    rows, random = learner.propose(200, allowed)
    assert len(set(question_keys(rows)) - set(question_keys(data.rows))) == 200
    assert allowed(rows).all()
    assert 0.2 <= random.mean() <= 0.3
    rows, random = learner.propose(20, within=range(55, 70))
    assert len(rows) == 20
    assert (rows[:, 0] >= 55).all()
    assert not random.any()
    assert not len(learner.propose(5, lambda rows: rows[:, 0] < 0)[0])


def test_a_cancelled_refit_can_be_tried_again(rng):
    truth = make_signal("cuts", 40)
    learner, data = loaded(truth, 500, rng)

    def cancel(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        learner.label(cancel)
    assert learner.label().data is data
    assert abs(correlation(learner.label().values, truth)) > 0.97


def test_a_bad_answer_is_refused_and_not_kept():
    learner = tercet.Learner(5)
    for row in [(0, 1, 5), (0, 0, 1), (0, 1, "2")]:
        with pytest.raises(InputError):
            learner.tell(*row)
    assert not len(learner.label().data)
    with pytest.raises(InputError, match="Unknown sampling"):
        tercet.Learner(5, sampling="clever")
