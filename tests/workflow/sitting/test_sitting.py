"""Whole sittings, with no window."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tercet.errors import InputError
from tercet.study import Choice, Construct, Kind, Reason
from tercet.workflow.setup.create import with_construct, with_task, with_wording
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.session import Session
from tercet.workflow.sitting.sitting import Sitting
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text


@pytest.fixture
def sit(demo_store, rng):
    def start(name="one", **settings):
        demo_store.update(lambda study: with_settings(study, **settings))
        return Sitting(demo_store, name, rng=rng, clock=lambda: start.clock.now)

    start.clock = SimpleNamespace(now=0.0)
    return start


def course(sitting, seconds_each=0, clock=None):
    """Always takes the usual way on. Returns the titles met, and a letter for each question."""
    met = []
    while not sitting.over:
        if sitting.interlude:
            met.append(sitting.interlude.title)
            sitting.take(sitting.interlude.steps[0])
            continue
        question, study = sitting.session.question, sitting.session.store.study
        met.append("p" if question.reason == Reason.PRACTICE else "q")
        is_sort = question.kind == Kind.SORT
        sitting.session.answer(
            tuple(item % 2 for item in question.items) if is_sort else Choice.LEFT
        )
        assert len(sitting.session.store.study.answers) == len(study.answers) + 1
        if clock:
            clock.now += seconds_each
        sitting.moved_on()
    return " ".join(met)


def test_instructions_practice_a_break_the_quota_and_the_next_construct(demo_store, sit):
    demo_store.update(lambda study: with_construct(study, Construct("size")))
    sitting = sit(practice=2, block=3, quota=5, instructions="Look {closely}.", key_left="f")
    assert sitting.interlude.body.startswith("Look {closely}.")
    assert "Press F for A, → for B" in sitting.interlude.body
    assert sitting.interlude.body.endswith("First you get some practice.")
    assert course(sitting) == (
        "Welcome, one p p That was the practice q q q Time for a break q q Thank you "
        "Now about size p p That was the practice "
        "q Time for a break q q q Time for a break q Thank you"
    )
    assert np.bincount(demo_store.study.real_answers["construct"]).tolist() == [5, 5]
    again = sit("ONE").interlude
    assert again.steps == (Text.FINISH,)
    assert again.body.startswith("You have answered all your questions on this. Answers")


def test_the_time_limit_ends_a_sitting_and_the_next_one_goes_on(sit):
    first = course(sit(practice=1, time_limit_min=1), 20, sit.clock)
    assert first == "Welcome, one p That was the practice q q Thank you"
    assert course(sit(), 30, sit.clock) == "Welcome back, one q q Thank you"


def test_a_pause_can_end_the_sitting(sit):
    sitting = sit(practice=0, block=4)
    sitting.take(Text.BEGIN)
    sitting.session.answer(Choice.RIGHT)
    assert sitting.progress == (0.25, "Answers: 1")
    sitting.pause()
    sitting.take(Text.STOP)
    assert sitting.interlude.body.endswith("all saved: 1.")


def test_a_sort_is_practised_once_and_counts_for_several_answers(demo_store, sit):
    demo_store.update(lambda study: with_task(study, 0, "sorts"))
    sitting = sit(block=14, quota=3)
    assert sitting.interlude.shows_sorting and "only A and B" in sitting.interlude.body
    assert (
        course(sitting) == "Welcome, one p That was the practice q q Time for a break q Thank you"
    )


def test_a_pack_is_only_for_its_annotator(demo_store, sit):
    demo_store.update(lambda study: replace(study, packed_for="two"))
    with pytest.raises(InputError, match="This pack is for two"):
        sit("one")


def test_a_constructs_name_is_never_read_as_a_template(demo_store, rng):
    study = demo_store.update(lambda old: with_wording(old, 0, name="{low} {0}"))
    question = Session(demo_store, 0, "one", rng=rng).question
    assert Wording(study, 0).heading(question)[0].startswith("In {low} {0}, is the reference")


def test_a_sitting_loads_no_qt():
    code = "import sys, tercet.workflow.sitting.sitting; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_count_and_the_time_limit_run_on_through_the_constructs(demo_store, sit):
    demo_store.update(lambda study: with_construct(study, Construct("size")))
    sitting = sit(practice=0, quota=3, time_limit_min=1)
    assert (
        course(sitting, 15, sit.clock) == "Welcome, one q q q Thank you Now about size q Thank you"
    )
    sitting.take(Text.STOP)
    assert sitting.interlude.body.endswith("is up. Answers in this sitting, all saved: 4.")
