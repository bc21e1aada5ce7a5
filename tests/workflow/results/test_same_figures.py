"""The same answers give the same figures and direction, wherever they are shown."""

from dataclasses import replace

import numba
import numpy as np
import pytest

import tercet
from tercet.engine.fitting import cold
from tercet.engine.label import multichain
from tercet.io.study.file import read_study
from tercet.study.union import union
from tercet.workflow.results.direction import direction_source, evident_source, with_direction
from tercet.workflow.results.labels import fit_label, with_label
from tercet.workflow.results.summary import known_direction
from tercet.workflow.setup.settings import with_settings


@pytest.fixture
def ranked(bare, table, command, rng):
    """Twelve items, and simulated rankings by three people, who often rank the same pair."""
    sets = rng.random((90, 12)).argsort()[:, :4]
    order = np.argsort(-(sets + rng.normal(0, 1.5, sets.shape)))
    rows = np.take_along_axis(sets, order, axis=1).tolist()
    rows = [[*row, "cab"[at % 3]] for at, row in enumerate(rows)]
    path = bare(12)
    assert command("import", path, table("rank_1,rank_2,rank_3,rank_4,annotator", rows))[0] == 0
    return path


def figures(label):
    return label.values.tolist(), label.fit.precision_estimate, label.fit.reliability_estimate


def test_the_fit_depends_on_no_saved_label_merge_or_number_of_threads(ranked, monkeypatch):
    study = read_study(ranked)
    label = fit_label(study, 0)
    merged = union(study, study)  # which reorders the answers and the people
    assert (merged.answers["id"] != study.answers["id"]).any()
    assert merged.annotators != study.annotators
    assert figures(fit_label(with_label(merged, label.flipped()), 0)) == figures(label)
    monkeypatch.setattr(multichain, "_WORTH_THREADS", 0)
    numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
    assert figures(fit_label(study, 0)) == figures(label)


def test_info_knows_the_direction_as_the_export_does(ranked, command, bare, table):
    assert tercet.open(ranked).label().direction_known
    assert "direction known from answers" in command("info", ranked)[1]
    few = bare(6, name="few.h5")
    command("import", few, table("more,less", [[1, 0], [3, 2], [5, 4]]))
    assert not tercet.open(few).label().direction_known
    assert "direction unknown" in command("info", few)[1]


def test_the_direction_takes_a_fit_only_where_it_is_in_doubt(ranked, answered, monkeypatch):
    study, triplets = read_study(ranked), read_study(answered)
    saved = with_label(study, label := fit_label(study, 0))
    assert direction_source(study, label) == "answers"
    assert evident_source(study, 0) is None
    assert evident_source(replace(saved, answers=saved.answers[:3]), 0) is None
    assert evident_source(with_settings(saved, method="ste"), 0) is None
    monkeypatch.delattr(cold, "fit_answers")
    assert known_direction(saved, 0) == "answers"
    assert known_direction(triplets, 0) == "unknown"
    assert known_direction(with_direction(triplets, 0, np.arange(60.0)), 0) == "set"
