"""The settings that a lead can change, with their limits and their words.

The settings dialog and `tercet set` are both made from OPTIONS.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tercet.engine.results.method import TITLES
from tercet.errors import InputError
from tercet.study import CHANNELS, RANKING_SIZES, Settings, Study
from tercet.study.history import edited
from tercet.workflow.kinds.table import task_of
from tercet.workflow.sources.table import has_segment_text, source_of

MAX_RATE = 60.0
MAX_CLIP_S = 20
MAX_PLANNED = 10_000
MAX_INSTRUCTIONS_LENGTH = 20_000
# Enter, Tab and Escape move between pages, so they cannot answer.
_NAMED_KEYS = ("Left", "Right", "Up", "Down", "Space", "Backspace", "Del", "PgUp", "PgDown")


@dataclass(frozen=True)
class Option:
    name: str  # of the Settings field
    group: str
    title: str
    limits: tuple[float, float] | None = None
    unit: str = ""  # "%" marks a share
    zero: str = ""  # what 0 means, where it is special
    choices: tuple[tuple[str, str], ...] = ()  # value and words
    hint: str = ""  # the placeholder of a text field
    applies: Callable[[Study], bool] = lambda _: True  # the dialog leaves it out elsewhere

    @property
    def help(self) -> str:
        """The setting's help on the command line, where a share is written from 0 to 1."""
        unit = "a share" if self.unit == "%" else self.unit
        hints = [unit, " or ".join(dict(self.choices)), self.zero and f"0: {self.zero.lower()}"]
        return self.title + (f" ({'; '.join(filter(None, hints))})" if any(hints) else "")


_SAMPLINGS = (("active", "Most informative first"), ("uniform", "At random, as published"))
_CHANNELS = ("Picture and sound", "Picture alone", "Sound alone")
_SCOPES = (("study", "Across all videos"), ("video", "Within each video only"))
_EXAMPLES = (("hidden", "Not shown"), ("shown", "Shown with the instructions"))
_METHODS = TITLES | {"ste": "STE, as published"}
_SORT_SAMPLINGS = (("local", "From one neighbourhood"), ("random", "At random"))

OPTIONS = (
    Option(
        "clip_s", "Questions", "Clip length", (0, MAX_CLIP_S), "s", zero="No clips: still frames"
    ),
    Option(
        "channels", "Questions", "Clips have", choices=tuple(zip(CHANNELS, _CHANNELS, strict=True))
    ),
    Option(
        "segment_text",
        "Questions",
        "A segment's text",
        choices=(("hidden", "Not shown"), ("shown", "Shown to annotators")),
        applies=has_segment_text,
    ),
    Option("scope", "Questions", "Compare", choices=_SCOPES),
    Option("sampling", "Questions", "Choose questions", choices=_SAMPLINGS),
    Option("method", "Questions", "Fit the label by", choices=tuple(_METHODS.items())),
    Option("target_reliability", "Questions", "Good enough at precision", (0.5, 0.999)),
    Option("annotators", "Questions", "Annotators planned", (1, MAX_PLANNED)),
    Option(
        "ranking_size", "Questions", "Items in a ranking", (RANKING_SIZES[0], RANKING_SIZES[-1])
    ),
    Option("sort_size", "Sorting", "Frames in a sort", (3, 40)),
    Option("sort_bins", "Sorting", "Bins in a sort", (2, 9)),
    Option("sort_sampling", "Sorting", "Draw a sort's frames", choices=_SORT_SAMPLINGS),
    Option("sort_sentinel_share", "Sorting", "Sentinel sorts", (0, 0.5), "%", zero="None"),
    Option(
        "instructions",
        "Annotator mode",
        "Instructions",
        hint="Shown before practice, for every construct. Each construct can add its own.",
    ),
    Option("examples", "Annotator mode", "Examples of the scale", choices=_EXAMPLES),
    Option("practice", "Annotator mode", "Practice questions", (0, 50), zero="None"),
    Option("block", "Annotator mode", "A break every", (0, 10_000), "answers", zero="No breaks"),
    Option("quota", "Annotator mode", "Answers per person", (0, 1_000_000), zero="No quota"),
    Option("time_limit_min", "Annotator mode", "Time per sitting", (0, 600), "min", "No limit"),
    Option(
        "consent",
        "Consent and packs",
        "Consent text",
        hint="Everyone must agree to it before their first question.",
    ),
    Option(
        "send_to",
        "Consent and packs",
        "Send answers to",
        hint="A name or an address, for the last page of a pack.",
    ),
    Option("sentinel_share", "Quality", "Sentinel questions", (0, 0.5), "%", zero="None"),
    Option("sentinel_pass", "Quality", "Flag sentinel accuracy below", (0, 1), "%"),
    Option("repeat_share", "Quality", "Repeated questions", (0, 0.3), "%", zero="None"),
    Option("shared", "Quality", "Questions that everyone answers", (0, 1000), zero="None"),
    Option("key_left", "Keys", "Choose A"),
    Option("key_right", "Keys", "Choose B"),
    Option("key_cant_tell", "Keys", "Can't tell"),
    Option("key_undo", "Keys", "Undo"),
)


def check_instructions(instructions: str) -> None:
    if len(instructions) > MAX_INSTRUCTIONS_LENGTH:
        raise InputError(
            f"The instructions, or any text, may have {MAX_INSTRUCTIONS_LENGTH:,} characters."
        )


def check_settings(settings: Settings) -> Settings:
    if not 0 < settings.rate <= MAX_RATE:
        raise InputError(f"The rate must be above 0 and at most {MAX_RATE:g} frames a second.")
    for text in (settings.instructions, settings.consent, settings.send_to):
        check_instructions(text)
    for option in OPTIONS:
        value = getattr(settings, option.name)
        if option.limits and not option.limits[0] <= value <= option.limits[1]:
            low, high = option.limits
            raise InputError(f'"{option.title}" must be from {low:,} to {high:,}, not {value:,}.')
        if option.choices and value not in dict(option.choices):
            known = " or ".join(dict(option.choices))
            raise InputError(f'"{option.title}" must be {known}, not {value}.')
    if settings.channels == "sound" and not settings.clip_s:
        raise InputError("Sound alone needs clips: give a clip length.")
    if settings.sort_bins >= settings.sort_size:
        raise InputError("A sort needs more frames than bins.")
    keys = [getattr(settings, option.name).lower() for option in OPTIONS if option.group == "Keys"]
    if "" in keys or len(set(keys)) < len(keys):
        raise InputError("Each of the four answer keys must be set, and to a different key.")
    for key in keys:
        if len(key) > 1 and key not in map(str.lower, _NAMED_KEYS):
            raise InputError(
                f'An answer key is one character or {", ".join(_NAMED_KEYS)}; not "{key}".'
            )
    return settings


def check_scope(study: Study, method: str) -> None:
    if study.settings.scope == "video" and method != "auto":
        raise InputError("Only the automatic method can give each video a scale of its own.")


def check_design(study: Study) -> Study:
    """Return the study, or raise if its settings do not suit its constructs and sources."""
    settings = study.settings
    check_scope(study, settings.method)
    for video, source in zip(study.videos, map(source_of, study.videos), strict=True):
        sound_alone = source.plays and not source.shows
        if sound_alone and (settings.channels == "picture" or not settings.clip_s):
            raise InputError(f'"{video.name}" is sound alone, so the study needs clips with sound.')
        if source.has_pictures and not source.plays and settings.channels == "sound":
            raise InputError(f'"{video.name}" has only pictures, so they cannot be hidden.')
        if settings.scope == "video" and video.segments and not video.ordered:
            raise InputError(f'"{video.name}" is one item, so nothing can be compared within it.')
    for construct in study.constructs if study.settings.method != "auto" else ():
        if not any(kind.gives_triplets for kind in task_of(construct).kinds):
            raise InputError(
                f"Only the automatic method fits {construct.questions}, "
                f'which "{construct.name}" asks for.'
            )
    return study


def parsed_setting(assignment: str) -> tuple[str, Any]:
    """The name and value in "name=value"."""
    name, _, value = assignment.partition("=")
    name = name.strip().lower().replace("-", "_")
    names = [option.name for option in OPTIONS]
    if name not in names or "=" not in assignment:
        raise InputError(f'"{assignment}" is not NAME=VALUE with one of: {", ".join(names)}.')
    kind = type(getattr(Settings(), name))
    try:
        return name, kind(value)
    except ValueError:
        number = "a whole number" if kind is int else "a number"
        raise InputError(f'{name} must be {number}, not "{value}".') from None


def with_settings(study: Study, **changes: Any) -> Study:
    settings = edited(study.settings, **changes)
    if settings is study.settings:
        return study
    return check_design(replace(study, settings=check_settings(settings)))
