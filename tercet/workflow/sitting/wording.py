"""Filling in the texts that annotators read, in the lead's own words where there are any."""

import re
import unicodedata
from typing import NamedTuple

from tercet.study import Choice, Kind, Question, Reason, Response, Study, Unratable
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sources.table import has_frames
from tercet.workflow.texts import Text

BLANK = re.compile(r"\{(\w*)\}")
_KEY_SIGNS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}
_RIGHT_TO_LEFT_MARK = "\u200f"
_SETTINGS = ("ranking_size", "sort_size", "sort_bins", "quota")
_KEYS = ("key_left", "key_right", "key_cant_tell", "key_undo")
ALWAYS_KNOWN = {"construct", "low", "high", "things", *_SETTINGS, *_KEYS}


def text_shown(study: Study, item: int) -> str:
    """A segment's text, if the lead lets annotators read it."""
    video = study.videos[study.items["video"][item]]
    is_shown = study.settings.segment_text == "shown" and video.segments and video.ordered
    return study.item_names[item] if is_shown and study.item_names else ""


class Feedback(NamedTuple):
    words: str
    right: bool | None  # None where there is no telling
    verdicts: list[bool | None]  # on each item


class Wording:
    """Fills in the texts for one construct. What fills a blank is never itself a template."""

    def __init__(self, study: Study, construct: int) -> None:
        about, settings = study.constructs[construct], study.settings
        self._about = about
        self._is_sound = settings.channels == "sound" or not has_frames(study)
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
        paragraphs = ASKED[kind].instructions(self._about)
        return [self(*map(self._for_medium, paragraph)) for paragraph in paragraphs]

    def variant(self, text: Text, variant: Text) -> Text:
        """The `variant`, unless the lead has reworded only the usual text."""
        only_usual = text.name.lower() in self._own and variant.name.lower() not in self._own
        return text if only_usual else variant

    def _for_medium(self, text: Text) -> Text:
        for_sounds = self._is_sound and text == Text.HOW_TO_RANK
        return self.variant(text, Text.HOW_TO_RANK_SOUNDS) if for_sounds else text

    def feedback(self, question: Question, response: Response | Unratable) -> Feedback:
        """After a practice answer."""
        kind, expected, count = ASKED[question.kind], question.expected, len(question.items)
        if expected is None or isinstance(response, Unratable):
            return Feedback(self(Text.FIRST_IMPRESSION), None, [None] * count)
        right = response is not Choice.CANT_TELL and kind.passes(response, expected)
        side = self(Text.A if expected == Choice.LEFT else Text.B)
        words = self(Text.CORRECT if right else Text.LOOK_AGAIN, kind.feedback, side=side)
        return Feedback(words, right, kind.verdicts(count, response, expected))
