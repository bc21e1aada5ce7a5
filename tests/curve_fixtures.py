from dataclasses import replace

import numpy as np
import pytest

from tercet.engine.simulation.annotators import STANDARD, make_signal
from tercet.io.study.store import StudyStore
from tercet.study import Choice, blank_answers
from tercet.workflow.evaluation.demo import demo_signal


@pytest.fixture
def write_table(tmp_path):
    def write(name, **columns):
        rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
        (tmp_path / name).write_text("\n".join([",".join(columns), *rows]) + "\n")
        return tmp_path / name

    return write


@pytest.fixture
def truth_file(write_table):
    return write_table("truth.csv", time_s=range(60), truth=demo_signal())


@pytest.fixture
def slider_files(write_table):
    """Three simulated raters of the demo video, who are 0.5, 1 and 2 seconds late."""
    times, rng = np.arange(600) / 10, np.random.default_rng(0)
    return [
        write_table(
            f"rater_{number}.csv",
            time=times,
            value=np.interp(times - lag, range(60), demo_signal()) + rng.normal(0, 0.02, 600),
        )
        for number, lag in enumerate((0.5, 1.0, 2.0), 1)
    ]


@pytest.fixture
def answered_path(demo_path):
    """The demo study with 1,500 simulated answers."""
    answers = blank_answers(1500)
    rows = STANDARD.answer_random(demo_signal(), 1500, np.random.default_rng(0))
    answers["reference"], answers["left"], answers["right"] = rows.T
    answers["choice"], answers["annotator"] = Choice.LEFT, 0
    with StudyStore(demo_path) as store:
        store.update(lambda study: study.with_annotators(["simulated"])[0].with_answers(answers))
        store.update(lambda study: replace(study, curves=()))
    return demo_path


@pytest.fixture
def wave():
    """Three minutes at 10 Hz."""
    return np.interp(np.arange(1800) / 10, range(180), make_signal("plateaus", 180, seed=5))
