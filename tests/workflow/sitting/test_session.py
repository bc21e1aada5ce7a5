import numpy as np
import pytest

from tercet.engine.answers.uniform import question_keys
from tercet.engine.results.measures import correlation
from tercet.io.study.file import read_study
from tercet.study import Choice, Construct, Kind, Reason, Settings
from tercet.study.tables import shown_rows
from tercet.workflow.evaluation.demo import demo_signal, simulate_session
from tercet.workflow.kinds.sentinels import with_sentinel_row
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.places import with_focus
from tercet.workflow.setup.create import new_study
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.preparing import prepare


def test_only_shared_and_repeated_questions_come_twice(demo_store, answer_as):
    demo_store.update(lambda study: with_settings(study, repeat_share=0.2, shared=5))
    demo_store.update(lambda study: study.with_annotators(["one", "two", "three"])[0])
    for name in ("one", "two", "three"):
        answer_as(demo_store, name, 120)
    answers = demo_store.study.answers
    keys, reasons = question_keys(shown_rows(answers)), answers["reason"]
    assert len(set(keys[reasons == Reason.RANDOM])) == np.sum(reasons == Reason.RANDOM)
    assert np.unique(keys[reasons == Reason.SHARED], return_counts=True)[1].tolist() == [3] * 5
    repeats = np.flatnonzero(reasons == Reason.REPEAT)
    assert len(repeats) > 10
    for row in repeats:
        assert keys[row] in keys[:row][answers["annotator"][:row] == answers["annotator"][row]]
    assert 0.4 < np.mean(answers["left"] < answers["right"]) < 0.6


def test_three_frames_give_three_questions_and_then_none(make_video, tmp_path, rng):
    video = make_video("three.mp4", [0, 0.3, 1])
    with new_study(tmp_path / "s.h5", [video], [Construct("c")], Settings()) as store:
        prepare(store)
        session = Session(store, 0, "one", rng=rng)
        simulate_session(session, np.array([0, 0.3, 1]), 10, refit_every=1)
    assert (session.n_mine, session.question) == (3, None)
    assert np.isfinite(fit_label(store.study, 0).values).all()


def test_undo_is_recorded_and_asks_again(demo_store, rng):
    session = Session(demo_store, 0, "one", rng=rng)
    first = session.question
    session.answer(Choice.LEFT)
    second = session.question
    session.undo()
    assert (session.question, session.n_mine, session.can_undo) == (first, 0, False)
    session.answer(Choice.RIGHT)
    assert session.question == second
    study = read_study(demo_store.path)
    assert study.answers["choice"].tolist() == [Choice.LEFT, Choice.RIGHT]
    assert study.evidence(0)["choice"].tolist() == [Choice.RIGHT]


def test_names_that_differ_in_case_are_one_person(demo_store, answer_as):
    answer_as(demo_store, "Annotator  1", 2)
    assert answer_as(demo_store, " annotator 1", 3).n_mine == 5
    assert len(demo_store.study.annotators) == 1


def test_only_cant_tell_gives_an_empty_label(demo_store, rng):
    session, live = Session(demo_store, 0, "one", rng=rng), LiveLabel(0, rng)
    for _ in range(20):
        session.accept(live.update(session.request()))
        session.answer(Choice.CANT_TELL)
    assert np.isnan(session.label.scaled().values).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_pairs_in_between_set_the_direction(demo_store, sign, rng):
    truth = 0.5 + sign * (demo_signal() - 0.5)
    simulate_session(Session(demo_store, 0, "one", rng=rng), truth, 300, refit_every=6)
    label = fit_label(demo_store.study, 0)
    assert label.direction_known
    assert correlation(label.values, truth) > 0.9
    answers = demo_store.study.answers
    assert 45 <= np.sum(answers["kind"] == Kind.PAIR) <= 50
    assert 4 <= np.sum(answers["reason"] == Reason.DIRECTION) <= 16


def test_the_leads_direction_beats_the_answers_and_holds_for_other_methods(demo_store, answer_as):
    from tercet import Method

    answer_as(demo_store, "one", 500)
    assert not fit_label(demo_store.study, 0).direction_known
    for sign in (1, -1, 1):
        study = demo_store.update(lambda old, s=sign: with_direction(old, 0, s * demo_signal()))
        for method in ("auto", "ste"):
            label = fit_label(study, 0, Method(method))
            assert label.direction_known
            assert sign * correlation(label.values, demo_signal()) > 0.8


def test_the_leads_sentinel_is_asked_once_with_the_right_side(demo_store, answer_as):
    demo_store.update(
        lambda study: with_settings(with_sentinel_row(study, 0, (1, 2, 31)), sentinel_share=0.5)
    )
    for person in range(8):
        answer_as(demo_store, f"annotator {person}", 25)
    asked = demo_store.study.answers[demo_store.study.answers["reason"] == Reason.SENTINEL]
    assert asked["annotator"].tolist() == list(range(8))
    assert (np.where(asked["expected"] == Choice.LEFT, asked["left"], asked["right"]) == 2).all()


def test_sentinels_that_practice_gave_away_come_last(demo_store, rng):
    for row in range(6):
        demo_store.update(lambda s, at=row: with_sentinel_row(s, 0, (at, 10, 31)))
    demo_store.update(lambda study: with_settings(study, sentinel_share=0.5))
    session, asked = Session(demo_store, 0, "one", practice=3, rng=rng), []
    for _ in range(60):
        if session.question.reason in (Reason.PRACTICE, Reason.SENTINEL):
            asked.append(session.question.items[0])
        session.answer(Choice.LEFT)
    assert sorted(asked[:6]) == list(range(6)) and sorted(asked[6:]) == sorted(asked[:3])


@pytest.mark.parametrize(("planned", "expected"), [(1, False), (4, True)])
def test_the_first_of_several_people_gets_shared_questions(
    planned, expected, demo_store, answer_as
):
    demo_store.update(lambda study: with_settings(study, annotators=planned))
    answer_as(demo_store, "one", 30)
    assert (Reason.SHARED in demo_store.study.answers["reason"]) == expected


def test_asking_more_about_a_stretch_ends_by_itself(demo_store, answer_as, rng):
    answer_as(demo_store, "one", 100)
    demo_store.update(lambda study: with_focus(study, 0, range(20, 26), 40))
    simulate_session(Session(demo_store, 0, "one", rng=rng), demo_signal(), 100, refit_every=2)
    inside = np.isin(demo_store.study.answers["reference"], range(20, 26))
    assert inside[100:140].mean() > 0.6 > inside[145:].mean()


def test_answering_can_start_before_the_video_is_through(make_video, tmp_path, monkeypatch, rng):
    monkeypatch.setattr("tercet.io.media.frames.ANNOUNCE_EVERY_S", 0)
    monkeypatch.setattr("tercet.workflow.sources.video._SAVE_EVERY_S", 0)
    video, live, sizes = make_video("v.mp4", np.linspace(0, 1, 40)), LiveLabel(0, rng), []

    def answer_meanwhile(done):
        if 3 <= store.study.n_items not in sizes:
            session = Session(store, 0, "one", rng=rng)
            assert all(
                frame_file(store.path, store.study, i).is_file() for i in session.question.items
            )
            session.answer(Choice.LEFT)
            sizes.append(len(live.update(session.request()).label.values))

    with new_study(tmp_path / "s.h5", [video], [Construct("c")], Settings()) as store:
        prepare(store, answer_meanwhile)
    study = read_study(store.path)
    assert sizes[0] < sizes[-1] <= study.n_items == 40
    assert len(study.answers) == len(sizes)
