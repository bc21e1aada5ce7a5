"""An output replaces only an earlier output of its own kind, unless the user says so."""

import sys

import h5py
import pytest

from tercet.io.formats.writers import WRITERS
from tercet.io.study.store import StudyStore

USERS_OWN = b"reference,nearer,farther,annotator\r\n0,1,2,one\r\n"
COMMANDS = {
    **{
        f"{name}{form.suffixes[0]}": ["export", "STUDY", "OUT", "--format", name]
        for name, form in WRITERS.items()
    },
    "plot.png": ["plot", "STUDY", "OUT"],
    "plot.svg": ["plot", "STUDY", "OUT"],
    "report.html": ["report", "STUDY", "OUT"],
    "frames.csv": ["frames", "STUDY", "FOLDER"],
    "attributes.csv": ["attributes", "STUDY", "--count", 1, "--out", "OUT"],
    "followed.csv": ["attributes", "STUDY", "--count", 1, "--followed", "OUT"],
    "fused.csv": ["fuse", "RATINGS", "--method", "mean", "--out", "OUT"],
    "simulation.csv": [
        "simulate",
        "--frames",
        20,
        "--answers",
        30,
        "--repeats",
        1,
        "--processes",
        1,
        "--out",
        "OUT",
    ],
}


@pytest.fixture
def study(demo_path, answer_as, command, table):
    with StudyStore(demo_path) as store:
        answer_as(store, "one", 60)
    command("import", demo_path, table("sort,item,bin", [[1, k, 1 + k // 3] for k in range(6)]))
    return demo_path


@pytest.mark.parametrize("name", COMMANDS)
def test_each_output_replaces_its_like_and_nothing_else(
    study, command, table, tmp_path, name, themed_app
):
    out, ratings = tmp_path / name, table("time_s,a,b", [[k, k, k % 3] for k in range(9)], "r.csv")
    given = {"STUDY": study, "OUT": out, "FOLDER": tmp_path, "RATINGS": ratings}
    arguments = [given.get(word, word) for word in COMMANDS[name]]
    out.write_bytes(USERS_OWN)
    assert "--replace" in command(*arguments)[2]
    assert out.read_bytes() == USERS_OWN
    assert command(*arguments, "--replace")[0] == 0
    assert command(*arguments)[0] == 0


def test_not_another_kind_another_programs_hdf5_or_a_table_with_a_users_column(
    study, command, tmp_path
):
    with h5py.File(tmp_path / "theirs.h5", "w") as file:
        file["x"] = [1]
    command("export", study, tmp_path / "log.csv", "--format", "log")
    command("export", study, edited := tmp_path / "edited.csv")
    edited.write_bytes(edited.read_bytes().replace(b"\r\n", b",mine\r\n"))
    for name in ("theirs.h5", "log.csv", "edited.csv"):
        assert "already exists" in command("export", study, tmp_path / name)[2]
    assert "never overwrites" in command("export", study, study, "--replace")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="links need an administrator")
def test_not_through_a_link(study, command, tmp_path):
    (tmp_path / "mine.csv").write_bytes(USERS_OWN)
    (tmp_path / "link.csv").symlink_to(tmp_path / "mine.csv")
    assert "already exists" in command("export", study, tmp_path / "link.csv")[2]
    (tmp_path / "film.csv").symlink_to(study.with_suffix(".mp4"))
    assert "never overwrites" in command("export", study, tmp_path / "film.csv", "--replace")[2]


def test_no_file_of_several_is_written_if_one_name_is_taken(study, command, make_video, tmp_path):
    command("add", study, make_video("second.mp4", [0, 1, 0]))
    (tmp_path / "out_second.csv").write_bytes(USERS_OWN)
    assert (
        "out_second.csv already exists"
        in command("export", study, tmp_path / "out.csv", "--per-video")[2]
    )
    assert not (tmp_path / "out_demo.csv").exists()
