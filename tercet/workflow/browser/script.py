"""A round as the data that the page plays. See resources/browser/page.js."""

from typing import Any

from tercet.study import Choice, Kind, Question, Reason, Settings
from tercet.workflow.browser.round_plan import NAME, Asked, Plan, Steps
from tercet.workflow.browser.tokens import Tokens, numbers_of
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.sitting.sitting import SETTLE_S, Interlude
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text

type Data = dict[str, Any]
_KEYS = {"Space": " ", "Del": "Delete", "PgUp": "PageUp", "PgDown": "PageDown"}
_KEYS |= {name: f"Arrow{name}" for name in ("Left", "Right", "Up", "Down")}


class Script:
    def __init__(self, plan: Plan, tokens: Tokens, files: dict[int, list[str]]) -> None:
        """`files` has each item's extensions."""
        self._plan, self._seal, self._files = plan, tokens, files
        self._say = Wording(plan.study, plan.construct)

    def common(self, on_jatos: bool) -> Data:
        plan, say, settings = self._plan, self._say, self._plan.study.settings
        first = plan.sittings[0][0]
        own = {
            name: getattr(settings, f"key_{name}")
            for name in ("left", "right", "cant_tell", "undo")
        }
        return {
            "round": self._seal.title,
            "people": len(plan.sittings),
            "jatos": on_jatos,
            "rightToLeft": say.right_to_left,
            "settleSeconds": SETTLE_S,
            "words": {text.name: say(text, people=len(plan.sittings), name=NAME) for text in Text},
            "keys": {name: self._key(key) for name, key in own.items()},
            "kinds": {
                kind.name: self._kind(kind, settings) for kind in {q.kind for q in plan.questions}
            },
            "consent": self._page(first) if _is_consent(first) else None,
            "instructions": self._page(plan.instructions),
        }

    def sitting(self, number: int, steps: Steps) -> list[Data]:
        return [
            self._asked(step, f"{number}.{at}") if isinstance(step, Asked) else self._page(step)
            for at, step in enumerate(steps)
            if not _is_consent(step)
        ]

    def _key(self, name: str) -> Data:
        known = {qt.lower(): web for qt, web in _KEYS.items()}
        return {"key": known.get(name.lower(), name).lower(), "sign": self._say.key(name)}

    def _kind(self, kind: Kind, settings: Settings) -> Data:
        keys, question = keys_for(settings, kind), Question(0, kind, Reason.RANDOM, ())
        rows = {
            name: list(map(self._key, getattr(keys, name))) for name in ("pick", "replay", "mark")
        }
        title, hint = self._say.heading(question)
        captions = list(map(self._say, ASKED[kind].captions)) or keys.pick
        return {
            "title": title,
            "hint": hint,
            "captions": captions,
            "enlarge": self._key(keys.enlarge),
        } | rows

    def _item(self, item: int) -> list[str]:
        """Its name, and the extensions of its files."""
        return [self._seal.names[item], *self._files[item]]

    def _page(self, page: Any) -> Data:
        return {
            "title": page.title,
            "body": page.body,
            "steps": [step.name for step in page.steps],
            "examples": [[self._item(item), f"{value:g}"] for item, value in page.examples],
            "sample": None if page.sample is None else self._item(page.sample),
        }

    def _asked(self, step: Asked, place: str) -> Data:
        question = step.question
        data = {
            "token": self._seal.token(question, place),
            "kind": question.kind.name,
            "items": list(map(self._item, question.items)),
            "progress": [round(step.progress[0], 3), step.progress[1]],
        }
        if question.reason != Reason.PRACTICE:
            return data
        responses = [Choice.CANT_TELL, *ASKED[question.kind].responses(len(question.items))]
        feedback = {
            ",".join(map(str, numbers_of(each))): self._say.feedback(question, each)
            for each in responses
        }
        return data | {
            "hint": self._say.heading(question, step.practice_left)[1],
            "feedback": feedback,
        }


def _is_consent(step: Interlude | Asked) -> bool:
    """The page shows it before the person takes a number."""
    return isinstance(step, Interlude) and Text.AGREE in step.steps
