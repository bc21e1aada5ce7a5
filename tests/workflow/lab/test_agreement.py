"""What a study says about people who differ, wherever it says it."""

import csv
import html
import re
from dataclasses import replace

import numpy as np
import pytest

import tercet
from tercet.engine.results.measures import correlation
from tercet.engine.results.quality import krippendorff_alpha
from tercet.engine.simulation.annotators import make_signal
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Construct
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.lab.agreement import table_rows
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.lab.quality_table import person_row
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.effort import estimate_in_words, stopping_advice
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.review import Overlay, compare
from tercet.workflow.setup.create import with_construct, with_task
from tercet.workflow.setup.settings import with_settings

NAMES = ("annotator 1", "annotator 2", "annotator 3")


@pytest.fixture
def views():
    return np.array([demo_signal() + 0.5 * make_signal("smooth", 60, seed) for seed in range(3)])


@pytest.fixture
def panel_path(demo_path, views, answer_as):
    with StudyStore(demo_path) as store:
        store.update(
            lambda study: with_direction(study.with_annotators(NAMES)[0], 0, views.mean(0))
        )
        for name, view in zip(NAMES, views, strict=True):
            answer_as(store, name, 350, truth=view)
    return demo_path


def test_alpha_is_that_of_its_definition(rng):
    chosen = rng.random((4, 30)) < rng.random(30)
    given = [(a, q) for a in range(4) for q in range(30) if rng.random() < 0.6]
    rows = np.array([[q + 2, *((0, 1) if chosen[a, q] else (1, 0))] for a, q in given])
    units = [[chosen[a, q] for a, other in given if other == q] for q in range(30)]
    units = [unit for unit in units if len(unit) > 1]
    values = np.concatenate(units)
    seen = sum(np.not_equal.outer(u, u).sum() / (len(u) - 1) for u in units) / len(values)
    expected = np.not_equal.outer(values, values).sum() / (len(values) * (len(values) - 1))
    alpha, count = krippendorff_alpha(rows, np.array(given)[:, 0])
    assert (alpha.value, count) == (pytest.approx(1 - seen / expected), len(units))
    assert alpha.low < alpha.value < alpha.high


@pytest.mark.parametrize("task", ["triplets", "pairs", "rankings"])
def test_people_who_agree_get_a_high_alpha(task, demo_store, answer_as):
    demo_store.update(lambda study: with_task(study.with_annotators(NAMES)[0], 0, task))
    for name in NAMES:
        answer_as(demo_store, name, 120)
    assert examine(demo_store.study, 0).between.alpha.value > 0.45


def test_the_page_the_command_and_the_report_agree(panel_path, views, command, open_window, settle):
    study = read_study(panel_path)
    found = examine(study, 0)
    table = [[cell.value for cell in row] for row in found.between.table]
    assert table == pytest.approx(np.corrcoef(views), abs=0.15)
    assert not any(person.concerns(0.7) for person in found.people)
    lines, cells = found.lines(study), table_rows(found.between)
    for word in ("Precision", "Reliability", "ICC(C,1)", "ICC(C,k)", "alpha on 20", "groups of"):
        assert word in " ".join(lines)

    printed = command("annotators", panel_path)[1]
    command("report", panel_path, panel_path.with_suffix(".html"))
    report = html.unescape(panel_path.with_suffix(".html").read_text(encoding="utf-8"))
    page = open_window(panel_path).workspace.show_page("Annotators")
    settle()
    assert page.agreement.text().split("\n\n") == lines
    assert page.pairs.item(0, 2).text() == cells[1][2]
    for said in (printed, report):
        assert all(part in said for part in (*lines, cells[1][2]))
    assert estimate_in_words(found.between.single) in report.split("<blockquote>")[1]


def test_other_constructs_and_the_order_of_things_change_nothing(panel_path, answer_as, rng):
    before = read_study(panel_path)
    with StudyStore(panel_path) as store:
        store.update(lambda study: with_construct(study, Construct("size")))
        answer_as(store, "annotator 0", 40, construct=1)
    answers = rng.permutation(store.study.answers)
    answers["annotator"] = 3 - answers["annotator"]
    after = replace(store.study, answers=answers, annotators=store.study.annotators[::-1])
    assert examine(after, 0).lines(after) == examine(before, 0).lines(before)


def test_views_are_exported_and_drawn_with_bands(panel_path, views, tmp_path):
    study = tercet.open(panel_path)
    study.export(tmp_path / "views.csv", format="views")
    with (tmp_path / "views.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    label = study.label()
    for name, truth, view in zip(NAMES, views, label.views, strict=True):
        own = [
            [row[key] for key in ("lower", "label", "upper")]
            for row in rows
            if row["annotator"] == name
        ]
        lower, values, upper = np.array(own, float).T
        assert values == pytest.approx(view, abs=1e-3)
        assert ((lower < values) & (values < upper)).all()
        assert correlation(values, truth) > 0.9
    assert label.views.mean(axis=0) == pytest.approx(label.values, abs=0.15)
    assert label.flipped().scaled("unit").views[0] == pytest.approx(
        (label.values.max() - label.views[0]) / np.ptp(label.values)
    )
    excluded = study.records.with_annotator_changed(0, excluded=True)
    for records in (study.records, excluded):
        label = fit_label(records, 0)
        (shown,) = compare(records, label, [Overlay("annotator", NAMES[0])])
        assert correlation(shown.view.values, views[0]) > 0.9
        expected = correlation(views[0], label.values)
        assert shown.agreement.correlation == pytest.approx(expected, abs=0.1)


def test_each_remedy_is_named(demo_store, views, answer_as):
    def advice():
        return stopping_advice(demo_store.study, fit_label(demo_store.study, 0))[2]

    answer_as(demo_store, NAMES[0], 110, truth=views[0])
    demo_store.update(lambda study: with_settings(study, target_reliability=0.99))
    assert re.search(r"about [\d,]+ more answers.*needs a second annotator to tell", advice())
    answer_as(demo_store, NAMES[0], 300, truth=views[0])
    answer_as(demo_store, NAMES[1], 400, truth=views[1])
    assert re.search(r"about \d+ more annotators", advice())


def test_a_handful_of_answers_gives_no_bare_figure(demo_store, answer_as):
    demo_store.update(lambda study: study.with_annotators(NAMES)[0])
    for name in NAMES[:2]:
        answer_as(demo_store, name, 9)
    found = examine(demo_store.study, 0)
    assert "%" not in " ".join(person_row(found.people[0], 0.7))
    assert not table_rows(found.between)
    assert "ICC(C,1)" not in methods_paragraph(demo_store.study, found)
    assert "too soon for Krippendorff" in " ".join(found.lines(demo_store.study))
    assert "too few answers for a split-half" in found.lines(demo_store.study)[-1]


@pytest.mark.slow
def test_a_simulation_of_people_who_differ_stops_at_their_ceiling():
    few, many = (
        tercet.simulate(
            "smooth", 120, annotators=count, agreement=0.5, answers=900, repeats=3
        ).series[0]
        for count in (2, 12)
    )
    assert np.median(few.rho) == pytest.approx((2 / 3) ** 0.5, abs=0.12)
    assert np.median(many.rho) > 0.9
    assert "about 8 more annotators" in few.advice(0.95)
