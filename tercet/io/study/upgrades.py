"""Bringing an older study's tables up to today's format, one version at a time."""

import json
import re
from collections.abc import Callable

import numpy as np

from tercet.io.study.tables import Columns, decoded, text_array
from tercet.study import EXAMPLE, EXCLUSION, MARK, REMOVAL, SKIP, Reason, name_key
from tercet.study.codes import code_for, code_from, hidden_name

type Tables = dict[str, Columns]

_HIDDEN_NAME = re.compile(r"annotator #([0-9a-f]{12})")


def _to_version_2(tables: Tables, study_id: str) -> Tables:
    settings = tables["settings"]
    for rows in (tables["answers"], tables["rulings"]):
        # Only an answer given here since the last change of settings is known to have had them.
        known = rows["time"] > settings.get("changed_at", [np.inf])[0]
        known &= (rows["reason"] != Reason.IMPORTED) & (rows["sides_known"] == 1)
        rows["clip_s"] = np.where(known, settings.get("clip_s", [0])[0], np.nan)
        rows["batch"] = rows["channels"] = np.zeros(len(known))
    tables["items"]["content"] = np.zeros(len(tables["items"]["video"]))

    people = tables["annotators"]
    names, codes = list(map(decoded, people["name"])), []
    hidden = list(map(_HIDDEN_NAME.fullmatch, names))
    for index, match in enumerate(hidden):
        codes.append(code_from(match[1]) if match else code_for(study_id, name_key(names[index])))
        names[index] = codes[-1] if match else names[index]
    people["name"], people["code"] = text_array(names), text_array(codes)

    # Format 1 timed each record's last change. Scaled to below 1, that ranks under any later edit.
    edited_fields = {
        "settings": list(settings.keys() - {"changed_at"}),
        "constructs": [
            *("name", "low", "high", "instructions", "questions"),
            *("n_attributes", "dimensions", "focus"),
        ],
        "annotators": ["excluded", "share"],
        "curves": ["values"],
    }
    for name, fields in edited_fields.items():
        moments = tables[name].get("changed_at", np.zeros(len(next(iter(tables[name].values())))))
        counts = [dict.fromkeys(fields, at / 1e10) if at else {} for at in moments.tolist()]
        if name == "annotators":
            counts = [c | {"name": -1} if h else c for c, h in zip(counts, hidden, strict=True)]
        tables[name]["edits"] = text_array(
            [json.dumps(c, sort_keys=True) if c else "" for c in counts]
        )
    new = {"exclusions": EXCLUSION, "removals": REMOVAL, "marks": MARK, "skips": SKIP}
    for name, layout in (new | {"examples": EXAMPLE}).items():
        tables[name] = {column: np.empty(0) for column in layout.names or ()}
    return tables | {name: {} for name in ("imports", "joins", "phrases", "rounds", "visits")}


def _to_version_3(tables: Tables, study_id: str) -> Tables:
    """Its records have further fields, which an earlier release would drop when it saved."""
    curves, values = tables["curves"], tables["curves_values"][""]
    named = zip(map(decoded, curves["name"]), np.isfinite(values).any(axis=1), strict=True)
    curves["name"] = text_array([name if kept else hidden_name(name) for name, kept in named])
    return tables


# For each version, what turns its tables into those of the next. A new field of a record needs no
# step of its own, since it takes its default.
STEPS: list[Callable[[Tables, str], Tables]] = [_to_version_2, _to_version_3]
FORMAT_VERSION = len(STEPS) + 1


def upgraded(tables: Tables, version: int, study_id: str) -> Tables:
    for step in STEPS[version - 1 :]:
        tables = step(tables, study_id)
    return tables
