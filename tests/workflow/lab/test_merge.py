import shutil
from dataclasses import replace
from functools import reduce

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Construct, Curve, Study, Video, blank_answers, joined, name_key
from tercet.workflow.lab.union import union
from tercet.workflow.results.direction import with_direction
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sources.items import sampled_items
from tercet.workflow.sources.preparing import videos_to_prepare

NAMES = ["one", "One", "two", "three"]


def with_video(study, name):
    if any(video.name == name for video in study.videos):
        return study
    items = sampled_items(len(study.videos), np.arange(3.0 + len(name)), 1)
    video = Video(name, fingerprint=name, complete=True)
    return replace(study, videos=(*study.videos, video), items=joined(study.items, items))


def edited(study, step, rng):
    """What can happen to a copy on another computer."""
    construct = int(rng.integers(len(study.constructs)))
    if step == "answer":
        study, (person,) = study.with_annotators([rng.choice(NAMES)])
        row = blank_answers(1)
        row["reference"], row["left"], row["right"] = rng.choice(study.n_items, 3, replace=False)
        row["construct"], row["annotator"], row["choice"] = construct, person, rng.integers(3)
        row["time"] = rng.choice([1.0, 2.0, np.nan])
        return study.with_answers(row)
    if step == "undo" and len(study.answers):
        return study.with_retraction(rng.choice(study.answers["id"]))
    if step == "exclude" and study.annotators:
        return study.with_annotator_changed(0, excluded=not study.annotators[0].excluded)
    if step == "construct" and len(study.constructs) == 1:
        return replace(
            study, constructs=(*study.constructs, Construct(rng.choice(["b", "c"]).item()))
        )
    if step == "video":
        return with_video(study, rng.choice(["xx", "yyy"]).item())
    if step == "direction":
        return with_direction(study, construct, rng.random(study.n_items))
    if step == "curve":
        return study.with_curve(Curve("truth", construct, rng.random(study.n_items)))
    return with_settings(study, quota=int(rng.integers(5)))


@st.composite
def copies(draw):
    kinds = ["undo", "exclude", "construct", "video", "direction", "curve", "settings"]
    steps = st.lists(st.sampled_from(["answer"] * 5 + kinds), max_size=10)
    rng = np.random.default_rng(draw(st.integers(0, 1000)))

    def diverge(study):
        return reduce(lambda study, step: edited(study, step, rng), draw(steps), study)

    base = diverge(with_video(Study(constructs=(Construct("a"),)), "v"))
    return [diverge(base) for _ in range(3)]


def contents(study):
    tables = (study.items, study.answers, study.rulings, study.retractions)
    curves = [(curve.name, curve.construct, curve.values.tobytes()) for curve in study.curves]
    records = (study.settings, study.videos, study.constructs, study.annotators)
    return repr(records), [table.tobytes() for table in tables], curves


def meaning(study):
    """The answers with no number that a merge may change."""
    return {
        (
            int(row["id"]),
            name_key(study.annotators[row["annotator"]].name),
            study.constructs[row["construct"]].name,
            *(
                (study.videos[item["video"]].name, item["time_s"])
                for item in study.items[[row["reference"], row["left"], row["right"]]]
            ),
        )
        for row in study.answers
    }


@settings(max_examples=80, deadline=None, derandomize=True)
@given(copies(), st.permutations(range(3)))
def test_merging_twice_or_in_another_order_changes_nothing(studies, order):
    a, b, c = studies
    whole = union(union(a, b), c)
    assert contents(reduce(union, [studies[index] for index in order])) == contents(whole)
    assert contents(union(a, union(b, c))) == contents(whole)
    assert contents(reduce(union, [b, a, whole, c], whole)) == contents(whole)
    assert meaning(whole) == meaning(a) | meaning(b) | meaning(c)
    undone = set().union(*(study.retractions["answer"].tolist() for study in studies))
    assert set(whole.standing["id"].tolist()) == set(whole.answers["id"].tolist()) - undone


def test_an_unrelated_study_is_refused_by_name_and_nothing_is_merged(
    demo_path, command, answer_as, tmp_path
):
    copy = shutil.copy(demo_path, tmp_path / "copy.h5")
    with StudyStore(copy) as store:
        answer_as(store, "one", 3)
    StudyStore(tmp_path / "x.h5", replace(store.study, id="other", name="Pain pilot")).close()
    status, _, error = command("merge", demo_path, copy, tmp_path / "x.h5")
    assert status == 1
    assert '"Pain pilot"' in error
    assert not len(read_study(demo_path).answers)


def test_a_video_added_to_a_copy_comes_back_with_its_frames(
    demo_path, command, make_video, tmp_path
):
    copy = shutil.copytree(demo_path.parent, tmp_path / "elsewhere" / "copy") / "demo.h5"
    command("add", copy, make_video("later.mp4", np.linspace(0, 1, 5)))
    assert "1 new video" in command("merge", demo_path, copy)[1]
    study = read_study(demo_path)
    assert study.n_items == 65
    assert not videos_to_prepare(demo_path, study)
    assert (demo_path.parent / study.videos[1].path).resolve() == tmp_path / "later.mp4"
