"""Filling in the texts that annotators read, in the lead's own words where there are any."""

import re
import unicodedata
from typing import NamedTuple

from tercet.study import Choice, Kind, Question, Reason, Response, Study, Unratable
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.texts import Text

BLANK = re.compile(r"\{(\w*)\}")
_KEY_SIGNS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}
_RIGHT_TO_LEFT_MARK = "\u200f"
_SETTINGS = ("ranking_size", "sort_size", "sort_bins", "quota")
_KEYS = ("key_left", "key_right", "key_cant_tell", "key_undo")
ALWAYS_KNOWN = {"construct", "low", "high", "things", *_SETTINGS, *_KEYS}


class Feedback(NamedTuple):
    words: str
    right: bool | None  # None where there is no telling
    verdicts: list[bool | None]  # on each item


class Wording:
    """Fills in the texts for one construct. What fills a blank is never itself a template."""

    def __init__(self, study: Study, construct: int) -> None:
        about, settings = study.constructs[construct], study.settings
        self._about = about
        self._own = {phrase.key: phrase.text for phrase in study.phrases if phrase.text}
        sample = BLANK.sub("", "".join(self._own.values()))[:500]
        ways = list(map(unicodedata.bidirectional, sample))
        self.right_to_left = ways.count("R") + ways.count("AL") > ways.count("L")
        self._values: dict[str, object] = {name: getattr(settings, name) for name in _SETTINGS}
        self._values |= {"construct": about.name, "low": about.low, "high": about.high}
        self._values |= {name: self.key(getattr(settings, name)) for name in _KEYS}
        self._values["send_to"] = settings.send_to.strip() or self(Text.THE_LEAD)
        self._values["things"] = self(Text.CLIPS if settings.clip_s else Text.PICTURES)

    def __call__(self, *texts: Text, between: str = " ", **values: object) -> str:
        known = self._values | values
        # Otherwise a line that starts with a name in Latin letters would run from the left.
        reworded = any(text.name.lower() in self._own for text in texts)
        mark = _RIGHT_TO_LEFT_MARK if self.right_to_left and reworded else ""
        templates = between.join(self._own.get(text.name.lower(), text.value) for text in texts)
        return mark + BLANK.sub(lambda blank: str(known.get(blank[1], blank[0])), templates)

    def key(self, name: str) -> str:
        if text := Text.__members__.get(f"KEY_{name.upper()}"):
            return self(text)
        return _KEY_SIGNS.get(name.lower(), name.upper())

    def with_key(self, text: Text, key: str) -> str:
        return f"{self(text)}   {self.key(key)}"

    def heading(self, question: Question, practice_left: int = 0) -> tuple[str, str]:
        """The question in plain words, and a hint under it."""
        title, hints = ASKED[question.kind].heading(self._about)
        hints = (Text.PRACTICE, *hints) if question.reason == Reason.PRACTICE else hints
        return self(title), self(*hints, between="     ", count=practice_left)

    def instructions(self, kind: Kind) -> list[str]:
        return [self(*paragraph) for paragraph in ASKED[kind].instructions(self._about)]

    def feedback(self, question: Question, response: Response | Unratable) -> Feedback:
        """After a practice answer."""
        kind, expected, count = ASKED[question.kind], question.expected, len(question.items)
        if expected is None or isinstance(response, Unratable):
            return Feedback(self(Text.FIRST_IMPRESSION), None, [None] * count)
        right = response is not Choice.CANT_TELL and kind.passes(response, expected)
        side = self(Text.A if expected == Choice.LEFT else Text.B)
        words = self(Text.CORRECT if right else Text.LOOK_AGAIN, kind.feedback, side=side)
        return Feedback(words, right, kind.verdicts(count, response, expected))
