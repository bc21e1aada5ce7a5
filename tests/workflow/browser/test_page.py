"""The page in real Chromium."""

import os
import re
import zipfile
from contextlib import ExitStack

import numpy as np
import pytest
import soundfile

from tercet.io.media.opencv import cv2
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice, Kind
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.sitting.phrases import ENGLISH, with_phrases
from tests.gui.pages.test_own_words import translated
from tests.io.media.timecode import AWKWARD, shown_ms
from tests.workflow.browser.jatos_stand_in import Jatos
from tests.workflow.browser.visitors import CHROMIUM, Files, chromium, response_by, serving

# Where one is asked for, as in CI, its lack is a failure.
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or "TERCET_CHROMIUM" in os.environ), reason="Chromium is not installed"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a pack from disk or a server. Checks that nothing failed, or went elsewhere."""
    with ExitStack() as stack:
        faults, addresses = [], {}

        def open_pack(folder, served=False, touch=False, query="", handler=Files):
            if served and folder not in addresses:
                addresses[folder] = stack.enter_context(serving(folder, handler))
            home = addresses[folder] if served else f"{folder.as_uri()}/"
            size = {"width": 820, "height": 1100} if touch else {"width": 1366, "height": 700}
            context = stack.enter_context(browser.new_context(viewport=size, has_touch=touch))
            context.set_default_timeout(20_000)
            own = (home, "blob:", "data:")
            context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
            context.on("weberror", lambda failure: faults.append(failure.error.stack))
            page = context.new_page()
            page.goto(f"{home}index.html{query}")
            return page

        yield open_pack
    assert not faults


@pytest.fixture
def pack(command, make_video, tmp_path):
    """Of 24 ever brighter frames."""

    def make(task, *settings, source=None, options=(), people=2, questions=6):
        study, source = tmp_path / "s.h5", source or make_video("v.mp4", np.linspace(0, 1, 24))
        command("new", study, source, "--questions", task, "--construct", "glow")
        assert command("set", study, "practice=0", *settings)[0] == 0
        size = ("--people", people, "--questions", questions)
        assert command("crowd", study, tmp_path / "pack", *size, *options)[0] == 0
        return tmp_path / "pack"

    return make


def sit_down(page, name="one", number=2):
    page.get_by_label("Your name or code").fill(name)
    page.get_by_label("The number").fill(str(number))
    page.keyboard.press("Enter")


def to_question(page):
    """Through any pages of text. False at the last page."""
    while (
        page.wait_for_selector(".question, form.card button").evaluate("e => e.tagName") == "BUTTON"
    ):
        if page.locator("h1").inner_text() == "Thank you":
            return False
        page.locator("button.primary").click()
    return True


def figures(page):
    """In the question's own order, whichever way they are laid out."""
    shown = page.locator("figure").all()
    return sorted(
        shown, key=lambda f: f.locator("figcaption span").inner_text().replace("Reference", "0")
    )


def answer(page, touch=False):
    """By the pixels on screen alone."""
    shown = figures(page)
    looks = [f.locator(".frame").screenshot(type="jpeg") for f in shown]
    images = [cv2.imdecode(np.frombuffer(look, np.uint8), 0) for look in looks]
    values = [int(image[len(image) // 2, image.shape[1] // 2]) for image in images]
    if len(shown) > 3:
        places, keys = np.argsort(values)[:-1], "1234"
    else:
        places, keys = [response_by("", values) - 2], ("ArrowLeft", "ArrowRight")
    for place in places:
        shown[place].locator(".frame").tap() if touch else page.keyboard.press(keys[place])


def imported(page, command, tmp_path):
    with page.expect_download() as download:
        page.locator("button.primary").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert command("import", tmp_path / "s.h5", file)[0] == 0
    return read_study(tmp_path / "s.h5")


def assert_brighter_first(study):
    for kind in map(KINDS.get, set(study.answers["kind"])):
        for row, _ in kind.as_known(study, kind.among(study.standing)):
            if kind.code == Kind.TRIPLET:
                assert abs(row[0] - row[1]) <= abs(row[0] - row[2])
            else:
                assert list(row) == sorted(row, reverse=True)


@pytest.mark.parametrize("task", ["triplets", "pairs", "rankings"])
@pytest.mark.parametrize("served", [False, True], ids=["disk", "server"])
def test_by_keyboard_and_by_touch_with_a_reload_midway(
    task, served, pack, visit, command, tmp_path
):
    folder = pack(task, questions=4)
    for number, touch in ((1, False), (2, True)):
        page, count = visit(folder, served, touch), 0
        sit_down(page, f"person {number}", number)
        while to_question(page):
            answer(page, touch)
            if (count := count + 1) == 2:
                page.reload()
        study = imported(page, command, tmp_path)
    assert np.bincount(study.answers["annotator"]).tolist() == [4, 4]
    assert [visit.finished for visit in study.visits] == [True, True]
    assert_brighter_first(study)


def test_a_tap_leaves_no_tint_on_the_next_question(pack, visit):
    page = visit(pack("rankings"), touch=True)
    sit_down(page)
    to_question(page)
    answer(page, touch=True)
    at_once = page.screenshot()
    page.reload()  # the same question, which no finger has touched
    to_question(page)
    assert at_once == page.screenshot()


def test_consent_practice_undo_marks_a_break_and_saving_midway(
    pack, visit, command, tmp_path, make_video
):
    words = '<img src=x onerror="fail()"> {name} </script>'
    command(
        "new", tmp_path / "s.h5", make_video("v.mp4", np.linspace(0, 1, 24)), "--construct", "glow"
    )
    command("sentinel", tmp_path / "s.h5", 1, 2, 22)
    settings = (
        "practice=1",
        "block=3",
        f"consent={words}",
        f"instructions={words}",
        "send_to=the lab",
    )
    page = visit(pack("triplets", *settings, source=tmp_path / "v.mp4", questions=30))
    sit_down(page)
    page.get_by_text("I do not agree").click()
    assert "Nothing was recorded" in page.inner_text("main")
    page.reload()
    sit_down(page, "<b>one</b>")
    assert words in page.inner_text("main")
    page.get_by_text("I agree").click()
    page.get_by_text("Welcome, <b>one</b>").wait_for()
    assert words in page.inner_text("main")
    to_question(page)
    answer(page)
    assert page.inner_text("footer.right").startswith("Correct")
    assert page.locator("figure.right").count() == 1
    page.keyboard.press("Enter")

    to_question(page)
    page.keyboard.down("ArrowDown")
    page.keyboard.down("ArrowDown")  # held
    page.keyboard.up("ArrowDown")
    page.get_by_text("1 of 30").wait_for()
    page.keyboard.press("Backspace")
    page.get_by_text("0 of 30").wait_for()
    page.keyboard.press("x")
    for _ in range(12):
        to_question(page)
        answer(page)
    to_question(page)
    page.keyboard.press("Escape")
    page.get_by_text("Stop for now").click()
    assert re.search(r"send the file answers-\S+ to the lab", page.inner_text("main"))
    study = imported(page, command, tmp_path)
    assert (
        study.real_answers["choice"].tolist().count(Choice.CANT_TELL) == len(study.retractions) == 1
    )
    assert study.times_shown(study.real_answers)[study.marks["item"]].tolist() == [1]
    assert (study.visits[0].finished, study.visits[0].n_answers) == (False, 13)

    again = page.context.new_page()  # as after a closed tab
    again.goto(page.url.partition("#")[0])
    page.close()
    again.keyboard.press("Enter")
    to_question(again)
    assert int(again.inner_text("footer").split()[0]) >= 13


def test_a_ranking_comes_back_to_be_corrected_by_dragging(pack, visit, command, tmp_path):
    page = visit(pack("rankings", questions=2))
    sit_down(page)
    for keys in ("123", ["Backspace"]):
        to_question(page)
        for key in keys:
            page.keyboard.press(key)
    page.get_by_text("Drag to correct").wait_for()
    page.locator(".slot").nth(3).drag_to(page.locator(".slot").nth(0))
    page.keyboard.press("Enter")
    page.get_by_text("1 of 2").wait_for()
    page.keyboard.press("ArrowDown")
    study = imported(page, command, tmp_path)
    assert study.members_of(study.standing[:1])[0]["bin"].tolist() == [2, 1, 0, 3]


@pytest.mark.parametrize(("medium", "served"), [("film", False), ("film", True), ("sound", True)])
def test_clips_play_in_turn_before_they_can_be_answered(
    medium, served, pack, visit, command, tmp_path
):
    soundfile.write(tmp_path / "talk.wav", 0.3 * np.sin(np.arange(48_000) / 5), 8000)
    source = AWKWARD / "video_starts_late.mp4" if medium == "film" else tmp_path / "talk.wav"
    page = visit(
        folder := pack("pairs", "clip_s=0.8", source=source, questions=1, people=2), served
    )
    sit_down(page)
    page.get_by_text("Begin").click()
    page.get_by_role("button", name="Play the sample").wait_for()
    to_question(page)
    page.keyboard.press("ArrowLeft")
    assert "Not yet" in page.inner_text(".status")
    page.locator("figure:nth-child(2).playing").wait_for()
    page.locator("figure.playing").wait_for(state="detached")
    lengths = page.evaluate("[...document.querySelectorAll('video')].map((v) => v.played.end(0))")
    names = page.evaluate("steps.find((step) => step.token).items.map(([name]) => name)")
    page.keyboard.press("ArrowRight")
    (row,) = imported(page, command, tmp_path).answers
    assert (row["choice"], row["clip_s"]) == (Choice.RIGHT, np.float32(0.8))
    for name, length, second in zip(names, lengths, row[["left", "right"]].item(), strict=True):
        assert length == pytest.approx(
            0.8 if 0 < second < 6 else 0.4 + 0.4 * (second == 6), abs=0.07
        )
        if medium == "film":
            first = cv2.VideoCapture(str(folder / "media" / f"{name}.mp4")).read()[1]
            assert shown_ms(first) == max(1000 * second - 400, 0)


def test_the_first_question_waits_only_for_its_own_pictures_and_tries_again(pack, visit):
    asked = []

    class Flaky(Files):
        def do_GET(self):
            asked.append(self.path)
            if self.path.endswith("jpg") and asked.count(self.path) == 1:
                self.send_error(503)
            else:
                super().do_GET()

    page = visit(pack("pairs", questions=100), served=True, handler=Flaky)
    sit_down(page)
    to_question(page)
    assert len({path for path in asked if path.endswith("jpg")}) <= 10
    assert "/shares/1.js" not in asked


def test_the_leads_wording_is_all_that_is_read(pack, visit, command, make_video, tmp_path):
    command(
        "new", tmp_path / "s.h5", make_video("v.mp4", np.linspace(0, 1, 24)), "--construct", "כאב"
    )
    with StudyStore(tmp_path / "s.h5") as store:
        store.update(
            lambda study: with_phrases(study, {k: translated(v) for k, v in ENGLISH.items()})
        )
    page = visit(pack("triplets", "practice=1", source=tmp_path / "v.mp4", people=1, questions=1))
    seen = [page.inner_text("main")]
    page.keyboard.type("7")
    for key in ("Enter", "Enter", "ArrowLeft", "Enter", "Enter", "ArrowLeft"):
        page.keyboard.press(key)
        page.wait_for_selector(".question, form.card button")
        seen.append(page.inner_text("main"))
    assert page.get_attribute("form", "dir") == "rtl"
    assert (
        re.findall(r"[A-Za-z]{2}\S*", " ".join(seen)) == re.findall(r"answers-\S+", seen[-1]) != []
    )


def test_jatos_with_people_who_start_together_and_requests_that_are_dropped(
    pack, visit, command, tmp_path
):
    (archive,) = pack("pairs", options=["--jatos"], people=4, questions=5).iterdir()
    zipfile.ZipFile(archive).extractall(tmp_path / "assets")
    (folder,), jatos = filter(lambda each: each.is_dir(), (tmp_path / "assets").iterdir()), Jatos(3)
    pages = [
        visit(folder, True, query=f"?PROLIFIC_PID=pid{k}", handler=jatos.handler) for k in range(3)
    ]
    for number, page in enumerate(pages):
        for count in range(3 if number == 2 else 5):
            to_question(page)
            jatos.offline = number == 1 and count > 1
            answer(page)
            if count == 1:
                page.reload()
        if number == 1:
            page.get_by_text("being sent").wait_for()
            assert jatos.ended == {"pid0"}
            jatos.offline = False
        page.wait_for_url("**/?completed") if number < 2 else page.evaluate("log.sent()")
    assert jatos.n_refused >= 2
    assert "pid" not in str(jatos.session)

    jatos.export(tmp_path / "results.jrzip")
    (tmp_path / "results.txt").write_text("\n".join(jatos.results.values()))
    for name, new in (("results.jrzip", "13 new answers from 3"), ("results.txt", "0 new answers")):
        assert new in command("import", tmp_path / "s.h5", tmp_path / name)[1]
    study = read_study(tmp_path / "s.h5")
    assert sorted(person.name for person in study.annotators) == ["pid0", "pid1", "pid2"]
    assert sorted(v.share for v in study.visits) == [1, 2, 3]
    assert sorted(v.finished for v in study.visits) == [False, True, True]
    assert_brighter_first(study)
