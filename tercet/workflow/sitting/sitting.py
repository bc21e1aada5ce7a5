"""One person's time at the screen: instructions, questions, breaks and the closing words."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tercet.errors import InputError
from tercet.study import MAX_NAME_LENGTH, Kind, Study, name_key
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sitting.session import Session, Store
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.sources.table import sound_sample
from tercet.workflow.texts import Text

MOST_EXAMPLES = 5
SEEING_S = 0.25  # nobody can see a new screen and respond to it sooner
SETTLE_S = 0.8  # an answer key that comes sooner after a page was meant for a question


@dataclass(frozen=True)
class Interlude:
    """What is shown in place of a question."""

    title: str
    body: str
    steps: tuple[Text, ...]  # what its buttons offer, for `Sitting.take`; the usual one first
    shows_sorting: bool = False  # by a finished example
    examples: tuple[tuple[int, float], ...] = ()  # items, with their values
    sample: int | None = None  # an item to play, for setting the volume


def examples_shown(study: Study, construct: int) -> tuple[tuple[int, float], ...]:
    """One for each of a few values, from the lowest to the highest."""
    examples = study.examples_of(construct)
    firsts = np.unique(examples["value"], return_index=True)[1]
    if study.settings.examples != "shown" or not len(firsts):
        return ()
    few = np.unique(np.linspace(0, len(firsts) - 1, MOST_EXAMPLES).round().astype(int))
    return tuple(examples[firsts[few]][["item", "value"]].tolist())


class Sitting:
    """Show `interlude`, or if that is None `session.question`. Call `moved_on` after an answer.

    It starts with `construct`, or else with whichever is next, which for a newcomer is `first`.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        construct: int | None = None,
        first: int = 0,
        rng: np.random.Generator | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        study = store.study
        if study.packed_for and name_key(name) != name_key(study.packed_for):
            raise InputError(Wording(study, first)(Text.NOT_YOURS, name=study.packed_for))
        if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
            raise InputError(Wording(study, first)(Text.NEEDS_NAME))
        self._sample = sound_sample(store.path, study)
        self._store, self._name, self._first = store, name, first
        self._rng, self._clock = rng, clock
        self.interlude: Interlude | None = None
        self.over = self._practising = False
        self._announced: set[Kind] = set()
        self._sat_down_at = clock()
        self._given_earlier = self._unrested_earlier = 0  # in this sitting, about other constructs
        self._start([*self._constructs_left(), first][0] if construct is None else construct)

    @property
    def progress(self) -> tuple[float, str]:
        """The share done, of the quota or else until the next break, and the count in words."""
        count, settings = self.session.n_mine, self._store.study.settings
        if settings.quota:
            return count / settings.quota, self._say(Text.OF_QUOTA, count=count)
        done = self._since_rest / settings.block if settings.block else 0
        return done, self._say(Text.SO_FAR, count=count)

    def take(self, step: Text) -> None:
        self.interlude, self.over = None, step in (Text.FINISH, Text.DECLINE)
        if step == Text.NEXT_SET:
            self._given_earlier, self._unrested_earlier = self._given, self._since_rest
            self._start(self._other_constructs()[0], Text.NEXT_CONSTRUCT)
        elif step == Text.AGREE:
            self.interlude = self.instructions(Text.WELCOME, Text.BEGIN)
        elif step == Text.INSTRUCTIONS:
            self.interlude = self.instructions()
        elif step == Text.BEGIN and self._sample is not None:
            sample, self._sample = self._sample, None
            words = self._say(Text.SOUND_CHECK), self._say(Text.SET_VOLUME)
            self.interlude = Interlude(*words, (Text.HEARD, Text.STOP), sample=sample)
        elif step == Text.STOP:
            self._close()
        elif not self.over:
            self.moved_on()

    def moved_on(self) -> None:
        session, say = self.session, self._say
        if self._reason_to_stop() or session.question is None:
            self._close()
        elif 0 < self._store.study.settings.block <= self._since_rest:
            self._rested_at, self._unrested_earlier = session.n_mine, 0
            self.pause(Text.BREAK, Text.REST)
        elif self._practising and not session.practice_left:
            self._practising = False
            self.interlude = Interlude(
                say(Text.PRACTICE_OVER), say(Text.FROM_NOW_ON), (Text.GO_ON,)
            )
        elif (kind := session.question.kind) not in self._announced and not session.has_met(kind):
            self._announced.add(kind)
            body = "\n\n".join(say.instructions(kind))
            self.interlude = Interlude(say(Text.NEW_KIND), body, (Text.GO_ON,), ASKED[kind].in_bins)

    def pause(self, title: Text = Text.PAUSED, *advice: Text) -> None:
        steps = (Text.GO_ON, Text.STOP, Text.INSTRUCTIONS)
        self.interlude = Interlude(self._say(title), self._say(Text.SAVED, *advice), steps)

    def instructions(self, title: Text = Text.INSTRUCTIONS, step: Text = Text.GO_ON) -> Interlude:
        study, session, say = self._store.study, self.session, self._say
        kinds, construct = session.task.kinds, study.constructs[session.construct]
        paragraphs = [study.settings.instructions.strip(), construct.instructions.strip()]
        paragraphs += [paragraph for kind in kinds for paragraph in say.instructions(kind.code)]
        practice = [Text.PRACTICE_FIRST] if step == Text.BEGIN and session.practice_left else []
        body = "\n\n".join([*filter(None, paragraphs), say(Text.HOW_TO_MARK, *practice)])
        sorting = any(kind.in_bins for kind in kinds)
        examples = examples_shown(study, session.construct)
        return Interlude(say(title, name=session.name), body, (step,), sorting, examples)

    @property
    def _since_rest(self) -> int:
        given = self.session.n_mine - self._rested_at
        return self._unrested_earlier + given * self.session.task.main.length

    @property
    def _given(self) -> int:
        return self._given_earlier + max(self.session.n_mine - self._answered_before, 0)

    @property
    def _time_is_up(self) -> bool:
        minutes = (self._clock() - self._sat_down_at) / 60
        return 0 < self._store.study.settings.time_limit_min <= minutes

    def _start(self, construct: int, title: Text | None = None) -> None:
        study = self._store.study
        session = Session(self._store, construct, self._name, study.settings.practice, self._rng)
        self.session, self._say = session, Wording(study, construct)
        self._answered_before = self._rested_at = session.n_mine
        self._practising = session.practice_left > 0
        self._announced = {session.question.kind} if session.question else set()
        _, (person,) = study.with_annotators([self._name])
        consent = study.settings.consent.strip()
        if self._reason_to_stop():
            self._close()
        elif consent and not title and person not in study.answers["annotator"]:
            self.interlude = Interlude(self._say(Text.CONSENT), consent, (Text.AGREE, Text.DECLINE))
        else:
            greeting = Text.WELCOME_BACK if session.n_mine else Text.WELCOME
            self.interlude = self.instructions(title or greeting, Text.BEGIN)

    def _reason_to_stop(self) -> Text | None:
        settings = self._store.study.settings
        if self.session.question is None or 0 < settings.quota <= self.session.n_mine:
            return Text.ALL_DONE
        return Text.TIME_UP if self._time_is_up else None

    def _close(self) -> None:
        reason, steps = self._reason_to_stop() or Text.LATER, [Text.FINISH]
        if self._other_constructs() and not self._time_is_up:
            # Whoever has finished one set is led on to the next.
            steps.insert(0 if reason == Text.ALL_DONE else 1, Text.NEXT_SET)
        body = self._say(reason, Text.GIVEN, count=self._given)
        if self._store.study.packed_for:
            body += "\n\n" + self._say(Text.SEND_BACK, file=self._store.path.name)
        self.interlude = Interlude(self._say(Text.THANKS), body, tuple(steps))

    def _other_constructs(self) -> list[int]:
        return [each for each in self._constructs_left() if each != self.session.construct]

    def _constructs_left(self) -> list[int]:
        """Those whose quota is not filled, from the one that this person last answered about."""
        study, (person,) = self._store.study.with_annotators([self._name])
        answers = study.real_answers
        mine = answers["construct"][answers["annotator"] == person]
        counts = np.bincount(mine, minlength=len(study.constructs))
        order = np.roll(np.arange(len(counts)), -(mine[-1] if len(mine) else self._first))
        return [int(each) for each in order if not 0 < study.settings.quota <= counts[each]]
