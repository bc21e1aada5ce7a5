"""Answers that leave a study come back onto the same frames, whatever their numbers are by then."""

import shutil

import cv2
import numpy as np
import pytest

import tercet
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study.tables import shown_rows


def moments(path):
    study = read_study(path)
    items = np.append(np.sort(shown_rows(study.evidence(0)), axis=1), study.members["item"])
    return [
        (study.videos[v].name, t)
        for v, t in study.items[items[items >= 0]][["video", "time_s"]].tolist()
    ]


@pytest.fixture
def exported(demo_path, command, answer_as, tmp_path):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 7)
    command("export", demo_path, tmp_path / "answers.csv", "--format", "answers")
    return tmp_path / "answers.csv"


def test_a_pilots_answers_land_on_the_same_moments_at_another_rate(
    demo_path, exported, command, make_video, tmp_path
):
    main, first = tmp_path / "main.h5", make_video("first.mp4", [0, 1, 0.3])
    command("new", main, first, demo_path.with_suffix(".mp4"), "--rate", 2)
    assert "by their source and time" in command("import", main, exported)[1]
    assert moments(main) == moments(demo_path)


def test_sorts_do_too(sorted_path, command, tmp_path):
    command("export", sorted_path, tmp_path / "sorts.csv", "--format", "sorts")
    command("new", tmp_path / "main.h5", sorted_path.with_suffix(".mp4"), "--rate", 3, "--end", 40)
    assert "does not have" in command("import", tmp_path / "main.h5", tmp_path / "sorts.csv")[1]
    assert {time for _, time in moments(tmp_path / "main.h5")} == set(range(40))


def test_moments_that_the_study_lacks_are_left_out_and_counted(
    demo_path, exported, command, tmp_path
):
    command("new", part := tmp_path / "part.h5", demo_path.with_suffix(".mp4"), "--start", 12)
    n_early = int((shown_rows(read_study(demo_path).answers).min(axis=1) < 12).sum())
    assert (
        f"Left out {n_early}: a frame that the study does not have"
        in command("import", part, exported)[1]
    )
    assert set(moments(part)) < set(moments(demo_path))
    command(
        "new", between := tmp_path / "between.h5", demo_path.with_suffix(".mp4"), "--start", 0.5
    )
    assert "same videos, --start and --rate" in command("import", between, exported)[2]


def test_another_video_of_the_same_name_takes_the_users_word(
    demo_path, exported, command, make_video, tmp_path
):
    command(
        "new", other := tmp_path / "other.h5", make_video("demo.mp4", np.zeros(60)), "--rate", 2
    )
    assert "a video or of images that the study lacks" in command("import", other, exported)[2]
    command("import", other, exported, "--video", "demo")
    assert moments(other) == moments(demo_path)


def test_bare_items_stand_for_the_times_of_one_video(demo_path, exported, command, tmp_path):
    command("new", fine := tmp_path / "fine.h5", "--items", 120, "--rate", 2)
    command("import", fine, exported)
    assert [time for _, time in moments(fine)] == [time for _, time in moments(demo_path)]
    command("new", short := tmp_path / "short.h5", "--items", 60, "--rate", 2)
    assert "--count-from 0" in command("import", short, exported)[2]
    assert "7 new answers" in command("import", short, exported, "--count-from", 0)[1]


def test_names_that_hold_only_a_number_are_refused_once_numbers_may_have_shifted(
    demo_path, command, table, make_video
):
    file = table(
        "Input.Reference,Input.A,Input.B,Answer.choice",
        [[*(f"item_00000{k}.jpg" for k in (1, 2, 3)), "optionA"]],
    )
    assert "1 new answer" in command("import", demo_path, file, "--dry-run")[1]
    command("add", demo_path, make_video("next.mp4", np.zeros(9)))
    command("remove", demo_path, "demo")
    assert "--frames" in command("import", demo_path, file)[2]


def test_a_replaced_image_never_appears_under_the_old_answers(command, tmp_path):
    (folder := tmp_path / "pics").mkdir()
    for k in range(4):
        cv2.imwrite(str(folder / f"{k}.bmp"), np.full((8, 8, 3), 60 * k, np.uint8))
    command("new", study := tmp_path / "s.h5", folder)
    first = (folder / "2.bmp").read_bytes()
    cv2.imwrite(str(folder / "2.bmp"), np.full((8, 8, 3), 7, np.uint8))  # of the same size
    shutil.rmtree(study.with_suffix(".media"))
    assert "2.bmp is not the picture" in command("frames", study, tmp_path / "frames")[2]
    (folder / "2.bmp").write_bytes(first)
    assert command("frames", study, tmp_path / "frames")[0] == 0
    assert tercet.open(study).frame(2).mean() == pytest.approx(120, abs=2)


def test_plain_numbers_are_asked_about_once_a_video_has_gone(demo_path, command, table, make_video):
    command("add", demo_path, make_video("next.mp4", np.zeros(9)))
    command("remove", demo_path, "demo")
    assert (
        "shifted" in command("import", demo_path, table("reference,nearer,farther", [[0, 1, 2]]))[2]
    )


def test_answers_pass_between_a_video_and_a_study_of_its_frames(
    demo_path, exported, command, tmp_path
):
    command("frames", demo_path, tmp_path / "frames")
    command("new", images := tmp_path / "images.h5", tmp_path / "frames")
    assert "7 new answers" in command("import", images, exported)[1]
    command("export", images, tmp_path / "back.csv", "--format", "answers")
    assert (
        "Left out 7: already in the study" in command("import", demo_path, tmp_path / "back.csv")[1]
    )
