"""The parts of a study as frozen records, and the limits on how much it may hold."""

import math
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.study.codes import hidden_name, video_key
from tercet.study.tables import NONE, Choice, Kind, Reason

MAX_ITEMS = 100_000
MAX_ANSWERS = 2_000_000
MAX_SORT_SIZE = 1_000
RANKING_SIZES = range(3, 7)  # that people are asked for
MAX_RANKED = 30  # items in a ranking, whose pairs grow as their square
MAX_ATTRIBUTES = 8
MIN_ITEMS = 3  # for one question
MAX_NAME_LENGTH = 200
MAX_TEXT_LENGTH = 1_000  # of a segment; in the file, each one takes the room of the longest
# `tercet.fit` has no frames to keep and no file to save, so it takes more items than a study.
MAX_FITTED_ITEMS = 1_000_000


UNNAMED = "unnamed"  # the annotator of imported answers that name nobody


@dataclass(frozen=True)
class Settings:
    rate: float = 1.0
    clip_s: float = 0.0  # 0 shows stills
    channels: str = "both"  # or "picture" or "sound" alone
    scope: str = "study"  # or "video": each is compared with itself only, and has its own scale
    sampling: str = "active"
    method: str = "auto"
    target_reliability: float = 0.95  # the precision that is good enough, and the reliability
    annotators: int = 1  # how many people the estimates of effort assume
    seed: int = 0
    instructions: str = ""
    consent: str = ""
    send_to: str = ""  # whom annotators of a pack send their answers to
    examples: str = "hidden"  # or "shown" with the instructions
    segment_text: str = "hidden"  # or "shown" with each segment that has any
    practice: int = 3
    block: int = 100
    quota: int = 0  # 0, here and below: no limit
    time_limit_min: float = 0.0
    sentinel_share: float = 0.05
    sentinel_pass: float = 0.7
    repeat_share: float = 0.02
    shared: int = 20
    key_left: str = "Left"
    key_right: str = "Right"
    key_cant_tell: str = "Down"
    key_undo: str = "Backspace"
    ranking_size: int = 4
    sort_size: int = 20
    sort_bins: int = 5
    sort_sentinel_share: float = 0.2
    sort_sampling: str = "local"  # or "random"
    edits: str = ""  # here and in other records, the version counters of history.py


@dataclass(frozen=True)
class Video:
    """A source of items: a video or sound file, a folder of images, or bare items."""

    name: str
    source: str = "video"  # or another of workflow/sources/table.py
    path: str = ""  # from the study's folder, with forward slashes
    fingerprint: str = ""
    start_s: float = 0.0
    end_s: float = math.inf
    duration_s: float = math.nan
    fps: float = 0.0  # as the user gave it, for a stream that states none
    crop: str = ""  # X,Y,WIDTH,HEIGHT in the picture's pixels
    channel: int = 0  # the only channel of its sound that is played, from 1; 0 mixes them all
    speaker: str = ""  # whose segments these are. Each speaker of a recording is a source
    segments: str = ""  # a hash of the ranges that are its items, if it is not sampled evenly
    pending: str = ""  # those ranges as JSON, until they are items
    ordered: bool = True  # its items are in time order
    complete: bool = False  # whether sampling has reached its end
    notes: str = ""  # damage met while sampling, a line each
    added_at: float = field(default_factory=time.time)
    edits: str = ""

    @property
    def key(self) -> str:
        """An identifier that is the same in every copy of the study, and safe as a folder name."""
        identity = f"{self.fingerprint or self.name} {self.start_s:.3f} {self.end_s:.3f}"
        identity += f" {self.fps:g}" if self.fps else ""
        identity += f" {self.crop} {self.segments}" if self.crop or self.segments else ""
        identity += f" {self.channel} {self.speaker}" if self.channel or self.speaker else ""
        return video_key(identity)

    @property
    def copy_key(self) -> str:
        """The key of its playback copy, which speakers share if they play the same thing."""
        return replace(self, speaker="", segments="shared").key if self.speaker else self.key


@dataclass(frozen=True)
class Construct:
    name: str
    low: str = ""
    high: str = ""
    instructions: str = ""
    first_name: str = ""  # its original name, set when it is renamed
    questions: str = "triplets"  # or another of workflow/kinds/table.py
    named: bool = True  # False: people sort by whatever they see
    n_attributes: int = 0  # how many to look for where it is not named; 0: as the answers suggest
    dimensions: int = 1  # of each attribute's map
    # "Ask more about this stretch": its items, until the construct has this many answers.
    focus_first: int = NONE
    focus_last: int = NONE
    focus_until: int = 0
    added_at: float = field(default_factory=time.time)
    edits: str = ""

    @property
    def key(self) -> str:
        """An identifier that is the same in every copy, whatever the construct is called now."""
        return name_key(self.first_name or self.name)

    def focus(self, n_answers: int) -> range | None:
        """The items to ask about, if any are singled out when there are so many answers."""
        if n_answers >= self.focus_until:
            return None
        return range(self.focus_first, self.focus_last + 1)


@dataclass(frozen=True)
class Annotator:
    name: str
    code: str
    excluded: bool = False  # from every construct
    shard: int = NONE  # which sixteenth of all questions is kept for this person's pack
    edits: str = ""

    @property
    def key(self) -> str:
        return self.code


@dataclass(frozen=True)
class Phrase:
    """The lead's words for one of the texts that annotators read. Empty for Tercet's own."""

    key: str
    text: str = ""
    edits: str = ""


@dataclass(frozen=True, order=True)
class Join:
    """Two annotators' codes turned out to be one person's."""

    code: str
    into: str


@dataclass(frozen=True, order=True)
class Import:
    """A file whose answers were imported."""

    added_at: float
    name: str
    batch: int  # the value in the `batch` column of its answers
    took_order: bool = False  # it named bare items, which were in time order until then


@dataclass(frozen=True, order=True)
class Round:
    """A pack that was handed out."""

    added_at: float
    key: str
    way: str  # "desktop", "browser" or "jatos"
    name: str  # of its folder
    people: int = 1
    questions: int = 0  # for each of them, in a browser
    code: str = ""  # of a desktop pack's annotator
    n_before: int = 0  # the answers that this person had given by then


@dataclass(frozen=True, order=True)
class Visit:
    """How far one person got in a browser pack. Of two versions, the greater is the later."""

    key: str
    finished: bool
    n_events: int
    round: str
    share: int
    code: str
    n_answers: int
    minutes: float
    name: str = ""  # as the person gave it, which on Prolific is their id
    # By the person's own clock. Their answers between these two moments are this visit's.
    began_at: float = 0.0
    ended_at: float = math.inf


@dataclass(frozen=True, eq=False)
class SavedLabel:
    """A construct's last fitted label, which a new fit starts from."""

    construct: int
    method: str
    n_answers: int  # how many answers it was fitted to
    values: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """A value per item from elsewhere, such as a truth file, to set beside a label."""

    name: str
    construct: int
    values: Floats
    edits: str = ""

    @property
    def key(self) -> str:
        return hidden_name(self.name)


@dataclass(frozen=True)
class Question:
    """`items` as shown: (reference, left, right), (left, right), or those of a sort or ranking."""

    construct: int
    kind: Kind
    reason: Reason
    items: tuple[int, ...]
    expected: Response | None = None


type Response = Choice | tuple[int, ...]  # for a sort or ranking, each item's bin or place


@dataclass(frozen=True)
class Unratable:
    """In place of a response: the items at these places cannot be rated."""

    places: tuple[int, ...]
    bins: tuple[int, ...] = ()  # of a sort, which goes on without them


def speaker_names(videos: Sequence[Video]) -> list[str]:
    """Names that tell the videos of one recording apart: their speakers', where those do."""
    speakers = [video.speaker for video in videos]
    return [v.speaker if v.speaker and speakers.count(v.speaker) == 1 else v.name for v in videos]


def name_key(name: str) -> str:
    """Names that differ only in letter case, spacing or how an accent is stored are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def index_of(records: Sequence[Video | Construct | Annotator | Curve], name: str, what: str) -> int:
    for index, record in enumerate(records):
        if name_key(record.name) == name_key(name):
            return index
    for index, record in enumerate(records):
        if isinstance(record, Annotator) and name_key(record.code) == name_key(name):
            return index
    known = ", ".join(record.name for record in records[:12]) or "none"
    raise InputError(f'The study has no {what} called "{name}". It has: {known}.')
