"""A round as the data that the page plays. See resources/browser/pack.js."""

from typing import Any
from urllib.parse import urlsplit

from tercet.study import Choice, Kind, Question, Reason, Settings
from tercet.workflow.browser.round_plan import NAME, Asked, Plan, Steps
from tercet.workflow.browser.tokens import Tokens, numbers_of
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.sitting.sitting import SEEING_S, SETTLE_S, Interlude
from tercet.workflow.sitting.wording import Wording, text_shown
from tercet.workflow.texts import Text

type Data = dict[str, Any]
_KEYS = {"Space": " ", "Del": "Delete", "PgUp": "PageUp", "PgDown": "PageDown"}
_KEYS |= {name: f"Arrow{name}" for name in ("Left", "Right", "Up", "Down")}
_BY_TOUCH = {
    Text.HOW_TO_CHOOSE: Text.HOW_TO_CHOOSE_BY_TOUCH,
    Text.HOW_TO_RANK: Text.HOW_TO_RANK_BY_TOUCH,
    Text.CHECK_ORDER: Text.CHECK_ORDER_BY_TOUCH,
}


class Script:
    def __init__(self, plan: Plan, tokens: Tokens, files: dict[int, list[str]]) -> None:
        """`files` has each item's extensions."""
        self._plan, self._tokens, self._files = plan, tokens, files
        self._say = Wording(plan.study, plan.construct)
        # Its name differs for each round, so that no browser's cache can mix two rounds' steps.
        self.folder = f"steps-{tokens.key}"

    def common(self, on_jatos: bool, completion_url: str) -> Data:
        plan, say, settings = self._plan, self._say, self._plan.study.settings
        pages = [step for step in plan.sittings[0] if isinstance(step, Interlude)]
        names = "left", "right", "cant_tell", "undo"
        keys = {name: self._key(getattr(settings, f"key_{name}")) for name in names}
        blanks: Data = {"people": len(plan.sittings), "quota": plan.n_questions, "name": NAME}
        kinds = {question.kind for question in plan.questions}
        return {
            "round": self._tokens.title,
            "folder": self.folder,
            "people": len(plan.sittings),
            "questions": plan.n_questions,
            "jatos": on_jatos,
            "completionUrl": completion_url,
            "prolific": "prolific" in (urlsplit(completion_url).hostname or ""),
            "hasSound": any(page.sample is not None for page in pages),
            "rightToLeft": say.right_to_left,
            "seeingSeconds": SEEING_S,
            "settleSeconds": SETTLE_S,
            "words": {text.name: say(text, **blanks) for text in Text},
            "touchWords": [(say(a), say(say.variant(a, b))) for a, b in _BY_TOUCH.items()],
            "keys": keys,
            "ownCharacters": [each["key"] for each in keys.values()],
            "kinds": {kind.name: self._kind(kind, settings) for kind in kinds},
            "consent": self._page(pages[0], "") if _is_consent(pages[0]) else None,
            "instructions": self._page(plan.instructions, ""),
        }

    def steps(self, number: int, steps: Steps) -> list[Data]:
        places = ((step, f"{number}.{at}") for at, step in enumerate(steps))
        return [
            self._asked(step, place) if isinstance(step, Asked) else self._page(step, place)
            for step, place in places
            if not _is_consent(step)
        ]

    def _key(self, name: str) -> Data:
        known = {qt.lower(): web for qt, web in _KEYS.items()}
        return {"key": known.get(name.lower(), name).lower(), "sign": self._say.key(name)}

    def _kind(self, kind: Kind, settings: Settings) -> Data:
        keys = keys_for(settings, kind)
        title, hint = self._say.heading(Question(0, kind, Reason.RANDOM, ()))
        return {
            "title": title,
            "hint": hint,
            "captions": list(map(self._say, ASKED[kind].captions)) or keys.pick,
            "enlarge": self._key(keys.enlarge),
            "pick": list(map(self._key, keys.pick)),
            "replay": list(map(self._key, keys.replay)),
            "mark": list(map(self._key, keys.mark)),
        }

    def _item(self, item: int) -> Data:
        data: Data = {"name": self._tokens.names[item], "extensions": self._files[item]}
        text = text_shown(self._plan.study, item)
        return data | {"text": text} if text else data

    def _page(self, page: Interlude, place: str) -> Data:
        """A break gets its words from the page, which alone knows whether answers are saved."""
        is_break = Text.INSTRUCTIONS in page.steps
        return {
            "page": place,
            "title": page.title,
            "body": "" if is_break else page.body,
            "goOn": page.steps[0].name,
            "isBreak": is_break,
            "examples": [self._item(item) | {"value": f"{at:g}"} for item, at in page.examples],
            "sample": None if page.sample is None else self._item(page.sample),
        }

    def _asked(self, step: Asked, place: str) -> Data:
        question = step.question
        data: Data = {
            "token": self._tokens.token(question, place),
            "kind": question.kind.name,
            "items": list(map(self._item, question.items)),
        }
        if question.reason == Reason.PRACTICE:
            responses = [Choice.CANT_TELL, *ASKED[question.kind].responses(len(question.items))]
            data["hint"] = self._say.heading(question, step.practice_left)[1]
            data["feedback"] = {
                ",".join(map(str, numbers_of(each))): self._say.feedback(question, each)
                for each in responses
            }
        return data


def _is_consent(step: Interlude | Asked) -> bool:
    """The page shows it before the person takes a number."""
    return isinstance(step, Interlude) and Text.AGREE in step.steps
