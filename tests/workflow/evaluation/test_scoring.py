from dataclasses import astuple

import numpy as np
import pytest

import tercet
from tercet.io.study.file import read_study, write_study
from tercet.workflow.evaluation.scoring import evaluate_file


def truth_at(times):
    return np.sin(times / 5) + np.sin(times / 2.3)


@pytest.fixture
def segments(bare, table, command, rng):
    """Segments of 3 to 5 s, with simulated pairs that go by the truth's mean in each."""
    path, starts = bare(20), 6.0 * np.arange(20) + 6
    ends = starts + rng.uniform(3, 5, 20).round(1)
    means = truth_at(np.linspace(starts, ends)).mean(axis=0)
    pairs = rng.random((500, 20)).argsort()[:, :2]
    order = np.argsort(-means[pairs] + rng.normal(0, 0.3, pairs.shape))
    command("import", path, table("more,less", np.take_along_axis(pairs, order, 1).tolist()))
    study = read_study(path).with_video_changed(0, segments="ranges")
    study.items["time_s"], study.items["start_s"], study.items["end_s"] = starts, starts, ends
    return write_study(path.with_name("segments.h5"), study).path, starts, means


def test_segments_and_their_exports_are_scored_alike(segments, write_table, tmp_path):
    (path, starts, means), times = segments, np.arange(1400) / 10
    files = [path, *(tercet.open(path).export(tmp_path / n).files[0] for n in ("l.csv", "l.h5"))]

    def scored(**truth):
        file = write_table("truth.csv", **truth)
        study, *exports = (evaluate_file(each, file).scores[0].agreement for each in files)
        for export in exports:
            assert astuple(export) == pytest.approx(astuple(study), nan_ok=True)
        return study

    in_step = scored(time_s=times, truth=truth_at(times))
    assert in_step.correlation > 0.97 and abs(in_step.lag_s) <= 0.3
    early = scored(time_s=times, truth=truth_at(times + 2))
    assert early.lag_s == pytest.approx(in_step.lag_s + 2)
    a_row_each = scored(time_s=starts, truth=means)
    assert a_row_each.correlation == pytest.approx(in_step.correlation, abs=0.002)
    assert np.isnan(a_row_each.lag_s)
