"""Mechanical Turk rounds with simulated workers, who see only what a batch holds."""

import csv
from html.parser import HTMLParser
from string import Template

import numpy as np
import pytest

import tercet
from tercet.engine.simulation.annotators import STANDARD
from tercet.io.media.picture import read_image
from tercet.study import Construct, Reason
from tercet.workflow.evaluation.demo import demo_signal

URL = "https://example.org/frames"


class Page(HTMLParser):
    def __init__(self, template, row):
        super().__init__()
        self.images, self.hidden, self.choices, self.tags = [], {}, [], []
        self.feed(Template(template).substitute(row))

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.tags.append(tag)
        if tag == "img":
            self.images.append(attributes["src"])
        elif attributes.get("type") == "hidden":
            self.hidden[f"Answer.{attributes['name']}"] = attributes["value"]
        elif attributes.get("name") == "choice":
            self.choices.append(attributes["value"])


def questions_in(folder):
    return list(csv.DictReader((folder / "input.csv").read_text().splitlines()))


def work_on(folder, table):
    """The results file, from judging the brightness of the pictures that each page shows."""
    template, rng = (folder / "template.html").read_text(), np.random.default_rng(0)
    seen = {f"{URL}/{file.name}": read_image(file).mean() for file in folder.glob("frames/*.jpg")}
    low, high = min(seen.values()), max(seen.values())
    results = []
    for number, row in enumerate(questions_in(folder)):
        page = Page(template, row)
        looks = (np.array([seen[address] for address in page.images]) - low) / (high - low)
        chose_a = rng.random() < STANDARD.probability(looks, np.array([[0, 1, 2]]))[0]
        results.append(
            {"AssignmentId": f"{folder.name}-{number}", "WorkerId": f"W{number % 7}"}
            | {f"Input.{name}": value for name, value in row.items()}
            | {"Answer.choice": page.choices[0 if chose_a else 1], **page.hidden}
        )
    return table(",".join(results[0]), [row.values() for row in results], f"{folder.name}.csv")


def test_two_rounds_recover_the_signal(demo_path, command, table, tmp_path):
    command("add", demo_path, "--construct", "size")
    asked = set()
    for folder in (tmp_path / "round1", tmp_path / "round2"):
        options = ("-n", 400, "--url", URL, "--construct", "size")
        assert command("crowd", demo_path, folder, *options)[0] == 0
        questions = questions_in(folder)
        assert list(questions[0]) == ["url", "Reference", "A", "B"]
        assert 140 < sum(row["A"] < row["B"] for row in questions) < 260
        asked |= {(row["Reference"], *sorted([row["A"], row["B"]])) for row in questions}
        assert "400 new answers from 7" in command("import", demo_path, work_on(folder, table))[1]
    study = tercet.open(demo_path)
    assert len(asked) == 800
    assert (study.answers["reason"][400:] == Reason.ACTIVE).all()
    assert abs(np.corrcoef(study.label("size").values, demo_signal())[0, 1]) > 0.95


@pytest.mark.parametrize("into", ["the study, with other videos", "a finer study"])
def test_results_land_on_the_frames_that_workers_saw(
    demo_path, command, table, make_video, tmp_path, into
):
    study, video = tmp_path / "s.h5", demo_path.with_suffix(".mp4")
    command("new", study, make_video("first.mp4", np.linspace(0, 1, 4)), video)
    tercet.open(study).crowd_batch(tmp_path / "batch", 40, URL)
    results = work_on(tmp_path / "batch", table)
    if into == "a finer study":
        command("new", study := tmp_path / "finer.h5", video, "--rate", 2)
    else:
        command("remove", study, "first")
        command("add", study, make_video("last.mp4", np.zeros(4)))
    (opened := tercet.open(study)).import_answers(results)
    numbers = np.array(
        [
            [int(row[c][5:11]) for c in ("Reference", "A")]
            for row in questions_in(tmp_path / "batch")
            if min(row["Reference"], row["A"], row["B"]) > "item_000004"
        ]
    )
    assert opened.times[opened.answers["reference"]].tolist() == (numbers[:, 0] - 4).tolist()
    assert opened.times[opened.answers["left"]].tolist() == (numbers[:, 1] - 4).tolist()


def test_a_batch_is_never_overwritten_or_repeated(demo_path, tmp_path):
    study = tercet.open(demo_path)
    assert "replace" in study.crowd_batch(tmp_path / "a", 20).notes[0]
    with pytest.raises(tercet.InputError, match="holds a batch already"):
        study.crowd_batch(tmp_path / "a", 20)
    with pytest.raises(tercet.InputError, match="https://"):
        study.crowd_batch(tmp_path / "b", 20, "C:/frames")
    study.crowd_batch(tmp_path / "b", 20)
    references = ([row["Reference"] for row in questions_in(tmp_path / name)] for name in "ab")
    assert sorted(next(references)) != sorted(next(references))


def test_the_leads_words_stay_text_in_the_template():
    from tercet.io.formats.mturk import template

    words = '"><b>${A} & more'
    text = template("id", Construct(words, words, words), words, "random")
    page = Page(text, dict.fromkeys(["url", "Reference", "A", "B"], "x"))
    assert "b" not in page.tags and page.hidden["Answer.construct"] == words
    assert page.choices == ["optionA", "optionB", "optionC"]
