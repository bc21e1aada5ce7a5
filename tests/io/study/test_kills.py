"""SIGKILL at random moments. Each victim is forked from one warm process, so that it is quick."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and SIGKILL")


def kill_rounds(job, rounds, *paths):
    script = Path(__file__).with_name("victim.py")
    arguments = [sys.executable, script, job, str(rounds), *paths]
    output = subprocess.run(arguments, capture_output=True, text=True, cwd=script.parents[3])
    assert output.returncode == 0, output.stderr
    return json.loads(output.stdout)


@pytest.mark.slow
def test_200_kills_while_answering_lose_no_acknowledged_answer(demo_path):
    rounds = kill_rounds("answer", 200, demo_path)
    assert sum(each["killed"] for each in rounds) == 200
    assert sum(each["acknowledged"] for each in rounds) > 200
    assert [each["lost"] for each in rounds] == [0] * 200


def test_a_kill_during_extraction_is_resumed(make_video, tmp_path):
    from tercet.study import Construct, Settings
    from tercet.workflow.setup.create import new_study
    from tercet.workflow.sources.preparing import prepare, videos_to_prepare

    video = make_video("clip.mp4", np.linspace(0, 1, 30))
    new_study(tmp_path / "s.h5", [video], [Construct("c")], Settings(rate=5)).close()
    assert any(each["killed"] for each in kill_rounds("extract", 5, tmp_path / "s.h5"))
    with StudyStore(tmp_path / "s.h5") as store:
        prepare(store)
    assert store.study.items["time_s"] == pytest.approx(np.arange(150) / 5)
    assert not videos_to_prepare(store.path, store.study)


@pytest.mark.slow
def test_a_kill_during_an_import_or_a_merge_leaves_all_or_nothing(demo_path, tmp_path, command):
    rows = np.random.default_rng(0).random((20_000, 60)).argsort()[:, :3]
    table, copy = tmp_path / "answers.csv", tmp_path / "copy.h5"
    np.savetxt(table, rows, "%d", ",", header="reference,nearer,farther", comments="")
    copy.write_bytes(demo_path.read_bytes())
    assert command("import", copy, table)[0] == 0
    for job, source in (("import", table), ("merge", copy)):
        rounds = kill_rounds(job, 12, demo_path, source)
        assert any(each["killed"] for each in rounds)
        assert {each["answers"] for each in rounds} <= {0, 20_000}


def test_a_kill_during_an_export_leaves_the_old_file_or_the_new(demo_path, tmp_path, command):
    rows = np.random.default_rng(0).random((20_000, 60)).argsort()[:, :3]
    table, out = tmp_path / "answers.csv", tmp_path / "out.csv"
    np.savetxt(table, rows, "%d", ",", header="reference,nearer,farther", comments="")
    command("import", demo_path, table)
    rounds = kill_rounds("export", 12, demo_path, out)
    assert any(each["killed"] for each in rounds)
    assert {each["lines"] for each in rounds} <= {1, 20_001}
    assert len(read_study(demo_path).answers) == 20_000
