"""The format_1 files were saved by release 1, with simulated answers. Never rewrite them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.lib.recfunctions import repack_fields

import tercet
from tercet.engine.results.measures import correlation
from tercet.io.atomic import WriteError
from tercet.io.study.file import read_study, saved_version
from tercet.io.study.store import StudyStore
from tercet.io.study.upgrades import upgraded
from tercet.study import Choice, Settings
from tercet.workflow.sitting.session import Session

FIXTURE = Path(__file__).with_name("format_1.h5")


@pytest.fixture
def old_study(tmp_path):
    return Path(shutil.copy(FIXTURE, tmp_path))


def test_a_version_1_study_opens_and_gives_its_label(old_study):
    study = tercet.open(old_study)
    assert (study.videos, study.constructs) == (["first", "zweites ü"], ["glow", "sorted"])
    assert (study.n_items, len(study.answers)) == (20, 242)
    assert [person["excluded"] for person in study.info()["annotators"]] == [False, False, True]
    label = study.label("glow")
    assert label.direction_known
    assert correlation(label.values, study.curves("glow")["truth"]) > 0.95


def test_answering_in_it_keeps_everything_that_it_held(old_study):
    with StudyStore(old_study) as store:
        Session(store, 0, "simulated 1").answer(Choice.LEFT)
    with h5py.File(FIXTURE) as before, h5py.File(old_study) as after:
        assert len(after["answers"]) == len(before["answers"]) + 1
        for name, table in before.items():
            old, new = table[()], after[name][: len(table)]
            for column in set(table.dtype.names or [...]) - {"changed_at"}:
                np.testing.assert_array_equal(new[column], old[column], err_msg=name)


def whole(study):
    """Each answer, ruling, sorted item and curve, by names that no merge renumbers."""
    fields = ["id", "time", "construct", "reference", "left", "right", "kind", "reason", "choice"]
    tables = (study.answers[fields], study.gold_answers[fields], study.members, study.retractions)
    rows = [{repr(row) for row in table.tolist()} for table in tables]
    return [*rows, {(curve.name, curve.values.tobytes()) for curve in study.curves}]


@pytest.mark.parametrize("upgraded_first", [(), ("lead",), ("lead", "pack")])
def test_a_version_1_pack_merges_with_nothing_lost(tmp_path, command, upgraded_first):
    files = {
        name: Path(shutil.copy(FIXTURE.with_name(f"format_1_{name}.h5"), tmp_path))
        for name in ("lead", "pack")
    }
    lead, pack = (read_study(file) for file in files.values())
    assert all(theirs - ours for ours, theirs in zip(whole(lead), whole(pack), strict=True))
    for name in upgraded_first:
        assert command("set", files[name], "block=7")[0] == 0
    assert command("merge", *files.values())[0] == 0
    merged = read_study(files["lead"])
    assert saved_version(files["lead"]) == 3
    assert whole(merged) == [a | b for a, b in zip(whole(lead), whole(pack), strict=True)]
    names = [person.name for person in merged.annotators]
    assert names == ["simulated 1", "simulated 2", "simulated 3"]
    from_pack = ~np.isin(merged.answers["id"], lead.answers["id"])
    assert set(merged.answers["annotator"][from_pack]) == {1}
    label = tercet.open(files["lead"]).label("glow")
    assert correlation(label.values, merged.curves[0].values) > 0.95


def test_the_old_file_is_kept_once_and_never_rolls_away(old_study, monkeypatch):
    monkeypatch.setattr("tercet.io.study.store.BACKUP_EVERY_S", -1)
    StudyStore(old_study).close()
    assert tercet.open(old_study).info()["format_version"] == 1
    for _ in range(8):
        with StudyStore(old_study) as store:
            Session(store, 0, "simulated 1").answer(Choice.LEFT)
    (kept,) = old_study.with_suffix(".backups").glob("format-1_*.h5")
    assert kept.read_bytes() == FIXTURE.read_bytes()
    assert tercet.open(old_study).info()["format_version"] == 3


def test_without_room_for_the_backup_the_old_file_stays(old_study):
    old_study.with_suffix(".backups").write_text("a file where the folder should be")
    with StudyStore(old_study) as store, pytest.raises(WriteError):
        Session(store, 0, "simulated 1").answer(Choice.LEFT)
    assert old_study.read_bytes() == FIXTURE.read_bytes()


def rewrite(path, name, change):
    with h5py.File(path, "r+") as file:
        rows = change(file[name][()])
        del file[name]
        file[name] = rows


def test_columns_are_read_by_name_and_a_missing_setting_takes_its_default(old_study):
    before = read_study(old_study)
    for name in ("answers", "items", "constructs"):
        rewrite(old_study, name, lambda rows: repack_fields(rows[list(rows.dtype.names[::-1])]))
    assert read_study(old_study).answers.tobytes() == before.answers.tobytes()
    rewrite(old_study, "settings", lambda rows: repack_fields(rows[["seed", "rate"]]))
    after = read_study(old_study)
    assert after.items.tobytes() == before.items.tobytes()
    assert (after.constructs, after.settings) == (before.constructs, Settings())


@pytest.mark.parametrize("table", ["answers", "rulings"])
@pytest.mark.parametrize("column", ["kind", "reason", "choice"])
def test_an_answer_that_this_release_does_not_know_is_refused(old_study, command, table, column):
    def change(rows):
        rows[column][0] = 42
        return rows

    rewrite(old_study, table, change)
    status, _, error = command("export", old_study, old_study.with_suffix(".csv"))
    assert (status, f"{column} (42)" in error, "Update Tercet" in error) == (1, True, True)


def test_each_later_version_takes_its_step_in_turn(monkeypatch):
    steps = [lambda tables, _, n=n: {"steps": [*tables["steps"], n]} for n in (1, 2, 3)]
    monkeypatch.setattr("tercet.io.study.upgrades.STEPS", steps)
    taken = [upgraded({"steps": []}, version, "id")["steps"] for version in (1, 3, 4)]
    assert taken == [[1, 2, 3], [3], []]


def test_codes_and_the_later_settings_are_the_same_before_and_after_upgrading(tmp_path, command):
    lead, pack = (
        Path(shutil.copy(FIXTURE.with_name(f"format_1_{name}.h5"), tmp_path))
        for name in ("lead", "pack")
    )
    before = read_study(lead)
    assert {p.code for p in read_study(pack).annotators} <= {p.code for p in before.annotators}
    command("merge", lead, pack)
    after = read_study(lead)
    assert [p.code for p in after.annotators] == [p.code for p in before.annotators]
    with h5py.File(FIXTURE.with_name("format_1_lead.h5")) as one, h5py.File(pack) as other:
        later = max(one["settings"][0], other["settings"][0], key=lambda row: row["changed_at"])
    assert (after.settings.quota, after.settings.block) == (later["quota"], later["block"])


def test_the_name_of_a_curve_that_was_removed_earlier_goes(old_study):
    rewrite(old_study, "curves_values", lambda values: values * np.nan)
    assert [curve.name[:8] for curve in read_study(old_study).curves] == ["removed:"]
