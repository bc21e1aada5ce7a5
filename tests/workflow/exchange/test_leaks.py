"""What leaves the lab is searched, byte by byte, for what should have stayed."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tercet.io.formats.writers import WRITERS
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Curve, name_key
from tercet.study.codes import code_for
from tercet.workflow.exchange.importing import ImportOptions, read_files, with_files
from tercet.workflow.exchange.numbering import Numbering

MARK = "zqxmark"


@pytest.mark.slow
def test_packs_and_coded_files_hold_no_name_folder_or_removed_video(
    command, make_video, answer_as, table, tmp_path, themed_app
):
    (home := tmp_path / f"{MARK}-home").mkdir()
    (out := tmp_path / "out").mkdir()
    study = home / "lab.h5"
    (tmp_path / f"{MARK}-films").mkdir()
    kept = make_video(f"{MARK}-films/kept.mp4", np.linspace(0, 1, 60))
    earlier, removed = (make_video(f"{MARK}-{k}.mp4", [k / 7, k / 9, k / 11]) for k in (1, 2))
    command("new", study, earlier, "--clips", 1)
    study.unlink()
    command("new", study, removed, kept, "--clips", 1)
    media = study.with_suffix(".media")
    own = f"{read_study(study).videos[1].key}-1hz"
    foreign = [file.read_bytes() for file in media.glob("*/*") if file.parent.name != own]
    assert len(foreign) >= 8
    command("remove", study, f"{MARK}-2")
    with StudyStore(study) as store:
        for name in (f"{MARK} one", f"{MARK} two", f"{MARK} three", f"{MARK} four"):
            answer_as(store, name, 40)
        store.update(lambda old: old.with_curve(Curve(f"{MARK}'s slider", 0, np.arange(60.0))))
    sorts = table(
        "sort,item,bin,annotator",
        [[1, k, 1 + k // 3, f"{MARK} worker"] for k in range(6)],
        f"{MARK}.csv",
    )
    for change in (
        ("import", sorts, "--count-from", 0),
        ("rename", f"{MARK} two", f"{MARK} second"),
        ("rename", f"{MARK} four", f"{MARK} one", "--join"),
        ("exclude", f"{MARK} three"),
        ("pack", f"{MARK} one"),
        ("pack", "outsider", "--out", out / "pack"),
        ("report", out / "report.html", "--codes"),
        ("plot", out / "plot.svg", "--codes", "--annotator", f"{MARK} one"),
        ("attributes", "--count", 1, "--followed", out / "followed.csv", "--codes"),
        ("crowd", out / "round", "--people", 1, "-n", 2),
        ("crowd", out / "jatos", "--people", 1, "-n", 2, "--jatos"),
        *(
            ("export", out / f"{name}{form.suffixes[0]}", "--format", name, "--codes")
            for name, form in WRITERS.items()
            if not form.is_key
        ),
    ):
        status, _, error = command(change[0], study, *change[1:])
        assert status == 0, error
    secrets = [MARK.encode(), str(tmp_path).encode(), read_study(study).id.encode(), *foreign]
    assert MARK.encode() in study.read_bytes()
    for file in (file for file in out.rglob("*") if file.is_file()):
        content = file.read_bytes()
        assert not [secret[:20] for secret in secrets if secret in content], file

    # Whoever holds the pack and guesses a name can make neither its code nor its answers' ids.
    pack = read_study(out / "pack" / "pack.h5")
    assert code_for(pack.id, name_key(f"{MARK} one")) not in {p.code for p in pack.annotators}
    empty = replace(pack, answers=pack.answers[:0], members=pack.members[:0])
    assert (
        with_files(empty, read_files([sorts]), ImportOptions(numbering=Numbering(0)))[0].answers[
            "id"
        ][0]
        not in pack.answers["id"]
    )


def test_a_code_stays_with_its_person_and_the_key_says_whose_it_is(
    demo_path, command, answer_as, tmp_path
):
    def key(study):
        command("export", study, tmp_path / "key.csv", "--format", "key")
        with (tmp_path / "key.csv").open() as file:
            return {row["annotator"]: row["code"] for row in csv.DictReader(file)}

    copy = shutil.copy(demo_path, tmp_path / "copy.h5")
    for study, names in ((copy, ("early", "Both")), (demo_path, ("both", "late"))):
        with StudyStore(study) as store:
            for name in names:
                answer_as(store, name, 3)
    before = key(demo_path) | {"early": key(copy)["early"]}
    command("merge", demo_path, copy)
    assert key(demo_path) == before
    command("export", demo_path, tmp_path / "answers.csv", "--format", "answers", "--codes")
    assert (tmp_path / "answers.csv").read_text().count(before["late"]) == 3
