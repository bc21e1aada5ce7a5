"""A seeded, random walk through the real page, on a computer that two people share."""

import json
import os
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pytest

from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.kinds.sets import each_set
from tests.workflow.browser.jatos_stand_in import Jatos
from tests.workflow.browser.visitors import pack_in

# TERCET_WALKS=20 tries more of them.
SEEDS = range(int(os.environ.get("TERCET_WALKS", 1)))
N_MOVES = 45
FAULTY_STORAGE = """
const setItem = Storage.prototype.setItem;
Storage.prototype.setItem = function (key, value) {
  if (this.getItem("blocked") && key !== "blocked") throw new Error("blocked");
  setItem.call(this, key, value);
};
"""


@dataclass(eq=False)
class Act:
    """An answer that a person meant to give, or their undoing of one."""

    names: tuple = ()
    response: object = None
    undoes: Act | None = None
    stored: bool = True


@dataclass
class Person:
    name: str
    number: int
    tabs: list = field(default_factory=list)
    acts: list = field(default_factory=list)
    known: list = field(default_factory=list)  # the acts that their browser still has


def standing(acts):
    undone = {act.undoes for act in acts}
    return [act for act in acts if act.names and act not in undone]


class Walk:
    def __init__(self, visit, folder, jatos, downloads, rng):
        self.visit, self.folder, self.jatos, self.downloads = visit, folder, jatos, downloads
        self.rng, self.files, self.is_blocked = rng, [], False
        self.people = [Person("one", 1), Person("two", 2)]
        self.first = visit(folder, True, True, handler=jatos.handler, query="?run=blank")
        self.first.page.context.add_init_script(FAULTY_STORAGE)

    def open_tab(self, person):
        """Each tab on JATOS is a run of its own, as when the link is opened again."""
        query = f"?PROLIFIC_PID={person.name}&run={self.rng.random()}&number={person.number}"
        tab = self.visit(self.folder, True, query=query, beside=self.first)
        tab.page.on("dialog", lambda warning: warning.accept())
        if not pack_in(self.folder)["jatos"]:
            tab.sit_down(person.name, None)
        person.tabs.append(tab)
        return tab

    def record(self, person, **act):
        person.acts.append(Act(**act, stored=not self.is_blocked))
        person.known.append(person.acts[-1])

    def question(self, person, tab):
        """The next question, once the tab has heard of what the person did in any other."""
        count = f"{len(standing(person.known))} of"
        for _ in range(3):
            if (seen := tab.to_question())["count"].startswith(count):
                break
            tab.page.get_by_text("another tab").wait_for()
        assert (seen["who"], seen["count"].startswith(count)) == (person.name, True)
        return seen

    def answer(self, person, tab):
        seen = self.question(person, tab)
        by_touch, twice = (self.rng.random(2) < 0.5).tolist()
        count = len(seen["names"])
        if count > 3:
            order = self.rng.permutation(count).tolist()
            response = tuple(count - 1 - order.index(place) for place in range(count))
            moves = [(seen["points"][place], str(place + 1)) for place in order[:-1]]
        else:
            response = int(self.rng.integers(2))
            moves = [(seen["points"][response - 2], ("ArrowLeft", "ArrowRight")[response])]
        for point, key in moves[:-1]:
            tab.tap(point) if by_touch else tab.page.keyboard.press(key)
        tab.hurry()
        for point, key in moves[-1:] * (1 + twice):
            tab.tap(point) if by_touch else tab.page.keyboard.press(key)
        self.record(person, names=tuple(seen["names"]), response=response)

    def undo(self, person, tab):
        self.question(person, tab)
        if answers := standing(person.known):
            tab.page.keyboard.press("Backspace")
            self.record(person, undoes=answers[-1])
            assert tuple(self.question(person, tab)["names"]) == answers[-1].names
            if len(answers[-1].names) > 3:  # it comes back complete, to be confirmed
                tab.page.keyboard.press("Enter")
                self.record(person, names=answers[-1].names, response=answers[-1].response)

    def pause(self, person, tab):
        self.question(person, tab)
        tab.page.keyboard.press("Escape")
        said = tab.look()["safety"]
        lines = "".join(list(self.jatos.results.values())).splitlines()
        arrived = [each for each in map(json.loads, lines) if each["who"] == person.name]
        n_arrived = len({each["n"] for each in arrived if "token" in each or "undo" in each})
        if said.startswith("All your answers so far are saved"):
            assert n_arrived >= len(person.known)
        elif said.startswith("Answers that have not been sent"):
            assert n_arrived + int(said.split(": ")[1].split(".")[0]) >= len(person.known)
        elif said.startswith("Your answers are kept in this browser"):
            assert all(act.stored for act in person.known)
        else:
            assert said.startswith(("This browser cannot keep", "Your answers are in a file"))

    def save(self, person, tab):
        self.pause(person, tab)
        self.files.append(tab.save_file(self.downloads))

    def reload(self, person, tab):
        """A person who is warned saves the file first. Nobody else does."""
        if tab.look()["warnsOnLeaving"]:
            self.save(person, tab)
        tab.page.reload()
        person.known = [act for act in person.known if act.stored]

    def second_tab(self, person, tab):
        if not self.is_blocked and len(person.tabs) < 2:
            self.open_tab(person)

    def toggle_storage(self, person, tab):
        """Tabs that cannot hear of each other are as two browsers, which have their own test."""
        for each in self.people:
            self.question(each, each.tabs[0])
            while len(each.tabs) > 1:
                each.tabs.pop().page.close()
        self.is_blocked = not self.is_blocked
        change = "setItem('blocked', 1)" if self.is_blocked else "removeItem('blocked')"
        for each in self.people:
            each.tabs[0].page.evaluate(f"localStorage.{change}")
            if not self.is_blocked:
                self.save(each, each.tabs[0])
                for act in each.known:
                    act.stored = True

    def toggle_network(self, person, tab):
        self.jatos.failing ^= {"append"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [[], ["--jatos"]], ids=["files", "jatos"])
def test_every_answer_is_the_one_that_its_person_meant_and_comes_home_once(
    options, seed, pack, visit, imported, tmp_path
):
    folder = pack("rankings+triplets", "block=6", options=options, questions=N_MOVES + 1)
    rng, jatos = np.random.default_rng([seed, len(options)]), Jatos()
    jatos.drops_requests = True
    walk = Walk(visit, folder, jatos, tmp_path, rng)
    for person in walk.people:
        walk.open_tab(person).look()
    faults = [walk.toggle_storage, walk.toggle_network]
    moves = [*[walk.answer] * 7, walk.undo, walk.pause, walk.reload, walk.second_tab, *faults]
    for at in rng.permutation(N_MOVES):  # every move comes several times
        person = walk.people[rng.integers(2)]
        moves[at % len(moves)](person, person.tabs[rng.integers(len(person.tabs))])
    for person in walk.people:
        walk.save(person, person.tabs[0])
    if options:
        walk.files.append(jatos.export(tmp_path / "results.zip"))

    study = imported(*rng.permutation(walk.files), *walk.files[:2])
    names, found = Tokens(study, pack_in(folder)["round"]).names, Counter()
    for row, members in zip(study.standing, each_set(study, study.standing), strict=True):
        shown = [item for item in row[["reference", "left", "right"]].item() if item >= 0]
        response = int(row["choice"]) if shown else tuple(members["bin"].tolist())
        items = tuple(names[item] for item in shown or members["item"])
        found[study.annotators[row["annotator"]].name, items, response] += 1
    meant = [(p.name, act.names, act.response) for p in walk.people for act in standing(p.acts)]
    assert found == Counter(meant) and len(meant) > N_MOVES // 3
    counted = study.evidence(0)
    rows = counted[["annotator", "reference", "left", "right"]].tolist()
    questions = zip(rows, each_set(study, counted), strict=True)
    assert len({(row, *members["item"]) for row, members in questions}) == len(counted)
