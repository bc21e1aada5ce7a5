"""The columns that other tools write. A new tool is an entry in LAYOUTS.

A role lists the names that its column may have, with # for 1, 2, ... A role that ends in _name or
_frame is a second column for the same item, which decides where the file has it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile

from tercet.io.formats.columns import column_key

type Names = Mapping[str, str]  # by role, with spaces between the names

REFERENCE = "reference ref anchor head center centre target query probe"
ANNOTATOR = (
    "annotator annotator_id worker_id puid participant_uid participant_id rater participant "
    "worker rater_id judge judge_id subject subject_id prolific_pid user_id respondent_id"
)
_COMMON = {
    "annotator": ANNOTATOR,
    "response_s": "response_s response_time response_time_s WorkTimeInSeconds",
    "id": "AssignmentId",
    "status": "AssignmentStatus",
    # Hidden fields of Tercet's own page for Mechanical Turk, which come back with every answer.
    "study": "Answer.study",
    "construct": "Answer.construct",
}


@dataclass(frozen=True)
class Layout:
    title: str
    needs: Names
    also: Names = field(default_factory=dict)
    counts_from: int | None = None  # where the format says how items are numbered
    indices: bool = False  # its numbers are places in the tool's own list, from 0

    def lacking(self, keys: Sequence[str]) -> list[str]:
        missing = (names for role, names in self.needs.items() if not _found({role: names}, keys))
        return [names.split()[0].replace("#", "1") for names in missing]

    def roles(self, keys: Sequence[str]) -> dict[str, str]:
        return _found({**_COMMON, **self.needs, **self.also}, keys)


def _found(names: Names, keys: Sequence[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, options in names.items():
        for name in reversed(options.split()):
            if "#" not in name:
                roles |= {role: name} if column_key(name) in keys else {}
            elif column_key(name.replace("#", "2")) in keys:
                first = 0 if column_key(name.replace("#", "0")) in keys else 1
                columns = (name.replace("#", str(number)) for number in count(first))
                there = takewhile(lambda column: column_key(column) in keys, columns)
                roles |= {f"{role}_{number}": column for number, column in enumerate(there, 1)}
    return roles


def _own(title: str, *items: str, **others: str) -> Layout:
    """The layout of a table that Tercet itself exports."""
    roles = {f"{item}_1" if item == "item" else item: item for item in items}
    beside = {f"{r}_{e}": f"{name}_{e}" for r, name in roles.items() for e in ("name", "frame")}
    return Layout(title, roles | others, beside, counts_from=0)


def _sides(reference: str, left: str, right: str, ending: str = "") -> dict[str, str]:
    return {f"reference{ending}": reference, f"left{ending}": left, f"right{ending}": right}


def _by_side(names: str, ending: str = "") -> dict[str, str]:
    center, left, right = (names.replace("*", side) for side in ("center", "left", "right"))
    return _sides(center, left, right, ending)


_SALMON = {"time": "time_received", "sampler": "sampler"}
_NEXT = {
    "time": "timestamp_answer_received timestamp_query_generated Timestamp",
    "sampler": "alg_label",
}
_NEXT_NAMES = "target_* *.primary_description *.target.primary_description"
_SHOWN = "item# option# stimulus# stim#"

GIVEN = Layout("columns as given", {})
# Those that name their items come before those that may only number them.
LAYOUTS = (
    Layout(
        "Mechanical Turk results",
        _sides("Input.Reference", "Input.A", "Input.B") | {"choice": "Answer.choice"},
        {"time": "SubmitTime", "sampler": "Answer.sampling"},
    ),
    _own("plain answers", "reference", "nearer", "farther"),
    Layout("NEXT responses, older layout", _by_side("*") | {"choice": "Answer"}, _NEXT),
    Layout(
        "NEXT responses",
        _by_side("*_id *.index *.target_id")
        | {"choice": "winner_id index_winner target_winner.target_id target_winner"},
        _NEXT | _by_side(_NEXT_NAMES, "_name"),
        indices=True,
    ),
    Layout("NEXT responses", _by_side("target_*") | {"choice": "target_winner"}, _NEXT),
    Layout(
        "Salmon responses",
        _sides("head", "left", "right") | {"choice": "winner"},
        _SALMON | _sides("head_filename", "left_filename", "right_filename", "_name"),
        indices=True,
    ),
    Layout(
        "Salmon responses",
        {"reference": "head", "nearer": "winner", "farther": "loser"},
        _SALMON
        | {"reference_name": "head_filename", "nearer_name": "winner_filename"}
        | {"farther_name": "loser_filename"},
        indices=True,
    ),
    Layout(
        "Salmon responses",
        {"reference": "head_filename", "nearer": "winner_filename", "farther": "loser_filename"},
        _SALMON,
    ),
    Layout("triplets", {"reference": REFERENCE, "nearer": "winner", "farther": "loser"}),
    Layout("triplets", _sides(REFERENCE, "left", "right") | {"choice": "winner"}),
    _own("sorts", "item", sort="sort", bin="bin"),
    _own("rankings", "item", sort="ranking", place="place"),
    Layout("card sorts", {"item_1": "card_label", "bin": "category_id", "annotator": "user_id"}),
    Layout("rankings", {"rank": "rank_#"}, counts_from=0),
    Layout(
        "best-worst answers", {"item": _SHOWN, "best": "BestItem best", "worst": "WorstItem worst"}
    ),
    Layout("odd ones out", {"item": _SHOWN, "odd": "odd odd_one_out"}),
    _own("pairs", "more", "less"),
    Layout("pairs", {"more": "winner", "less": "loser"}),
    Layout("pairs", {"more": "candidate_chosen", "less": "candidate_not_chosen"}),
)
