"""format_1.h5 was saved in format version 1, with simulated answers. Never rewrite it."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import tercet
from tercet.engine.measures import correlation
from tercet.io.store import StudyStore
from tercet.study import Choice
from tercet.workflow.questions.asking import Session

FIXTURE = Path(__file__).with_name("format_1.h5")


@pytest.fixture
def old_study(tmp_path):
    return Path(shutil.copy(FIXTURE, tmp_path))


def test_a_version_1_study_opens_and_gives_its_label(old_study):
    study = tercet.open(old_study)
    assert (study.videos, study.constructs) == (["first", "zweites ü"], ["glow", "sorted"])
    assert (study.n_items, len(study.answers)) == (20, 242)
    assert [person["excluded"] for person in study.info()["annotators"]] == [False, False, True]
    label = study.label("glow")
    assert label.direction_known
    assert correlation(label.values, study.curves("glow")["truth"]) > 0.95


def test_answering_in_it_keeps_everything_that_it_held(old_study):
    with StudyStore(old_study) as store:
        Session(store, 0, "simulated 1").answer(Choice.LEFT)
    with h5py.File(FIXTURE) as before, h5py.File(old_study) as after:
        assert len(after["answers"]) == len(before["answers"]) + 1
        for name, table in before.items():
            old, new = table[()], after[name][: len(table)]
            for column in table.dtype.names or [...]:
                np.testing.assert_array_equal(new[column], old[column], err_msg=name)
