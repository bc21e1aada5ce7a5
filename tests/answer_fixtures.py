import csv

import numpy as np
import pytest

from tercet.engine.simulation.annotators import STANDARD
from tercet.workflow.evaluation.demo import demo_signal


@pytest.fixture
def table(tmp_path):
    """Writes a CSV file from a header line and rows."""

    def write(header, rows, name="answers.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    return write


@pytest.fixture
def bare(tmp_path, command):
    """Makes a study of bare items."""

    def make(count, *options, name="bare.h5"):
        assert command("new", tmp_path / name, "--items", count, *options)[0] == 0
        return tmp_path / name

    return make


@pytest.fixture
def simulated():
    """Reference, nearer and farther of simulated answers about the demo's 60 frames."""

    def answer(count, seed=0):
        return STANDARD.answer_random(demo_signal(), count, np.random.default_rng(seed)).tolist()

    return answer


@pytest.fixture
def answered(demo_path, table, simulated, command):
    """The demo study, with simulated answers from two annotators."""
    rows = [[*row, f"annotator {index % 2 + 1}"] for index, row in enumerate(simulated(900))]
    assert command("import", demo_path, table("reference,nearer,farther,annotator", rows))[0] == 0
    return demo_path
