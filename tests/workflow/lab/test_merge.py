import shutil
import time
from dataclasses import replace

import numpy as np
import pytest

from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study.tables import shown_rows
from tercet.workflow.results.direction import direction_of, with_direction
from tercet.workflow.setup.settings import check_settings, with_settings
from tercet.workflow.sources.preparing import videos_to_prepare
from tests.workflow.browser.test_rounds import sent_back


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


@pytest.fixture
def pair(demo_path, command, answer_as, tmp_path):
    """The lead's study with two annotators, and a plain copy of it."""
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 10)
        answer_as(store, "two", 10)
    return demo_path, shutil.copytree(demo_path.parent, tmp_path / "copy") / "demo.h5"


def test_a_merge_keeps_the_leads_edits_and_lists_the_copys(pair, command):
    lead, copy = pair
    command("exclude", lead, "two")
    command("set", lead, "quota=300")
    command("reword", lead, "--name", "glow")
    command("pack", copy, "two")
    command("set", copy, "block=50")
    command("focus", copy, "--start", 5, "--end", 9)
    said = command("merge", lead, copy)[1].splitlines()
    study = read_study(lead)
    assert (study.settings.quota, study.settings.block) == (300, 50)
    assert (study.annotators[1].excluded, study.annotators[1].shard) == (True, 0)
    assert (study.constructs[0].name, study.constructs[0].focus(20)) == ("glow", range(5, 10))
    assert said[1:] == [
        "  A break every: 100 is now 50.",
        '  Changed for "glow": stretch to ask more about.',
    ]
    back = command("merge", copy, lead)[1]
    assert 'Excluded from "glow": two.' in back
    assert '"brightness" is now "glow"' in back


def test_a_clock_that_was_once_fast_wins_nothing(pair, command, monkeypatch, rng):
    lead, copy = pair
    values, now = rng.random(60), time.time()
    with monkeypatch.context() as fast:
        fast.setattr(time, "time", lambda: now + 86_400)
        with StudyStore(copy) as store:
            store.update(lambda study: with_settings(with_direction(study, 0, values), quota=5))
    command("merge", lead, copy)
    with StudyStore(lead) as store:
        store.update(lambda study: with_settings(with_direction(study, 0, -values), quota=7))
    assert command("merge", lead, copy)[1] == "demo.h5: no new answers.\n"
    command("merge", copy, lead)
    for study in map(read_study, pair):
        assert (study.settings.quota, direction_of(study, 0, values)) == (7, (-1, True))


def test_two_things_never_end_up_with_one_name_or_two_actions_with_one_key(pair, command):
    lead, copy = pair
    command("reword", lead, "--name", "pain")
    command("add", copy, "--construct", "pain")
    command("set", lead, "key_left=a", "sort_size=6")
    command("set", copy, "key_right=a", "sort_bins=8")
    command("merge", lead, copy)
    study = read_study(lead)
    assert [each.name for each in study.constructs] == ["pain", "pain (2)"]
    assert [study.answer_count(index) for index in range(2)] == [20, 0]
    check_settings(study.settings)
    command("reword", lead, "--construct", "pain (2)", "--name", "hurt")
    command("merge", lead, copy)
    assert [each.name for each in read_study(lead).constructs] == ["pain", "hurt"]


def test_a_removed_video_stays_out_until_it_is_added_again(
    demo_path, command, make_video, answer_as
):
    video = make_video("wrong.mp4", np.linspace(0, 1, 30))
    command("add", demo_path, video)
    command("pack", demo_path, "one")
    pack = demo_path.parent / "demo-one" / "demo-one.h5"
    with StudyStore(pack) as store:
        answer_as(store, "one", 20, truth=np.arange(90.0))
    n_about_it = int((shown_rows(store.study.answers).max(axis=1) >= 60).sum())
    command("remove", demo_path, "wrong")
    assert f"Left out: {n_about_it} answers" in command("merge", demo_path, pack)[1]
    study = read_study(demo_path)
    assert (study.n_items, len(study.answers)) == (60, 20 - n_about_it)
    assert len(list(demo_path.with_suffix(".media").iterdir())) == 1
    command("add", demo_path, video)
    assert f"{n_about_it} new answers" in command("merge", demo_path, pack)[1]


def test_packs_and_browsers_files_merge_together_or_not_at_all(
    demo_path, command, answer_as, table, tmp_path
):
    command("pack", demo_path, "one", "--out", pack := tmp_path / "pack")
    with StudyStore(pack / "pack.h5") as store:
        answer_as(store, "one", 3)
    command("crowd", demo_path, tmp_path / "round", "--people", 1, "--questions", 12)
    files = sent_back(tmp_path / "round", 1), pack
    assert "answers.csv is no pack" in command("merge", demo_path, *files, table("a,b", []))[2]
    assert not len(read_study(demo_path).answers)
    said = command("merge", demo_path, *files)[1]
    assert "pack: 3 new answers" in said and "12 new answers" in said
    command("merge", demo_path, *files)
    assert len(read_study(demo_path).real_answers) == 15
