"""Saving an answer in place."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

from tercet.io.study import store as store_module
from tercet.io.study.backups import backups_of
from tercet.io.study.file import DamagedStudyError, read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice, Construct, Settings, blank_answers
from tercet.workflow.setup.create import new_study
from tercet.workflow.sitting.session import Session


def held(study):
    return [rows.tobytes() for rows in (study.answers, study.members, study.retractions)]


@pytest.mark.parametrize("change", ["answer", "sort", "undo"])
@pytest.mark.slow
def test_a_write_cut_short_at_any_byte_loses_nothing_that_was_saved(
    demo_store, sorting_path, change, tmp_path
):
    with StudyStore(sorting_path) as sorting:
        store = sorting if change == "sort" else demo_store
        session, response = (
            Session(store, 0, "one"),
            (0, 1) * 10 if change == "sort" else Choice.LEFT,
        )
        for _ in range(3):
            session.answer(response)
        old, before = store.path.read_bytes(), held(store.study)
        session.undo() if change == "undo" else session.answer(response)
        new, after = store.path.read_bytes(), held(store.study)
    first, last = np.flatnonzero(np.frombuffer(old, "u1") != np.frombuffer(new, "u1"))[[0, -1]]
    assert last - first < 500
    cut = tmp_path / "cut.h5"
    for at in range(first + 1, last + 1):
        # A disk may also write the later part first.
        for content in (new[:at] + old[at:], old[:at] + new[at:]):
            cut.write_bytes(content)
            assert held(read_study(cut)) == before
    with StudyStore(cut) as store:
        Session(store, 0, "one").answer(response)
        assert len(read_study(cut).answers) == 4
    cut.write_bytes(new)
    assert held(read_study(cut)) == after


def test_damage_to_an_earlier_answer_is_an_error_and_not_a_loss(demo_store, answer_as, tmp_path):
    answer_as(demo_store, "one", 6)
    content = bytearray(demo_store.path.read_bytes())
    content[content.index(demo_store.study.answers[3].tobytes()) + 30] ^= 1
    (tmp_path / "damaged.h5").write_bytes(content)
    with pytest.raises(DamagedStudyError):
        read_study(tmp_path / "damaged.h5")


def test_a_snapshot_made_by_a_hard_link_stays_as_it_was(demo_store, answer_as, tmp_path):
    answer_as(demo_store, "one", 3)
    os.link(demo_store.path, tmp_path / "snapshot.h5")
    answer_as(demo_store, "one", 3)
    assert len(read_study(tmp_path / "snapshot.h5").answers) == 3


def bytes_written():
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])


@pytest.mark.skipif(sys.platform != "linux", reason="asks Linux what was written")
@pytest.mark.slow
def test_an_answer_writes_little_in_the_large_study(tmp_path, rng, monkeypatch):
    """Long enough for the block to fill, with a backup as often as at 3 s an answer."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
    rows = blank_answers(150_000)
    rows["reference"], rows["left"], rows["right"] = rng.integers(36_000, size=(3, len(rows)))
    rows["annotator"] = rows["choice"] = 0
    path, n_answers = tmp_path / "large.h5", 4_500
    with new_study(path, [], [Construct("c")], Settings(), n_items=36_000) as store:
        store.update(lambda study: study.with_annotators(["one"])[0].with_answers(rows))
        before, size = bytes_written(), path.stat().st_size
        for count in range(n_answers):
            monkeypatch.setattr(store_module, "BACKUP_EVERY_S", -1 if count % 100 == 99 else 1e9)
            row = rows[:1].copy()
            row["id"] = count
            store.update(lambda study, row=row: study.with_answers(row))
        assert path.stat().st_size > size > 8_000_000
        assert held(read_study(path)) == held(read_study(backups_of(path)[0])) == held(store.study)
    each = (bytes_written() - before) / n_answers
    print(f"{each:.0f} bytes an answer")
    assert each < 64_000
