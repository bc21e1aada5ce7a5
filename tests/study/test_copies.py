"""Anything done to several copies and packs of a study, in any order, beside a plain model."""

import re
import shutil
import time
import uuid
import warnings
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tercet.errors import InputError, StudyWarning
from tercet.io.formats.returned import Event, ReturnedFile
from tercet.io.media.demo_video import write_demo_video
from tercet.io.study.file import read_study, write_study
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import (
    MEMBER,
    Construct,
    Curve,
    Kind,
    Question,
    Reason,
    Removed,
    Study,
    blank_answers,
    name_key,
)
from tercet.study.codes import code_for
from tercet.study.removing import who_was_joined
from tercet.study.union import union
from tercet.workflow.browser.returns import with_returned
from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.results.direction import direction_answers, with_direction
from tercet.workflow.results.places import with_focus
from tercet.workflow.results.ratable import with_skipped
from tercet.workflow.results.scale import with_example
from tercet.workflow.setup.adding import with_videos
from tercet.workflow.setup.create import with_construct, with_wording
from tercet.workflow.setup.people import (
    with_codes,
    with_exclusion,
    with_name,
    without_local_details,
)
from tercet.workflow.setup.removal import annotator_removal, construct_removal, video_removal
from tercet.workflow.setup.settings import with_settings
from tercet.workflow.sitting.phrases import with_phrases
from tercet.workflow.sources.items import with_samples

NAMES = ["one", "One", "two", "three"]
PARTICIPANTS = ["participant 1", "participant 2"]
STEPS = [
    *["answer"] * 5,
    *["sort", "undo", "setting", "setting", "reword", "reword", "focus", "direction", "curve"],
    *["exclude", "exclude_from", "exclude_from", "rename", "join", "add_video", "add_construct"],
    *["skip", "example", "phrase"],
    *["remove_video", "delete_construct", "delete_annotator"],
]


@dataclass
class Copy:
    study: Study
    seen: set = field(default_factory=set)  # the edits that it has made or merged
    earlier: list = field(default_factory=list)  # what it was before each piece of work


def frame(study, item):
    return study.videos[study.items["video"][item]].key, study.items["time_s"][item]


@lru_cache(maxsize=64)  # a study never changes, and most steps leave most copies alone
def meanings(study):
    """Each answer's construct and frames, with no number that a merge may change."""
    keys = [video.key for video in study.videos]
    frames = [(keys[video], time_s) for video, time_s in study.items[["video", "time_s"]].tolist()]
    members = defaultdict(list)
    for answer, item in study.members[["answer", "item"]].tolist():
        members[answer].append(item)
    return {
        answer: (
            study.constructs[construct].key,
            [frames[item] for item in members[answer] or items],
        )
        for answer, construct, *items in study.answers[
            ["id", "construct", "reference", "left", "right"]
        ].tolist()
    }


def fields_of(study):
    """All that the lead can edit, by names that are the same in every copy."""
    found = {("settings", name): vars(study.settings)[name] for name in ("quota", "block")}
    for index, each in enumerate(study.constructs):
        found |= {(each.key, name): vars(each)[name] for name in ("name", "low", "high")}
        found[each.key, "focus"] = each.focus_until and frame(study, each.focus_first)
        found[each.key, "direction"] = set(direction_answers(study, index)["id"].tolist())
    for curve in study.curves:
        found[study.constructs[curve.construct].key, "curve"] = np.fmax.reduce(curve.values)
    found |= {("phrase", each.key): each.text for each in study.phrases}
    for person in study.annotators:
        found |= {(person.code, name): vars(person)[name] for name in ("name", "excluded")}
    for person, construct, turn in study.exclusions.tolist():
        found[study.annotators[person].code, study.constructs[construct].key] = turn % 2
    return found


def contents(study):
    parts = vars(replace(study, videos=tuple(replace(v, path="") for v in study.videos)))
    return {
        name: part.tobytes() if isinstance(part, np.ndarray) else repr(part)
        for name, part in parts.items()
    }


class Lab(RuleBasedStateMachine):
    folder = clock = rng = None
    copies = ()

    @initialize(seed=st.integers(0, 2**16))
    def start(self, seed):
        self.rng = Lab.rng = np.random.Generator(np.random.PCG64(seed))
        self.clock.now, self.clock.skew = 1.8e9, 0
        self.events, self.from_browsers, self.was_put_over = [], set(), False
        study = with_construct(with_construct(Study(), Construct("a")), Construct("b"))
        study = self.add_video(self.add_video(study, 0), 1)
        self.answers, self.authors, self.undone = {}, {}, set()
        study = self.exclude_from(self.answer(study))
        self.copies, self.packs = [Copy(study) for _ in range(3)], []
        self.edits = []  # the field, its value, and the edits that its copy had seen
        self.gone, self.gone_answers, self.joined = set(), set(), {}
        self.video_turns = defaultdict(set)

    def some(self, records):
        return int(self.rng.integers(len(records)))

    def answer(self, study, sort=False):
        study, (person,) = study.with_annotators(
            [study.packed_for or self.rng.choice(NAMES).item()]
        )
        row, members = blank_answers(1), None
        row["construct"], row["annotator"] = self.some(study.constructs), person
        row["time"] = time.time()
        items = self.rng.choice(study.n_items, 5, replace=False)
        if sort:
            row["kind"] = Kind.SORT
            members = np.array(
                [(row["id"][0], k, i, k % 2, -1) for k, i in enumerate(items)], MEMBER
            )
        else:
            row["reference"], row["left"], row["right"], row["choice"] = *items[:3], 0
        study, answer = study.with_answers(row, members), int(row["id"][0])
        self.answers[answer] = meanings(study)[answer]
        self.authors[answer] = study.annotators[person].code
        return study

    def sort(self, study):
        return self.answer(study, sort=True)

    def undo(self, study):
        self.undone.add(answer := int(self.rng.choice(study.answers["id"])))
        return study.with_retraction(answer)

    def setting(self, study):
        return with_settings(study, **{self.rng.choice(["quota", "block"]): self.some(range(9))})

    def reword(self, study):
        words = {self.rng.choice(["name", "low", "high"]): self.rng.choice(list("abcd")).item()}
        return with_wording(study, self.some(study.constructs), **words)

    def focus(self, study):
        first = self.some(study.items)
        return with_focus(study, self.some(study.constructs), range(first, first + 1), 1000)

    def direction(self, study):
        return with_direction(study, self.some(study.constructs), self.rng.random(study.n_items))

    def curve(self, study):
        values = np.full(study.n_items, self.rng.random())
        return study.with_curve(Curve("truth", self.some(study.constructs), values))

    def exclude(self, study, construct=None):
        return with_exclusion(
            study, self.some(study.annotators), self.rng.random() < 0.6, construct
        )

    def exclude_from(self, study):
        return self.exclude(study, self.some(study.constructs))

    def rename(self, study):
        return with_name(study, self.some(study.annotators), self.rng.choice([*NAMES, "x"]).item())

    def join(self, study):
        one, other = self.some(study.annotators), self.some(study.annotators)
        after = with_name(study, one, study.annotators[other].name, join=True)
        codes = {study.annotators[each].code for each in (one, other)}
        group = set().union(*(self.joined.get(code, {code}) for code in codes))
        if one != other:
            self.joined |= dict.fromkeys(group, group)
        return after

    def add_video(self, study, number=None):
        file = self.folder / f"{self.some(range(4)) if number is None else number}.mp4"
        study = with_videos(study, self.folder / "s.h5", [file])
        return with_samples(study, len(study.videos) - 1, np.arange(6.0), complete=True)

    def skip(self, study):
        return with_skipped(study, [self.some(study.items)], self.rng.random() < 0.6)

    def example(self, study):
        value = self.rng.choice([None, 1.0, 2.0])
        return with_example(study, self.some(study.constructs), self.some(study.items), value)

    def phrase(self, study):
        return with_phrases(study, {"undo": self.rng.choice(["", "Zurück", "Annuler"]).item()})

    def add_construct(self, study):
        return with_construct(study, Construct(self.rng.choice(list("abcd")).item()))

    def _removing(self, study, records, removal, *how):
        index = self.some(records)
        rest = removal(study, index, *how).study
        self.gone.add(records[index].key)
        self.gone_answers |= meanings(study).keys() - meanings(rest).keys()
        return rest

    def remove_video(self, study):
        return self._removing(study, study.videos, video_removal, self.rng.random() < 0.7)

    def delete_construct(self, study):
        return self._removing(study, study.constructs, construct_removal)

    def delete_annotator(self, study):
        return self._removing(study, study.annotators, annotator_removal)

    @rule(where=st.integers(0, 2), steps=st.lists(st.sampled_from(STEPS), min_size=1, max_size=4))
    def work(self, where, steps):
        copy = self.copies[where]
        copy.earlier.append(copy.study)
        for step in steps:
            before = copy.study
            if step in ("undo", "exclude", "exclude_from", "rename", "join", "delete_annotator"):
                copy.study = before = self.answer(before)
            try:
                copy.study = getattr(self, step)(before)
            except InputError:
                continue
            old, new = fields_of(before), fields_of(copy.study)
            if step.startswith(("remove", "delete", "add", "join", "answer", "sort")):
                changed = []
            else:
                changed = [name for name in new if old.get(name) != new[name]]
            for name in changed:
                self.edits.append((name, new[name], set(copy.seen)))
                copy.seen.add(len(self.edits) - 1)
            for key in {v.key for v in before.videos} ^ {v.key for v in copy.study.videos}:
                self.video_turns[key].add(step)

    @rule(days=st.integers(-2, 2))
    def clock_jumps(self, days):
        self.clock.skew = 86_400 * days

    @rule(where=st.integers(0, 2), name=st.sampled_from(NAMES))
    def pack(self, where, name):
        copy = self.copies[where]
        study, (person,) = copy.study.with_annotators([name])
        copy.study = study.with_annotator_changed(person, shard=1)
        # A pack holds no curves, so it cannot pass their edits on to another copy.
        seen = {number for number in copy.seen if self.edits[number][0][1] != "curve"}
        self.packs.append(Copy(without_local_details(with_codes(copy.study, name)), seen))

    @rule(which=st.integers(0, 9))
    def answer_in_pack(self, which):
        for pack in self.packs[which % max(len(self.packs), 1) :][:1]:
            pack.study = self.answer(pack.study)

    @rule(into=st.integers(0, 2), which=st.integers(0, 9), through_a_file=st.booleans())
    def merge(self, into, which, through_a_file):
        everything = self.copies + self.packs
        ours, theirs = self.copies[into], everything[which % len(everything)]
        if through_a_file:
            write_study(self.folder / "s.h5", theirs.study)
            assert contents(read_study(self.folder / "s.h5")) == contents(theirs.study)
        try:
            ours.study = union(ours.study, theirs.study)
        except InputError as error:
            assert "removed every" in str(error)
        else:
            ours.seen |= theirs.seen

    @precondition(lambda self: not self.was_put_over and any(c.earlier for c in self.copies))
    @rule(which=st.integers(0, 9), age=st.integers(0, 9))
    def older_copy_is_put_over_a_closed_study(self, which, age):
        self.was_put_over, worked_on = True, [copy for copy in self.copies if copy.earlier]
        copy, path = worked_on[which % len(worked_on)], self.folder / "closed.h5"
        older = copy.earlier[age % len(copy.earlier)]
        path.unlink(missing_ok=True)
        shutil.rmtree(path.with_suffix(".backups"), ignore_errors=True)
        with StudyStore(path, older) as store:
            stick = path.read_bytes()
            store.update(lambda _: copy.study)
        path.write_bytes(stick)
        with warnings.catch_warnings(action="ignore", category=StudyWarning):
            read = read_whole(path)
            with StudyStore(path) as store:
                assert contents(store.study) == contents(read)
        assert contents(union(read, read)) == contents(union(older, copy.study))
        latest = meanings(union(copy.study, copy.study))
        assert latest.keys() <= meanings(read).keys()
        assert store.notes or latest.keys() <= meanings(older).keys()
        copy.study = store.study

    @rule(
        where=st.integers(0, 2),
        who=st.sampled_from(PARTICIPANTS),
        then=st.sampled_from([None, "rename", "join", "delete_annotator"]),
    )
    def round_is_imported(self, where, who, then):
        """JATOS exports every sitting so far, and the lead may then rename or delete someone."""
        self.import_a_sitting(self.copies[where], who)
        if then:
            self.work(where, [then])
            self.import_a_sitting(self.copies[where], who)

    def import_a_sitting(self, copy, who):
        before, run = copy.study, f"run {len(self.events)}"
        tokens = Tokens.new(before, construct := self.some(before.constructs))
        items = tuple(self.rng.choice(4, 3, replace=False).tolist())  # so that some come again
        token = tokens.token(Question(construct, Kind.TRIPLET, Reason.RANDOM, items), "1")
        names = [tokens.names[item] for item in items]
        self.events.append(Event(tokens.title, run, who, 1, 0, time.time(), token, names, 0))
        answer = tokens.number(run, 0)
        self.answers[answer] = before.constructs[construct].key, [frame(before, i) for i in items]
        self.authors[answer] = code_for(before.id, who)
        self.from_browsers.add(answer)

        copy.study, _ = with_returned(before, ReturnedFile(self.folder, self.events, 0))
        joined = who_was_joined(before.joins)
        codes = {code_for(before.id, each) for each in PARTICIPANTS}
        staying = {joined.get(code, code) for code in codes}
        staying = {code for code in staying if not before.was_removed(Removed.ANNOTATOR, code)}
        assert {each.code for each in copy.study.annotators[len(before.annotators) :]} <= staying
        code = joined.get(self.authors[answer], self.authors[answer])
        assert (answer in copy.study.answers["id"]) == (code in staying)

    @invariant()
    def no_answer_changes_its_frames_and_no_name_is_shared(self):
        for study in (copy.study for copy in self.copies + self.packs):
            for answer, (construct, frames) in meanings(study).items():
                was_about, were = self.answers[answer]
                assert construct == was_about
                assert frames == [f for f in were if f in frames or f[0] not in self.gone]
            for records in (study.videos, study.constructs, study.annotators):
                assert len({name_key(each.name) for each in records}) == len(records)

    def teardown(self):
        if not self.copies:
            return
        # Something that nobody has removed, so that there is a study to end up with.
        spare = self.add_video(with_construct(self.copies[0].study, Construct("spare")), 4)
        studies = [spare, *(copy.study for copy in self.copies[1:] + self.packs)]
        ends = [reduce(union, [*studies[:1], *self.rng.permutation(studies)]) for _ in range(2)]
        ends += [union(study, ends[0]) for study in studies[:3]]
        # A second round brings the answers about a video that was removed and then added again.
        whole = reduce(union, ends + studies)
        for end in ends:
            assert contents(union(end, whole)) == contents(whole)
            assert meanings(end).keys() == meanings(whole).keys() or self.gone
        assert contents(reduce(union, studies, whole)) == contents(whole)
        self.check_answers(whole)
        self.check_edits(whole)

    def check_answers(self, whole):
        held = meanings(whole)
        codes = dict(whole.answers[["id", "annotator"]].tolist())
        for answer, (construct, frames) in self.answers.items():
            author = self.joined.get(self.authors[answer], {self.authors[answer]})
            if self.gone.isdisjoint({construct, *author, *(video for video, _ in frames)}):
                assert held[answer] == (construct, frames)
                assert whole.annotators[codes[answer]].code in author
                assert (answer in whole.standing["id"]) == (answer not in self.undone)
            elif answer in self.from_browsers and answer in held:
                assert whole.annotators[codes[answer]].code in author
        assert self.gone_answers.isdisjoint(held)
        present = {each.key for each in (*whole.videos, *whole.constructs, *whole.annotators)}
        added_again = {key for key, steps in self.video_turns.items() if "add_video" in steps}
        assert present.isdisjoint(self.gone - added_again)

    def check_edits(self, whole):
        """Each field has the value of an edit that no later one had seen."""
        final, by_field = fields_of(whole), defaultdict(dict)
        lost_a_video = not self.gone.isdisjoint(self.video_turns)
        for number, (name, value, seen) in enumerate(self.edits):
            by_field[name] = {n: v for n, v in by_field[name].items() if n not in seen}
            by_field[name][number] = value
        for (whose, what), standing in by_field.items():
            if {whose, what} & (self.gone | self.joined.keys()):
                continue
            if lost_a_video and what in ("focus", "direction", "curve"):
                continue  # they refer to frames
            value = final[whose, what]
            if what == "name":
                value = re.sub(r"( \(\d\))+$", "", value)
                standing = {n: re.sub(r"( \(\d\))+$", "", v) for n, v in standing.items()}
            assert value in standing.values(), (whose, what)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    class Clock:
        now, skew = 1.8e9, 0

        def __call__(self):
            self.now += 1
            return self.now + self.skew

    for number in range(5):
        write_demo_video(tmp_path / f"{number}.mp4", np.array([number / 5]))
    monkeypatch.setattr(Lab, "folder", tmp_path)
    monkeypatch.setattr(Lab, "clock", Clock())
    monkeypatch.setattr(time, "time", Lab.clock)
    # Ids decide ties and the order of rows, so an example repeats only if they are seeded too.
    monkeypatch.setattr(np.random, "default_rng", lambda: Lab.rng)
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(bytes=Lab.rng.bytes(16)))
    # Hypothesis would also draw the constants of whichever modules other tests have imported.
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)
    return Lab


def test_a_pack_does_not_pass_a_curve_on(lab):
    """The second copy's only edit need not beat a curve that it never had."""
    state = lab()
    state.start(seed=0)
    state.work(0, ["curve"] * 8)
    state.pack(0, "one")
    state.merge(1, 3, through_a_file=False)
    assert not state.copies[1].study.curves
    state.work(1, ["curve"])
    state.teardown()


@pytest.mark.slow
def test_copies_converge_and_lose_nothing_that_was_not_removed(lab):
    # Shrinking a failure takes minutes, and the steps that are printed repeat it as they are.
    plan = settings(max_examples=60, stateful_step_count=30, deadline=None, derandomize=True)
    plan = settings(plan, phases=[Phase.generate])
    run_state_machine_as_test(lab, settings=plan)
