"""What Windows and macOS need. Run under Windows, these meet the real thing."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tercet.io import atomic
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.workflow.lab.packs import make_pack, pack_folder

ROOT = Path(__file__).parents[2]
READER = """
import sys, tercet
print(flush=True)
while True:
    tercet.open(sys.argv[1])
"""


def test_every_answer_is_saved_while_another_process_keeps_opening_the_study(demo_path, answer_as):
    command = [sys.executable, "-c", READER, demo_path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as reader:
        try:
            reader.stdout.readline()
            for sitting in range(10):
                with StudyStore(demo_path) as store:
                    answer_as(store, f"person {sitting}", 100)
                assert not store._saved.block.holds_changes  # closing rewrote the file
            assert reader.poll() is None
        finally:
            reader.kill()
    assert len(read_study(demo_path).answers) == 1000


@pytest.mark.parametrize(("patience_s", "content"), [(30, b"new"), (0.02, b"old")])
def test_a_held_file_is_tried_again_briefly(tmp_path, monkeypatch, patience_s, content):
    (path := tmp_path / "held").write_bytes(b"old")
    refusals, replace = [], os.replace

    def refuse_while_held(*names):
        if content == b"old" or len(refusals) < 3:
            refusals.append(names)
            raise PermissionError(13, "Access is denied")
        replace(*names)

    monkeypatch.setattr(atomic, "PATIENCE_S", patience_s)
    monkeypatch.setattr(os, "replace", refuse_while_held)
    try:
        with atomic.replacing(path) as file:
            file.write(b"new")
    except atomic.WriteError as error:
        assert "another program holds the file" in str(error)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


def test_a_mac_is_asked_to_empty_the_drives_cache(demo_store, answer_as, monkeypatch):
    calls = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, command: calls.append(command))
    answer_as(demo_store, "one", 1)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    answer_as(demo_store, "one", 3)
    assert calls == [51] * 3


def test_redirected_output_takes_any_letter(demo_path, answer_as):
    with StudyStore(demo_path) as store:
        answer_as(store, "Łukasz α", 1)
    command = [sys.executable, "-m", "tercet", "annotators", demo_path]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Łukasz α" in subprocess.check_output(command, cwd=ROOT, env=windows).decode()


def test_a_pack_adds_little_to_a_path(demo_store, tmp_path):
    name = "A very long name of an annotator, with a title and a group"
    folder = pack_folder(tmp_path / "Arousal in couples' talks, second wave.h5", name)
    make_pack(demo_store, name, folder)
    assert max(len(str(file.relative_to(tmp_path))) for file in folder.rglob("*")) <= 90
