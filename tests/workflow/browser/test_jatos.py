"""The page in real Chromium, with a stand-in for JATOS."""

import pytest

from tests.workflow.browser.conftest import COMPLETION
from tests.workflow.browser.jatos_stand_in import Jatos
from tests.workflow.browser.test_page import assert_brighter_first

ON_PROLIFIC = ("--jatos", "--completion-url", COMPLETION)


@pytest.fixture
def arrive(visit):
    def open_link(folder, jatos, pid, run="", beside=None):
        query = f"?PROLIFIC_PID={pid}&run={pid}{run}" if pid else ""
        person = visit(folder, True, query=query, handler=jatos.handler, beside=beside)
        # The completion address is answered here, and never reaches the network.
        person.page.route(COMPLETION, lambda route: route.fulfill(body="completed"))
        return person

    return open_link


def finish(person):
    while person.to_question():
        person.answer()
    person.click("Finish")
    person.page.wait_for_url("**/?completed")


def pause_until_saved(person):
    person.to_question()
    person.press("Escape")
    person.page.get_by_text("All your answers so far are saved").wait_for()


@pytest.mark.parametrize("both_succeed", [False, True])
def test_people_who_start_together_get_numbers_of_their_own(both_succeed, pack, arrive):
    folder, jatos = pack("pairs", options=["--jatos"], people=4), Jatos(3, both_succeed)
    for person in [arrive(folder, jatos, f"pid{k}") for k in range(3)]:
        person.look()
    assert sorted(claim["number"] for claim in jatos.session["data"].values()) == [1, 2, 3]
    assert both_succeed or jatos.n_refused >= 2
    assert "pid" not in str(jatos.session)


@pytest.mark.slow
def test_dropped_requests_lose_nothing_and_a_replacement_gets_the_abandoned_number(
    pack, arrive, command, imported, tmp_path
):
    folder, jatos = pack("pairs", options=ON_PROLIFIC, people=2, questions=5), Jatos()
    jatos.drops_requests = True
    first = arrive(folder, jatos, "pid0")
    first.answer()
    first.page.reload()
    pause_until_saved(first)
    jatos.failing = {"append"}
    while first.to_question():
        first.answer()
    seen = first.look()
    assert seen["safety"].startswith("Answers that have not been sent: 4.")
    assert seen["warnsOnLeaving"] and "send the file" in seen["safety"]
    first.click("Finish")
    first.page.get_by_text("being sent").wait_for()
    assert not jatos.ended
    jatos.failing = set()
    first.page.wait_for_url("**/?completed")

    dropout = arrive(folder, jatos, "pid1")
    for _ in range(3):
        dropout.answer()
    pause_until_saved(dropout)
    dropout.click("Stop for now")
    assert "return your submission" in dropout.text() and "later" not in dropout.text()
    finish(arrive(folder, jatos, "pid2"))

    (tmp_path / "results.txt").write_text("\n".join(jatos.results.values()))
    jatos.export(tmp_path / "results.zip")
    for name, new in (("results.zip", "13 new answers from 3"), ("results.txt", "0 new answers")):
        assert new in command("import", tmp_path / "s.h5", tmp_path / name)[1]
    study = imported(tmp_path / "results.zip")
    assert sorted(person.name for person in study.annotators) == ["pid0", "pid1", "pid2"]
    visits = sorted((visit.name, visit.share, visit.finished) for visit in study.visits)
    assert visits == [("pid0", 1, True), ("pid1", 2, False), ("pid2", 2, True)]
    assert_brighter_first(study)
    again = arrive(folder, jatos, "pid2", run="-in-another-browser")
    assert not again.to_question()  # nothing is asked twice


def test_a_blocked_channel_costs_nothing(pack, arrive, imported, tmp_path):
    folder, jatos = pack("pairs", options=ON_PROLIFIC, questions=2), Jatos()
    jatos.failing = {"channel"}
    finish(arrive(folder, jatos, "pid0"))
    assert len(imported(jatos.export(tmp_path / "results.zip")).answers) == 2


def test_where_jatos_does_not_start_a_file_takes_its_place(pack, arrive, command, tmp_path):
    folder, jatos = pack("pairs", options=ON_PROLIFIC, questions=1), Jatos()
    jatos.failing = {"init"}
    person = arrive(folder, jatos, "pid0")
    person.click("Go on")
    person.page.get_by_text("Your Prolific ID").wait_for()
    person.sit_down("pid0", None)
    person.answer()
    said = command("import", tmp_path / "s.h5", person.save_file(tmp_path))[1]
    assert "1 new answer" in said and "1 sitting began with no Prolific id" in said
    person.click("Finish")
    person.page.wait_for_url(COMPLETION)


def test_a_duplicated_tab_loses_neither_answers_nor_the_completion_code(
    pack, arrive, imported, tmp_path
):
    folder, jatos = pack("pairs", options=ON_PROLIFIC, questions=3), Jatos()
    person = arrive(folder, jatos, "pid0")
    person.answer()
    duplicate = arrive(folder, jatos, "pid0", beside=person)
    duplicate.answer()
    person.page.get_by_text("gone on in another tab").wait_for()
    duplicate.page.on("dialog", lambda warning: warning.accept())
    duplicate.page.reload()
    duplicate.page.get_by_text("does not respond").wait_for()
    assert jatos.invalid
    person.answer()
    person.click("Finish")
    study = imported(person.save_file(tmp_path))
    assert (len(study.evidence(0)), study.visits[0].finished) == (3, True)
    person.click("Finish")
    person.page.wait_for_url(COMPLETION)


def test_declining_takes_no_number_and_asks_for_the_submission_back(pack, arrive):
    folder, jatos = pack("pairs", "consent=May we?", options=ON_PROLIFIC), Jatos()
    person = arrive(folder, jatos, "pid0")
    person.click("I do not agree")
    assert "return your submission" in person.text()
    assert not jatos.session["data"] and not jatos.results
