"""The page in real Chromium."""

import re
import shutil

import numpy as np
import pytest
import soundfile

from tercet.io.media.opencv import cv2
from tercet.io.study.store import StudyStore
from tercet.study import Choice, Kind, Reason
from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.results.ratable import unratable
from tercet.workflow.sitting.phrases import ENGLISH, with_phrases
from tests.gui.pages.test_own_words import translated
from tests.io.media.timecode import AWKWARD, shown_ms
from tests.workflow.browser.visitors import Files, pack_in, steps_in

BLOCK_STORAGE = "() => { Storage.prototype.setItem = () => { throw new Error('blocked'); }; }"


def assert_brighter_first(study):
    for kind in map(KINDS.get, set(study.answers["kind"])):
        for row, _ in kind.as_known(study, kind.among(study.standing)):
            if kind.code == Kind.TRIPLET:
                assert abs(row[0] - row[1]) <= abs(row[0] - row[2])
            else:
                assert list(row) == sorted(row, reverse=True)


@pytest.fixture
def talk(tmp_path):
    soundfile.write(tmp_path / "talk.wav", 0.3 * np.sin(np.arange(48_000) / 5), 8000)
    return tmp_path / "talk.wav"


@pytest.mark.parametrize("task", ["triplets", "pairs", "rankings"])
def test_by_keyboard_from_disk_and_by_touch_from_a_server_with_a_reload_midway(
    task, pack, visit, imported, tmp_path
):
    folder = pack(task, questions=4)
    for number, touch in ((1, False), (2, True)):
        person = visit(folder, served=touch, touch=touch)
        person.sit_down(f"person {number}", number)
        person.look()
        assert ("ress " in person.text()) != touch  # advice on keys
        for count in range(4):
            person.answer()
            if count == 1:
                person.page.reload()
        assert not person.to_question()
        study = imported(person.save_file(tmp_path))
    assert np.bincount(study.answers["annotator"]).tolist() == [4, 4]
    assert [visit.finished for visit in study.visits] == [True, True]
    assert_brighter_first(study)


def test_a_tap_reaches_only_the_screen_that_it_began_on(pack, visit):
    person = visit(pack("rankings+triplets", "block=0", questions=7), touch=True)
    person.sit_down()
    for count in range(7):
        seen = person.to_question()
        assert seen["count"] == f"{count} of 7 answers"
        assert not person.page.locator(".placed").count()
        *first, last = seen["points"][1:] if len(seen["points"]) > 3 else seen["points"][-1:]
        person.hurry()
        for point in (*first, last, last):  # the last is a double tap
            person.tap(point)
    # The tap's highlight would tint a picture of the next question.
    person.click("Undo")
    tint = person.page.locator(".frame").first.evaluate(
        "frame => getComputedStyle(frame).webkitTapHighlightColor"
    )
    assert (person.look()["count"], tint) == ("6 of 7 answers", "rgba(0, 0, 0, 0)")


def test_each_tab_keeps_its_person_and_the_next_person_starts_afresh(
    pack, visit, imported, tmp_path
):
    folder = pack("pairs", "consent=May we?", questions=2)
    first = visit(folder, query="?number=1")
    first.sit_down("one", None)
    first.click("I agree")
    first.answer()
    second = visit(folder, query="?number=2", beside=first)
    assert [each.input_value() for each in second.page.locator("input").all()] == ["", "2"]
    second.sit_down("two", None)
    second.click("I agree")
    first.page.reload()
    assert (first.to_question()["who"], first.look()["count"]) == ("one", "1 of 2 answers")
    first.answer()
    study = imported(first.save_file(tmp_path))
    assert ([each.name for each in study.annotators], study.visits[0].share) == (["one"], 1)

    first.click("Not you?")
    first.page.get_by_text("Who is answering?").wait_for()
    assert [each.input_value() for each in first.page.locator("input").all()] == ["", ""]
    first.sit_down("one", 1)
    assert "May we?" in first.text()  # a name is no consent


def test_keys_that_scroll_or_come_twice_agree_to_nothing(pack, visit):
    long = "\n".join(["A line."] * 80)
    person = visit(pack("pairs", f"consent={long}", f"instructions={long}"))
    person.sit_down()
    person.page.keyboard.press("Enter")
    person.press("Enter", "Space", "ArrowDown")
    assert person.look()["title"] == "Before you start"
    person.page.locator("main").evaluate(
        "main => new Promise((moved) => main.scrollTop ? moved() : main.onscroll = moved)"
    )
    person.press("ArrowLeft", "ArrowDown", "Space")
    assert person.look()["title"] == "Welcome, one"
    person.press("ArrowLeft")
    person.page.keyboard.press("ArrowLeft")
    assert person.look()["count"] == "0 of 6 answers"


def test_consent_practice_undo_marks_a_break_and_saving_midway(
    pack, visit, command, imported, tmp_path, make_video
):
    words = '<img src=x onerror="fail()"> {name} {constructor} </script>'
    video = make_video("v.mp4", np.linspace(0, 1, 24))
    command("new", tmp_path / "s.h5", video, "--construct", "glow")
    command("sentinel", tmp_path / "s.h5", 1, 2, 22)
    texts = f"consent={words}", f"instructions={words}", "send_to=the lab"
    folder = pack("triplets", "practice=2", "block=5", *texts, questions=30)
    person = visit(folder)
    page = person.page
    person.sit_down()
    person.click("I do not agree")
    assert "Nothing was recorded" in person.text()
    person.click("Not you?")
    page.get_by_text("Who is answering?").wait_for()
    person.sit_down("<b>one</b>")
    assert words in person.text()
    person.click("I agree")
    page.get_by_text("Welcome, <b>one</b>").wait_for()
    assert words in person.text()
    person.answer()
    assert page.inner_text("footer.right").startswith("Correct")
    assert page.locator("figure.right").count() == 1
    person.press("Enter", "z", "Enter")  # a mark in practice

    person.to_question()
    page.keyboard.down("ArrowDown")
    person.look()
    page.keyboard.down("ArrowDown")  # held
    page.keyboard.up("ArrowDown")
    assert person.look()["count"] == "1 of 30 answers"
    person.press("Backspace")
    assert person.look()["count"] == "0 of 30 answers"
    person.press("x")
    for _ in range(12):
        person.answer()
    person.to_question()
    person.press("Escape")
    person.click("Stop for now")
    assert re.search(r"send the file answers-\S+ to the lab", person.text())
    study = imported(person.save_file(tmp_path))
    assert study.real_answers["choice"].tolist().count(Choice.CANT_TELL) == 1
    assert len(study.retractions) == 1
    (marked,) = np.flatnonzero(unratable(study, 0))
    assert (len(study.marks), study.times_shown(study.real_answers)[marked]) == (2, 1)
    assert (study.visits[0].finished, study.visits[0].n_answers) == (False, 13)

    again = visit(folder, beside=person)  # as after a closed tab
    page.close()
    again.sit_down("<B>One</B>")
    assert again.to_question()["count"] == "13 of 30 answers"


def test_marked_items_do_not_shorten_a_sitting_and_the_last_answer_can_be_undone(
    pack, visit, imported, tmp_path
):
    person = visit(pack("pairs", questions=16))
    person.sit_down()
    for _ in range(3):
        person.to_question()
        # On an Arabic keyboard, by the place of the key for X.
        person.page.evaluate(
            "document.body.dispatchEvent("
            "new KeyboardEvent('keydown', { key: 'ء', code: 'KeyX', bubbles: true }))"
        )
    while person.to_question():
        person.answer()
    person.press("Backspace")
    assert person.look()["count"] == "15 of 16 answers"
    person.answer()
    study = imported(person.save_file(tmp_path))
    assert (study.visits[0].n_answers, study.visits[0].finished) == (16, True)
    assert study.marks["item"].tolist() == study.standing["left"][:3].tolist()  # X marks A
    assert study.times_shown(study.standing[3:])[study.marks["item"]].sum() == 0


def test_someone_who_starts_again_in_another_browser_counts_once(pack, visit, imported, tmp_path):
    folder, files = pack("pairs", questions=3), []
    for count in (2, 3):
        person = visit(folder)
        person.sit_down()
        for _ in range(count):
            person.answer()
        if person.to_question():
            person.press("Escape")
        files.append(person.save_file(tmp_path))
    study = imported(*files[::-1])
    assert (len(study.evidence(0)), np.sum(study.answers["reason"] == Reason.REPEAT)) == (3, 2)


def test_blocked_storage_is_never_called_safe(pack, visit, imported, tmp_path):
    person = visit(pack("pairs"))
    person.page.evaluate(BLOCK_STORAGE)
    person.sit_down()
    person.answer()
    assert person.to_question()["warnsOnLeaving"]
    assert "cannot keep" in person.page.inner_text("#warning")
    person.press("Escape")
    assert person.look()["safety"].startswith("This browser cannot keep your answers")
    assert len(imported(person.save_file(tmp_path)).answers) == 1
    assert not person.look()["warnsOnLeaving"]


def test_a_ranking_comes_back_to_be_corrected_by_dragging(pack, visit, imported, tmp_path):
    person = visit(pack("rankings", questions=2))
    page = person.page
    person.sit_down()
    for keys in ("123", ["Backspace"]):
        person.to_question()
        person.press(*keys)
    person.look()
    assert "Drag to correct" in person.text()
    page.locator(".cell").nth(3).hover()
    page.mouse.down()
    page.locator(".strip .cell").nth(0).hover()
    assert "url(" in page.locator(".dragged").get_attribute("style")  # it follows the pointer
    page.mouse.up()
    person.press("Enter")
    assert person.to_question()["count"] == "1 of 2 answers"
    person.press("ArrowDown")
    study = imported(person.save_file(tmp_path))
    assert study.members_of(study.standing[:1])[0]["bin"].tolist() == [2, 1, 0, 3]


@pytest.mark.parametrize(("medium", "served"), [("film", False), ("film", True), ("sound", True)])
def test_clips_play_in_turn_before_they_can_be_answered(
    medium, served, pack, visit, imported, talk, tmp_path
):
    source = AWKWARD / "video_starts_late.mp4" if medium == "film" else talk
    folder = pack("pairs", "clip_s=0.8", source=source, questions=1, people=2)
    person = visit(folder, served)
    page = person.page
    person.sit_down()
    person.click("Begin")
    page.get_by_role("button", name="Play the sample").wait_for()
    page.get_by_label("Volume").fill("0.5")
    page.reload()
    page.get_by_role("button", name="Play the sample").wait_for()
    assert page.get_by_label("Volume").input_value() == "0.5"
    person.click("Play the sample")
    person.to_question()
    page.keyboard.press("ArrowLeft")
    assert "Not yet" in page.inner_text(".status")
    page.get_by_text(re.compile("Not yet|Let all the clips")).wait_for(state="detached")
    lengths = page.evaluate("[...document.querySelectorAll('video')].map((v) => v.played.end(0))")
    page.keyboard.press("ArrowRight")
    study = imported(person.save_file(tmp_path))
    (row,), names = study.answers, Tokens(study, pack_in(folder)["round"]).names
    assert (row["choice"], row["clip_s"]) == (Choice.RIGHT, np.float32(0.8))
    for length, second in zip(lengths, row[["left", "right"]].item(), strict=True):
        expected = 0.8 if 0 < second < 6 else 0.4 + 0.4 * (second == 6)
        assert length == pytest.approx(expected, abs=0.07)
        if medium == "film":
            first = cv2.VideoCapture(str(folder / "media" / f"{names[second]}.mp4")).read()[1]
            assert shown_ms(first) == max(1000 * second - 400, 0)


def test_sounds_have_numbers_and_a_click_only_plays_them(pack, visit, imported, talk, tmp_path):
    person = visit(pack("rankings", "clip_s=0.2", "ranking_size=3", source=talk, questions=1))
    page = person.page
    person.sit_down()
    points = person.to_question()["points"]
    page.get_by_text("Start with the one").wait_for()
    assert page.locator(".items .name").all_inner_texts() == ["1", "2", "3"]
    person.tap(points[1])
    page.locator("figure.playing").wait_for()
    for number in "31":
        person.look()
        page.locator("figure", has_text=number).get_by_text("Put next").click()
    assert page.locator(".strip .cell").all_inner_texts() == ["3", "1", "2"]
    person.click("Done")
    assert imported(person.save_file(tmp_path)).members["bin"].tolist() == [1, 0, 2]


def test_media_that_are_missing_or_damaged_can_be_skipped(pack, visit, talk):
    folder = pack("pairs", "clip_s=0.2", source=talk, questions=2, people=1)
    steps = steps_in(folder, 1)
    sample = next(step["sample"] for step in steps if step.get("sample"))["name"]
    other = next(i["name"] for s in steps for i in s.get("items", ()) if i["name"] != sample)
    next(folder.glob(f"media/{sample}.*")).unlink()
    next(folder.glob(f"media/{other}.*")).write_bytes(b"damaged")
    person = visit(folder, served=True)
    person.sit_down(number=None)
    person.click("Begin")
    assert not person.page.get_by_text("I can hear it").count()
    person.page.get_by_role("button", name="Pause").wait_for()
    person.click("Skip it")
    person.to_question()
    person.page.get_by_text("cannot be played").wait_for()
    person.click("Skip it")
    person.look()
    assert "cannot be played" not in person.text()


def test_the_first_question_waits_only_for_its_own_pictures_and_tries_again(pack, visit):
    asked = []

    class Flaky(Files):
        def do_GET(self):
            asked.append(self.path)
            if self.path.endswith("jpg") and asked.count(self.path) == 1:
                self.send_error(503)
            else:
                super().do_GET()

    person = visit(pack("pairs", questions=100), served=True, handler=Flaky)
    person.sit_down()
    person.to_question()
    assert len({path for path in asked if path.endswith("jpg")}) <= 10
    assert not [path for path in asked if path.endswith("/1.js")]


def test_a_second_round_at_the_first_ones_address_is_not_mixed_with_it(
    pack, visit, imported, tmp_path
):
    class Cached(Files):
        def end_headers(self):
            self.send_header("Cache-Control", "max-age=3600")
            super().end_headers()

        def send_head(self):
            del self.headers["If-Modified-Since"]  # both rounds are made within a second
            return super().send_head()

    folder, second = (pack("pairs", questions=1, name=name) for name in ("one", "two"))
    earlier = visit(folder, served=True, handler=Cached)
    earlier.sit_down()
    earlier.answer()
    shutil.rmtree(folder)
    title = pack_in(shutil.copytree(second, folder))["round"]
    person = visit(folder, served=True, beside=earlier)
    person.page.wait_for_selector(f"xpath=//script[contains(., '{title}')]", state="attached")
    person.sit_down("two")
    person.answer()
    study = imported(person.save_file(tmp_path))
    assert (len(study.answers), study.visits[0].round) == (1, study.rounds[1].key)


def test_the_leads_wording_is_all_that_is_read(pack, visit, command, make_video, tmp_path):
    video = make_video("v.mp4", np.linspace(0, 1, 24))
    command("new", tmp_path / "s.h5", video, "--construct", "כאב")
    words = {key: translated(english) for key, english in ENGLISH.items()}
    with StudyStore(tmp_path / "s.h5") as store:
        store.update(lambda study: with_phrases(study, words))
    person = visit(pack("triplets", "practice=1", people=1, questions=1))
    seen = [person.page.inner_text("body")]
    person.page.keyboard.type("7")
    for key in ("Enter", "Enter", "ArrowLeft", "Enter", "Enter", "ArrowLeft"):
        person.press(key)
        person.look()
        seen.append(person.page.inner_text("body"))
    assert person.page.get_attribute("form", "dir") == "rtl"
    english = re.findall(r"[A-Za-z]{2}\S*", " ".join(seen))
    assert english == re.findall(r"answers-\S+", seen[-1]) != []
    left, right = (person.page.get_by_text(sign).bounding_box()["x"] for sign in "←→")
    assert left < right
