"""No frame is misplaced, and items need not be video."""

import csv
import shutil

import numpy as np
import pytest

import tercet
from tercet.io.media.opencv import cv2
from tercet.workflow.results.evidence import segments_of

PLAIN = "reference,nearer,farther"
MTURK = "Input.Reference,Input.A,Input.B,Answer.choice"


def turk(*items, name="{}.png"):
    return [*(name.format(item) for item in items), "optionA"]


@pytest.fixture
def images(tmp_path):
    """A folder of grey images, each as bright as ten times its place in `names`."""

    def make(*names):
        folder = tmp_path / "faces ä"
        folder.mkdir()
        for place, name in enumerate(names):
            cv2.imencode(".png", np.full((24, 32, 3), 10 * place, np.uint8))[1].tofile(
                folder / name
            )
        (folder / "notes.txt").write_text("not an image")
        return folder

    return make


@pytest.mark.parametrize(
    ("header", "rows", "options", "first"),
    [
        (PLAIN, [[2, 3, 4]], {}, [2, 3, 4]),
        (PLAIN, [[2, 3, 60]], {}, [1, 2, 59]),
        (PLAIN, [[2, 3, 4]], {"count_from": 1}, [1, 2, 3]),
        (MTURK, [turk(0, 3, 4)], {}, [0, 3, 4]),
        (MTURK, [turk(2, 3, 60, name="https://example.org/1/frame_{:04}.JPG?v=2")], {}, [1, 2, 59]),
        (MTURK, [turk(2, 3, 4)], {"count_from": 0}, [2, 3, 4]),
        (MTURK, [turk(1, 2, 3)] * 10, {}, [0, 1, 2]),
        (MTURK, [turk(2, 3, 4, name="item_{:06}.jpg")], {}, [2, 3, 4]),
    ],
)
def test_counting_is_worked_out(demo_path, table, header, rows, options, first):
    study = tercet.open(demo_path)
    study.import_answers(table(header, rows), **options)
    assert study.triplets()[0].tolist() == first


@pytest.mark.parametrize(
    ("header", "rows", "remedy"),
    [
        (MTURK, [turk(2, 3, 4)], "--count-from 0 or --count-from 1"),
        (PLAIN, [[1, 2, 3]] * 10, "--count-from 0 or --count-from 1"),
        (MTURK, [turk("cat", "dog", "owl")], "--frames"),
        (PLAIN, [[0, 3, 60]], "outside the 60 items"),
    ],
)
def test_doubt_stops_the_import(demo_path, table, command, header, rows, remedy):
    assert remedy in command("import", demo_path, table(header, rows))[2]
    assert not len(tercet.open(demo_path).answers)


def test_files_imported_together_count_alike(demo_path, table):
    study = tercet.open(demo_path)
    study.import_answers(table(MTURK, [turk(2, 3, 4)]), table(MTURK, [turk(7, 8, 60)], "b.csv"))
    assert study.triplets().tolist() == [[1, 2, 3], [6, 7, 59]]


def test_a_frame_list_beside_the_file_places_its_pictures(demo_path, table):
    study, file = tercet.open(demo_path), table(MTURK, [turk(2, 3, 4)])
    table("file,time_s", [["2.png", 30], ["3.png", 10], ["4.png", 20.5]], "frames.csv")
    with pytest.raises(tercet.InputError, match=r"row 4.*20\.5 s, where the study has no frame"):
        study.import_answers(file)
    table("file,time_s", [["2.png", 30], ["3.png", 10], ["4.png", 20]], "frames.csv")
    study.import_answers(file)
    assert study.triplets().tolist() == [[30, 10, 20]]


def test_numbers_need_a_video_where_the_study_has_several(demo_path, table, command, make_video):
    command("add", demo_path, make_video("second.mp4", np.linspace(0, 1, 6)))
    file = table(PLAIN, [[0, 1, 5]])
    assert "--video NAME" in command("import", demo_path, file)[2]
    command("import", demo_path, file, "--video", "second")
    assert tercet.open(demo_path).triplets().tolist() == [[60, 61, 65]]


def test_salmon_goes_by_file_names_whatever_the_order_of_its_list(demo_path, table):
    header = "head,left,right,winner,head_filename,winner_filename,loser_filename"
    study = tercet.open(demo_path)
    study.import_answers(table(header, [[0, 1, 2, 2, "1.png", "60.png", "10.png"]]))
    assert study.triplets().tolist() == [[0, 59, 9]]


def test_named_items_keep_their_names_and_have_no_time(bare, table, simulated, tmp_path):
    study = tercet.open(bare(61))
    names = [f"=face{item + 100}.png" for item in range(60)]
    rows = [[names[item] for item in row] for row in simulated(900)]
    study.import_answers(table(PLAIN, rows[:5]))
    study.import_answers(table(PLAIN, [[name.upper() for name in row] for row in rows[5:]]))
    assert segments_of(study.records) == ()
    named = np.char.lower(np.array(study.records.item_names)[study.triplets()])
    assert named.tolist() == rows

    study.export(tmp_path / "label.csv", "ste")
    label = list(csv.DictReader((tmp_path / "label.csv").read_text().splitlines()))
    assert {row["item"].lower() for row in label[:60]} == {f"'{name}" for name in names}
    assert {row["time_s"] for row in label} == {""}
    assert label[60]["label"] == ""
    with pytest.raises(tercet.InputError, match="no time order"):
        study.export(tmp_path / "label.arff")
    with pytest.raises(tercet.InputError, match="--items 63"):
        study.import_answers(table(PLAIN, [["a", "b", "c"]]))
    with pytest.raises(tercet.InputError, match="only by name"):
        study.import_answers(table(PLAIN, [[0, 1, 2]]))

    study.export(tmp_path / "out.csv", format="answers")
    again = tercet.open(bare(61, name="again.h5"))
    again.import_answers(tmp_path / "out.csv")
    assert again.records.item_names == study.records.item_names
    assert (again.triplets() == study.triplets()).all()


def test_any_numbers_can_be_names(bare, table):
    study = tercet.open(bare(3))
    study.import_answers(table(PLAIN, [[1050, 7, 300]]), by_name=True)
    assert study.records.item_names == ("7", "300", "1050")
    assert study.triplets().tolist() == [[2, 0, 1]]


def test_a_folder_of_images_is_a_study(images, table, command, tmp_path):
    folder, path = images("a2.png", "a10.png", "b.png", "c.png"), tmp_path / "faces.h5"
    assert command("new", path, folder)[0] == 0
    study = tercet.open(path)
    assert study.records.item_names == ("a2.png", "a10.png", "b.png", "c.png")
    assert segments_of(study.records) == ()
    study.import_answers(table(PLAIN, [["photos/B.PNG", "photos/a10", "photos/a2.jpg"]]))
    assert study.triplets().tolist() == [[2, 1, 0]]
    with pytest.raises(tercet.InputError, match=r'row 2.*"d\.png" is not the name of an item'):
        study.import_answers(table(PLAIN, [["b.png", "c.png", "d.png"]]))

    # Lost frames come back by name, although the folder has grown.
    shutil.rmtree(tmp_path / "faces.media")
    shutil.copy(folder / "c.png", folder / "a1.png")
    assert command("frames", path, tmp_path / "frames")[0] == 0
    assert [round(study.frame(item).mean(), -1) for item in range(4)] == [0, 10, 20, 30]


def test_a_number_may_be_an_images_name_or_its_place(images, table, command, tmp_path):
    path, file = tmp_path / "faces.h5", table(PLAIN, [[1, 2, 3]])
    command("new", path, images("1.png", "2.png", "3.png", "4.png"), "--ordered")
    assert "--by-name or --count-from" in command("import", path, file)[2]
    command("import", path, file, "--by-name")
    study = tercet.open(path)
    assert (study.triplets().tolist(), segments_of(study.records)) == ([[0, 1, 2]], (4,))


def test_a_damaged_image_leaves_no_study(images, command, tmp_path):
    folder = images("a.png", "b.png", "c.png")
    (folder / "b.png").write_bytes(b"broken")
    assert "b.png" in command("new", tmp_path / "faces.h5", folder)[2]
    assert not (tmp_path / "faces.h5").exists()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["happy/1.png", "sad/1.png", "sad/2.png"], ["calm/1.png", "calm/2.png", "calm/3.png"]),
        (["Mr.Bean", "a", "A"], ["Mr.Big", "b", "c"]),
    ],
)
def test_names_that_look_alike_stay_apart(bare, table, first, second):
    study = tercet.open(bare(6))
    for row in (first, second):
        study.import_answers(table(PLAIN, [row]))
    assert np.array(study.records.item_names)[study.triplets()].tolist() == [first, second]


def test_an_accent_matches_however_it_is_stored(images, table, command, tmp_path):
    command("new", tmp_path / "faces.h5", images("a.png", "b.png", "ze\u0301.png"))
    study = tercet.open(tmp_path / "faces.h5")
    study.import_answers(table(PLAIN, [["z\xe9.png", "a.png", "b.png"]]))
    assert study.triplets().tolist() == [[2, 0, 1]]
