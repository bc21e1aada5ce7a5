import csv
import multiprocessing
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import tercet
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.progress import Cancelled
from tercet.workflow.evaluation.simulating import Series, run_plan
from tercet.workflow.evaluation.simulation_plan import (
    PAPER_GRID,
    Noise,
    Plan,
    Signal,
    named_signal,
    parse_budgets,
)

QUICK = {"methods": "ste", "questions": "random", "repeats": 2}


def test_the_papers_budgets():
    plan = Plan([Signal("smooth", 267)], **PAPER_GRID)
    budgets = plan.budgets(plan.signals[0], "random")
    assert (len(budgets), budgets[3], plan.n_trials) == (8, 47_052, 180)


@pytest.mark.parametrize("task", ["a", "b"])
def test_ste_matches_the_published_error(green_data, task):
    with (green_data / "published_ste_simulations.csv").open() as file:
        published = {
            (row["noise"], float(row["level"])): float(row["mse_mean"])
            for row in csv.DictReader(file)
            if (row["task"], row["fraction"]) == (task.upper(), "0.05")
        }
    noises = ["logistic:6", "constant:0.8"]
    found = tercet.simulate(green_data / f"truth_{task}.csv", noise=noises, fractions=0.05, **QUICK)
    for series in found.series:
        expected = published[series.noise.kind, series.noise.level]
        assert series.mse.mean() == pytest.approx(expected, rel=0.25)


def test_constant_noise_is_what_it_says_and_more_answers_help():
    found = tercet.simulate("noise", 40, noise="constant:0.8", answers=[20, 6000], **QUICK)
    (series,) = found.series
    assert series.expected_violations == pytest.approx(0.2)
    # A label can fit a few answers perfectly, but many no better than the truth does.
    assert series.violations[:, 0].max() < 0.1 and series.violations[:, 1].min() > 0.18
    assert series.rho[:, 0].max() < 0.6 < 0.95 < series.rho[:, 1].min()


def test_active_questions_are_harder_and_teach_more():
    truth = np.random.default_rng(0).random(25)
    both = tercet.simulate(truth, questions=["active", "random"], answers=400, repeats=2)
    active, random = both.series
    assert active.expected_violations.min() > random.expected_violations.max()
    assert active.mse.mean() < random.mse.mean()


def test_answers_needed_is_where_the_label_stays_good():
    answers = np.array([100.0, 200, 400, 800])
    rho = np.sqrt(1 - np.array([[40], [40], [160]]) / answers.clip(161))
    series = Series(Signal("smooth", 50), Noise(), "random", Method(), answers, rho, rho, rho, rho)
    assert series.answers_needed(0.95) == 410  # 40 / (1 − 0.95²)
    assert series.answers_needed(0.95, worst=True) is None
    assert "needs over 800" in series.caution(0.95)
    assert "Try more" in series.advice(0.999)
    lucky_start = replace(series, rho=np.array([[0.99, 0.5, 0.95, 0.99]]))
    assert lucky_start.answers_needed(0.95) == 400


def test_the_command_gives_what_python_does_and_its_plots(
    command, themed_app, truth_file, tmp_path
):
    options = "--method ste --questions random --repeats 2 --answers 300 --fraction 0.02"
    status, out, _ = command(
        "simulate", "--signal", truth_file, *options.split(), "--out", tmp_path / "o"
    )
    assert status == 0 and "A correlation of 0.95 takes" in out
    tercet.simulate(truth_file, answers=300, fractions=0.02, **QUICK).write_csv(
        tmp_path / "here.csv"
    )
    assert (tmp_path / "o" / "simulation.csv").read_text() == (tmp_path / "here.csv").read_text()
    assert [plot.read_bytes()[1:4] for plot in (tmp_path / "o").glob("*.png")] == [b"PNG"] * 2


def test_cancelling_ends_the_child_processes():
    def cancel_once_running(_):
        if len(multiprocessing.active_children()) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_plan(Plan([Signal("smooth", 3000)], repeats=50), 2, cancel_once_running)
    assert not multiprocessing.active_children()


def test_children_end_when_their_parent_is_killed():
    script = (
        "import multiprocessing as m, os, tercet.workflow.evaluation.simulating as s\n"
        "plan = s.Plan([s.Signal('smooth', 3000)])\n"
        "s.run_plan(plan, 1, lambda _: m.active_children() and os._exit(7))"
    )
    # The children inherit the pipe, so this returns only once they have all ended.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert ended.returncode == 7


def test_a_dead_child_is_an_error_and_not_a_hang():
    def kill_a_child(_):
        for child in multiprocessing.active_children():
            child.kill()

    with pytest.raises(tercet.TercetError, match="worker process stopped"):
        run_plan(Plan([Signal("smooth", 3000)]), 1, kill_a_child)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--signal wavy", "neither a file nor"),
        ("--frames 2", "5 to 100,000 frames"),
        ("--frames 6 --answers 100", "1 to 60 answers"),
        ("--frames 3600 --paper", "2,000,000 answers"),
        ("--fraction 5", "0.005 is 0.5%"),
        ("--noise constant:0.2", "chance of being right"),
        ("--noise logistic", "needs a slope"),
        ("--repeats 0", "Repeats"),
        ("--target nan", "target"),
        ("--out plot.png", ".csv file or a folder"),
    ],
)
def test_a_bad_plan_is_refused_before_it_runs(command, options, cause):
    status, _, err = command("simulate", *options.split())
    assert status and cause in err and err.count("\n") == 1


@pytest.mark.parametrize(
    "content",
    [
        "-4\n0\n4\n2\n-2\n",
        "pain\n-4\n0\n\n4\n2\n-2\n",
        "Pilot\nt;y\n0;0\n1;0,5\n2;1\n3;0,75\n4;0,25\n",
    ],
)
def test_a_signal_file_needs_no_time_column(tmp_path, content):
    (tmp_path / "signal.csv").write_text(content)
    assert list(named_signal(tmp_path / "signal.csv", 0).values) == [0, 0.5, 1, 0.75, 0.25]


def test_budgets_as_typed():
    assert parse_budgets(" 500, 2000; 0,5 % 1%") == ([500, 2000], [0.005, 0.01])
    with pytest.raises(InputError, match="500,750"):
        parse_budgets("500,750")
