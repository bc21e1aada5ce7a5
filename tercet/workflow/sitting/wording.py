"""Every word that an annotator reads, but for each kind of question's own templates."""

from enum import StrEnum

from tercet.study import Kind, Question, Reason, Response, Study
from tercet.workflow.kinds.table import KINDS

_KEY_SIGNS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


class Text(StrEnum):
    WHO = "Who is answering?"
    YOUR_NAME = "Your name or code"
    SAME_NAME = "Use the same name each time, to go on where you stopped."
    START = "Start"
    ABOUT = "Questions about"
    WHATEVER = "Whatever is next"
    LEAVE = "Leave annotator mode"
    NOT_YOURS = "This pack is for {name}. Ask the study's lead for your own."

    WELCOME = "Welcome, {name}"
    WELCOME_BACK = "Welcome back, {name}"
    PRACTICE_FIRST = "First you get {questions}."
    BEGIN = "Begin"
    PAUSE = "Pause   Esc"
    PAUSED = "Paused"
    BREAK = "Time for a break"
    SAVED = "All your answers so far are saved. "
    REST = "All your answers so far are saved. Rest your eyes, and go on when you are ready."
    GO_ON = "Go on"
    STOP = "Stop for now"
    THANKS = "Thank you"
    ALL_DONE = "You have answered all your questions on this."
    TIME_UP = "The time for this sitting is up."
    LATER = "You can go on later under the same name."
    GIVEN = "{reason} You gave {answers} in this sitting, all saved."
    NEXT_SET = "Go on to the next set"
    FINISH = "Finish"
    OF_QUOTA = "{count:,} of {quota:,} answers"

    REFERENCE = "Reference"
    A = "A"
    B = "B"
    CANT_TELL = "Can't tell"
    UNDO = "Undo"
    PRACTICE = "Practice, {count} to go     {hint}"
    CONTINUE = "Continue"
    WATCH_ALL = "Watch all the clips, then answer."
    NOT_YET = "Not yet: watch all the clips first."
    ANSWER_NOW = "Answer now, or play one again with its ► key."
    PLAYING = "Playing"
    ENLARGE = "{key} shows one larger."
    ENLARGED = "{key} shows the next, and Esc all."
    LEAST = "Least"
    MOST = "Most"
    PICK_FIRST = "Start with the one that shows least."
    PICK_NEXT = "Which comes next?"
    CHECK_ORDER = "Drag to correct the order, and press Enter."
    NO_SOUND = "These clips have sound, but this computer has no audio output."
    HOW_TO_SORT = "How to sort"
    SORT_EXAMPLE = "For example: sorting by shape, whatever the size"
    LARGER = "Press a bin's number. Space or a click closes this."
    TO_SORT = "{count} to sort"
    ALL_SORTED = "All sorted"
    DONE = "Done   Enter"
    CLOSE = "Close"

    NOT_SAVED = "This answer is not saved yet. {cause}"
    TRY_AGAIN = "Try again"
    ELSEWHERE = "Save elsewhere…"
    # Each of these is a title, and then advice.
    NONE_LEFT = "No questions are left\nEvery possible question has been answered."
    UNREADABLE = "The pictures cannot be read\nDelete the study's .media folder, and reopen it."
    NOT_READY = "The pictures are not ready\nTercet is making them from the video."
    MISSING = "The pictures are missing\n{cause}"
    CANCELLED = "Making them was cancelled."


def key_in_words(key: str) -> str:
    return _KEY_SIGNS.get(key.lower()) or key[0].upper() + key[1:]


class Wording:
    """Fills in templates for one construct. Users' own words only ever go in as values."""

    def __init__(self, study: Study, construct: int) -> None:
        self._about = about, settings = study.constructs[construct], study.settings
        thing = "clip" if settings.clip_s else "picture"
        keys = {name: key_in_words(key) for name, key in vars(settings).items() if "key_" in name}
        self._values = vars(settings) | keys | {"thing": thing, "things": f"{thing}s"}
        self._values |= {"construct": about.name, "low": about.low, "high": about.high}

    def __call__(self, template: str, **values: object) -> str:
        return template.format_map(self._values | values)

    def heading(self, question: Question, practice_left: int = 0) -> tuple[str, str]:
        """The question in plain words, and a hint under it."""
        title, hint = map(self, KINDS[question.kind].heading(*self._about))
        if question.reason == Reason.PRACTICE:
            hint = self(Text.PRACTICE, count=practice_left, hint=hint).strip()
        return title, hint

    def instructions(self, kind: Kind) -> list[str]:
        return list(map(self, KINDS[kind].instructions(*self._about)))

    def feedback(self, question: Question, response: Response) -> str:
        return self(KINDS[question.kind].feedback(question, response))
