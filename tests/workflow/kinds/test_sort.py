"""Sorts through the workflow and the command line."""

import csv
import json

import numpy as np
import pytest

import tercet
from benchmarks.simulated_sorts import simulated_study
from tercet.engine.results.measures import correlation
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import NONE, Kind, Reason
from tercet.workflow.evaluation.comparing import compare_methods
from tercet.workflow.evaluation.demo import demo_signal, demo_truths, simulated_response
from tercet.workflow.kinds.sets import each_set
from tercet.workflow.kinds.sort import SORT
from tercet.workflow.lab.findings import examine
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.places import with_focus
from tercet.workflow.setup.create import with_task
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.live import LiveLabel
from tercet.workflow.sitting.session import Session


def answer(session, count, guessing=False, refit_every=0):
    rng, live, asked = np.random.default_rng(count), LiveLabel(session.construct, session.rng), []
    for done in range(count):
        if refit_every and done % refit_every == 0:
            session.accept(live.update(session.request()))
        asked.append(question := session.question)
        study = session.store.study
        if guessing:
            session.answer(tuple(rng.integers(5, size=len(question.items)).tolist()))
        else:
            truths = demo_truths(study, 0)
            session.answer(simulated_response(question, truths, rng, settings=study.settings))
    return asked


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_sort_is_on_disk_as_given_and_can_be_undone(sorting_path, rng):
    with StudyStore(sorting_path) as store:
        session = Session(store, 0, "annotator 1", rng=rng)
        question, bins = session.question, (4, 0, 2, 2) * 5
        for wrong in (bins[1:], (-1, *bins[1:]), 0):
            with pytest.raises(tercet.InputError):
                session.answer(wrong)
        session.answer(bins, 12.5)
        saved = read_study(sorting_path)
        (members,) = each_set(saved, saved.answers)
        assert (tuple(members["item"]), tuple(members["bin"])) == (question.items, bins)
        assert saved.answers["response_s"] == 12.5
        session.undo()
        assert session.question == question and not len(read_study(sorting_path).standing)


@pytest.mark.parametrize(("task", "count"), [("sorts", 36), ("mixed", 120)])
def test_sorts_feed_a_named_label_the_right_way_up(demo_store, task, count, rng):
    demo_store.update(lambda study: with_task(study, 0, task))
    kinds = [
        q.kind for q in answer(Session(demo_store, 0, "annotator 1", rng=rng), count, refit_every=4)
    ]
    label = fit_label(demo_store.study, 0)
    assert (Kind.TRIPLET in kinds) == (task == "mixed") and kinds.count(Kind.SORT) >= 9
    assert label.direction_known and correlation(label.values, demo_signal()) > 0.95
    assert Kind.PAIR in kinds and (label.lower < label.upper).all()
    if task == "sorts":
        with pytest.raises(tercet.InputError, match="only sorts"):
            compare_methods(label.fit.data, [tercet.Method("ste")])
    used = demo_store.study.evidence(0)["kind"]
    assert label.n_answers.sum() == 20 * sum(used == Kind.SORT) + 3 * sum(
        used == Kind.TRIPLET
    ) + 2 * sum(used == Kind.PAIR)


def test_three_sorts_in_fifteen_are_sentinels_which_flag_only_the_guesser(sorted_path, rng):
    with StudyStore(sorted_path) as store:
        for name in ("careful", "guesser"):
            asked = answer(Session(store, 0, name, rng=rng), 30, name == "guesser", refit_every=30)
            sentinels = [question for question in asked if question.reason == Reason.SENTINEL]
            assert len(sentinels) == 6 and all(len(q.items) == 20 for q in sentinels)
            assert Reason.ACTIVE in {question.reason for question in asked}
    people = examine(store.study, 0).people
    assert {p.name: p.concerns(0.7) for p in people if p.concerns(0.7)} == {
        "guesser": ["fails sentinels"]
    }


def test_splitting_a_group_passes_a_sentinel_and_mixing_groups_fails():
    expected = (0, 0, 0, 0, 1, 1, 1, 1, NONE, NONE)
    assert SORT.passes((0, 0, 1, 1, 2, 2, 2, 3, 0, 2), expected)
    assert not SORT.passes((0,) * 10, expected)
    assert not SORT.passes((0, 1) * 5, expected)


def test_the_leads_sentinel_is_hidden_among_other_frames(sorting_path, command, rng):
    command("questions", sorting_path, "--count", 2)
    assert command("sentinel-sort", sorting_path, "0,1,2", "9,8")[1] == "0,1,2 9,8\n"
    for bad, cause in ((["0,1"], "two bins"), (["0,1", "1,2"], "differ"), (["a", "1"], "integer")):
        assert cause in command("sentinel-sort", sorting_path, *bad)[2]
    with StudyStore(sorting_path) as store:
        (planted,) = (
            q for q in answer(Session(store, 0, "x", rng=rng), 15) if q.reason == Reason.SENTINEL
        )
    known = {item: b for item, b in zip(planted.items, planted.expected, strict=True) if b != NONE}
    assert known == {0: 0, 1: 0, 2: 0, 9: 1, 8: 1} and len(planted.items) == 20
    assert examine(store.study, 0).people[0].sentinels.total == 1
    command("sentinel", sorting_path, "--clear")
    assert examine(read_study(sorting_path), 0).people[0].sentinels.total == 0


def test_settings_and_a_chosen_stretch_shape_the_sorts(sorted_path, rng):
    with StudyStore(sorted_path) as store:
        easy = {"sort_size": 10, "sort_bins": 2, "sort_sampling": "random"}
        store.update(lambda study: with_settings(study, **easy, sort_sentinel_share=0))
        asked = answer(Session(store, 0, "x", rng=rng), 8, refit_every=8)
        assert {(len(q.items), q.reason) for q in asked} == {(10, Reason.RANDOM)}
        store.update(lambda study: with_focus(study, 0, range(5, 10), 2))
        assert set(Session(store, 0, "x", rng=rng).question.items) >= set(range(5, 10))
        with pytest.raises(tercet.InputError, match="more frames than bins"):
            with_settings(store.study, sort_size=4, sort_bins=4)


def test_discover_name_and_export_on_the_command_line(sorted_path, command, tmp_path):
    out, followed, label = (tmp_path / name for name in ("out.csv", "who.csv", "label.csv"))
    assert "no single label" in command("export", sorted_path, label)[2]
    _, printed, _ = command(
        "attributes",
        sorted_path,
        "--count",
        0,
        "--json",
        "--test",
        "--out",
        out,
        "--followed",
        followed,
    )
    facts, brightness = json.loads(printed), demo_truths(read_study(sorted_path), 0)[0]
    assert facts["n_attributes"] == 2 and 0 < facts["generalisation_error"] < 0.12
    assert [sum(counts) for counts in facts["annotators"].values()] == [25, 25]
    assert len(table(followed)) == 50
    match = [
        correlation([float(r[f"attribute_{k}"]) for r in table(out)], brightness) for k in "12"
    ]
    number = int(np.abs(match).argmax())
    assert abs(match[number]) > 0.97

    flip = ["--flip"] * (match[number] < 0)
    assert command("name", sorted_path, number + 1, "brightness", *flip)[0] == 0
    assert "already the name" in command("name", sorted_path, 2 - number, "Brightness")[2]
    assert "no attribute 5" in command("name", sorted_path, 5, "size")[2]
    assert command("export", sorted_path, label)[0] == 0
    rows = table(label)
    assert {row["construct"] for row in rows} == {"brightness"}
    assert correlation([float(row["label"]) for row in rows], brightness) > 0.97

    assert command("report", sorted_path, tmp_path / "report.html")[0] == 0
    assert "an attribute of their own choice" in (tmp_path / "report.html").read_text()
    assert "annotator 2" in command("attributes", sorted_path, "--method", "tmvte")[1]


def test_sorts_come_back_from_a_pack_once(sorted_path, command, tmp_path, rng):
    assert command("pack", sorted_path, "annotator 3", "--out", tmp_path / "pack")[0] == 0
    (pack,) = (tmp_path / "pack").glob("*.h5")
    with StudyStore(pack) as store:
        answer(Session(store, 0, "annotator 3", rng=rng), 4, guessing=True)
    for _ in range(2):
        assert command("merge", sorted_path, pack)[0] == 0
    assert tercet.open(sorted_path).sorts() == tercet.open(pack).sorts()
    assert len(tercet.open(sorted_path).sorts()) == 54


def test_exported_sorts_import_as_they_were_and_only_once(sorted_path, command, tmp_path):
    file, other = tmp_path / "sorts.csv", tmp_path / "other.h5"
    assert command("export", sorted_path, file, "--format", "sorts")[0] == 0
    assert "0 new answers" in command("import", sorted_path, file)[1]
    command("new", other, "--items", 48, "--questions", "discover")
    assert "no answers yet" in command("attributes", other)[2]
    assert "50 new answers from 2 annotators" in command("import", other, file)[1]
    assert "0 new answers" in command("import", other, file)[1]
    assert tercet.open(other).sorts() == tercet.open(sorted_path).sorts()
    assert tercet.open(other).attributes().maps.shape == (2, 48, 1)


def test_a_sorts_file_may_name_its_bins_and_mix_its_rows(command, tmp_path):
    file, study = tmp_path / "sorts.csv", tmp_path / "study.h5"
    command("new", study, "--items", 6)
    rows = "a;0;Left;x a;0;up;y a;1;left;x a;5;right;x a;2;up;y a;3;down;y b;1;up;y"
    file.write_text("Sort;Item;Bin;Annotator\n" + rows.replace(" ", "\n"))
    assert "too few items for one answer (row 8)" in command("import", study, file)[1]
    assert tercet.open(study).sorts() == [[[0, 1], [5]], [[0, 2], [3]]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,0,1 1,0,2 1,2,2", "twice"),
        ("1,0,1 1,1, 1,2,2", "not answered (row 3)"),
        ("1,0,1 1,9,1", "outside"),
    ],
)
def test_a_sort_that_a_bad_row_spoils_is_left_out(command, tmp_path, rows, cause):
    file, study = tmp_path / "sorts.csv", tmp_path / "study.h5"
    command("new", study, "--items", 6)
    file.write_text("sort,item,bin\n" + rows.replace(" ", "\n"))
    assert cause in command("import", study, file)[1]
    assert not len(SORT.among(read_study(study).answers))


@pytest.mark.parametrize("gap", [0, 0.4])
def test_only_an_attribute_with_a_gap_gets_a_warning(command, tmp_path, gap):
    file, study = tmp_path / "sorts.csv", tmp_path / "study.h5"
    truth = np.linspace(0, 0.6, 40) + np.repeat([0, gap], 20)
    sorts, _ = simulated_study(truth[None, :, None], 30, np.random.default_rng(0), noise=0.02)
    rows = (
        f"{number},{item},{name}\n"
        for number, sort in enumerate(sorts)
        for name, pile in enumerate(sort)
        for item in pile
    )
    file.write_text("sort,item,bin\n" + "".join(rows))
    command("new", study, "--items", 40, "--unordered", "--questions", "discover")
    command("import", study, file)
    assert ("separate groups" in command("attributes", study, "--count", 1)[2]) == bool(gap)
