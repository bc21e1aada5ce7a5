"""Pairs, rankings, best-worst answers and odd ones out: imported, fitted and exported."""

import numpy as np
import pytest

import tercet
from tercet.engine.answers.rankings import implied_pairs
from tercet.engine.results.measures import correlation
from tercet.workflow.evaluation.demo import demo_signal
from tercet.workflow.lab.findings import examine
from tercet.workflow.lab.methods_text import methods_paragraph
from tercet.workflow.results.evidence import evidence_of


def seen_in_order(rng, count, width):
    """Random items, and the same from the one that looked highest to the lowest."""
    shown = rng.random((count, 60)).argsort()[:, :width]
    looks = demo_signal()[shown] + rng.normal(0, 0.08, shown.shape)
    return shown, np.take_along_axis(shown, np.argsort(-looks), axis=1)


def odd_ones(shown, ranked):
    gaps = -np.diff(demo_signal()[ranked])
    return np.column_stack([shown, np.where(gaps[:, 0] > gaps[:, 1], ranked[:, 0], ranked[:, 2])])


@pytest.mark.parametrize(
    ("header", "width", "rows", "form", "said"),
    [
        ("more,less", 2, lambda _, ranked: ranked, "pairs", "which of two items showed more"),
        ("Winner,Loser", 2, lambda _, ranked: ranked, "pairs", "which of two items showed more"),
        (
            "rank_1,rank_2,rank_3,rank_4",
            4,
            lambda _, ranked: ranked,
            "rankings",
            "300 rankings of 4",
        ),
        (
            "Item1,Item2,Item3,Item4,BestItem,WorstItem",
            4,
            lambda shown, ranked: np.hstack([shown, ranked[:, [0, -1]]]),
            "rankings",
            "partial rankings of 4",
        ),
        ("stim1,stim2,stim3,odd", 3, odd_ones, "answers", "odd one out"),
    ],
)
def test_each_kind_gives_the_label_and_survives_an_export(
    bare, table, rng, tmp_path, header, width, rows, form, said
):
    study, (shown, ranked) = tercet.open(bare(60)), seen_in_order(rng, 300, width)
    file = table(header, rows(shown, ranked).tolist())
    assert [report.n_added for report in study.import_answers(file, file)] == [300, 0]
    label = study.label()
    rho = correlation(label.values, demo_signal())
    assert (abs(rho) if form == "answers" else rho) > 0.93
    assert label.direction_known == (form != "answers")
    assert label.n_answers.tolist() == np.bincount(shown.ravel(), minlength=60).tolist()
    assert said in methods_paragraph(study.records, examine(study.records, 0))
    study.export(tmp_path / "out.csv", format=form)
    again = tercet.open(bare(60, name="again.h5"))
    again.import_answers(tmp_path / "out.csv")
    assert (
        evidence_of(again.records, 0).rows.tolist() == evidence_of(study.records, 0).rows.tolist()
    )


def test_implied_pairs_beside_a_plain_loop(rng):
    sizes = rng.integers(2, 7, 40)
    items, places = rng.integers(99, size=sizes.sum()), rng.integers(4, size=sizes.sum())
    expected = [
        [ranking, items[i], items[j]]
        for ranking, cells in enumerate(np.split(np.arange(len(items)), np.cumsum(sizes)[:-1]))
        for i in cells
        for j in cells
        if places[i] < places[j]
    ]
    rows, source, _ = implied_pairs(sizes, items, places)
    assert np.column_stack([source, rows]).tolist() == expected


@pytest.mark.parametrize(
    ("places", "weight"), [([0, 1], 1), ([0, 1, 2, 3], 3 / 5), ([0, 1, 1, 2], 5 / 9)]
)
def test_a_rankings_pairs_are_weighed_down(places, weight):
    _, _, weights = implied_pairs(np.array([len(places)]), np.arange(len(places)), np.array(places))
    assert weights == pytest.approx(weight)


@pytest.mark.parametrize("kind", ["rankings", "best-worst"])
def test_fit_takes_them_and_its_band_is_honest(rng, kind):
    _, ranked = seen_in_order(rng, 120, 4)
    fit = tercet.fit(ranked, 60, kind=kind, annotators=["a"] * 120, segments=())
    truth = (demo_signal() - demo_signal().mean()) / demo_signal().std()
    assert correlation(fit.values, truth) > 0.9
    assert np.mean((fit.lower <= truth) & (truth <= fit.upper)) > 0.8
    for bad, cause in (
        ([[0, 1, 1]], "twice"),
        ([[0, 60]], "60 items"),
        ([[0]], "2 to 30"),
        ([["a", "b"]], "whole"),
    ):
        with pytest.raises(tercet.InputError, match=cause):
            tercet.fit(bad, 60, kind=kind)


def test_a_winner_and_a_loser_beside_a_third_item_are_not_taken_for_a_pair(
    bare, table, command, rng
):
    shown, _ = seen_in_order(rng, 50, 3)
    assert (
        'column "standard"'
        in command("import", bare(60), table("standard,winner,loser", shown.tolist()))[2]
    )


def test_a_row_may_hold_several_answers_and_junk_rows_under_the_header(bare, table, command):
    """As Qualtrics writes them."""
    rows = [["Who?", "Shown", "Shown", "Pick", "Shown", "Shown", "Pick"], ['{"ImportId":"x"}'] * 7]
    rows += [[f"R{k}", 0, 1, "Left", 2, 9, "Right" if k else ""] for k in range(4)]
    sets = [f"annotator=ResponseId,left=L{q},right=R{q},choice=Q{q}" for q in (1, 2)]
    path, file = bare(10), table("ResponseId,L1,R1,Q1,L2,R2,Q2", rows)
    status, _, error = command("import", path, file, "--columns", sets[0], "--columns", sets[1])
    assert status == 0, error
    assert (
        evidence_of(tercet.open(path).records, 0).rows[:, :2].tolist()
        == [[0, 1]] * 4 + [[9, 2]] * 3
    )
    assert len(tercet.open(path).records.imports) == 1


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("who=a", "not one of the roles"),
        ("more=a", '"more", "less"'),
        ("more=a,less=z", "no header with a, z"),
        ("more", "ROLE=COLUMN"),
    ],
)
def test_bad_columns_are_named(bare, table, command, columns, cause):
    assert cause in command("import", bare(10), table("a,b", [[0, 1]]), "--columns", columns)[2]


def test_times_go_to_the_nearest_frame_of_the_video_named(demo_path, table, command, make_video):
    command("add", demo_path, make_video("second.mp4", np.zeros(9)))
    file = table(
        "film,a,b", [["C:\\films\\second.mp4", "0:02.4", 7], ["demo", 10.6, 3], ["other.mp4", 1, 2]]
    )
    study = tercet.open(demo_path)
    with pytest.raises(tercet.InputError, match="--video"):
        study.import_answers(file, columns="more=a,less=b", times=True)
    (report,) = study.import_answers(
        file, columns={"more": "a", "less": "b", "video": "film"}, times=True
    )
    assert study.answers[["left", "right"]].tolist() == [(62, 67), (11, 3)]
    assert "at most 0.4 s away" in report.notes[0]
