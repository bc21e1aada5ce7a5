"""A browser pack on disk: one page, each person's share, and the media that those need."""

import json
import os
import re
import shutil
import time
from collections import Counter
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import new_folder
from tercet.io.formats import jatos
from tercet.io.media.playback import PlaybackCopy
from tercet.io.media.web_clips import extension_for, write_clips
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Reason, Round, Study
from tercet.words import counted, duration_in_words, listed
from tercet.workflow.browser.round_plan import Asked, Plan
from tercet.workflow.browser.script import Script
from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.results.effort import expected_pace
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import as_played

_PAGE = files("tercet") / "resources" / "browser"
# JATOS's own script needs more than this allows.
_POLICY = (
    """<meta http-equiv="Content-Security-Policy" content="default-src 'self' file: blob: data:">"""
)
_JATOS = '<script src="jatos.js"></script>'


@dataclass(frozen=True)
class Written:
    file: Path  # the page, or the archive
    steps: list[str]  # what the lead does next


def check_target(folder: Path, on_jatos: bool, completion_url: str) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Give each round a folder of its own.")
    if completion_url and not on_jatos:
        raise InputError("A completion address goes with JATOS, which sends the answers by itself.")
    if completion_url and not re.fullmatch(r"https://[^\s/<>\"]+[^\s<>\"]*", completion_url):
        raise InputError(
            f"The completion address starts with https://, and {completion_url} does not."
        )


def contents_in_words(study_path: Path, plan: Plan) -> str:
    """To be read before the pack is written."""
    study, items = plan.study, plan.items
    copies = {
        video: _copy_for(study_path, study, video)
        for video in set(study.items["video"][items].tolist())
    }
    kinds = Counter(_kind_in_words(copies[video]) for video in study.items["video"][items].tolist())
    media = " and ".join(f"{counted(count, noun)}{rest}" for (noun, rest), count in kinds.items())
    names = listed([study.videos[video].name for video in sorted(copies)], 5)
    asked = [step.question for step in plan.courses[0] if isinstance(step, Asked)]
    seconds = sum(
        count * expected_pace(study, kind) for kind, count in Counter(q.kind for q in asked).items()
    )
    lines = [
        f"The pack will hold {media}, from {names}. Anyone who has its address or its folder can "
        "see and keep them: check that the people in them have agreed to that.",
        f"Each person will need about {duration_in_words(seconds)}.",
    ]
    if not any(question.reason == Reason.SENTINEL for question in plan.questions):
        lines.append("It has no sentinels to check attention by. You can set some first.")
    if (
        fewest := min(
            sum(isinstance(s, Asked) and not s.practice_left for s in c) for c in plan.courses
        )
    ) < plan.n_questions:
        lines.append(f"The questions run out: some people get only {fewest:,}.")
    return "\n\n".join(lines)


def write_pack(
    store: StudyStore,
    plan: Plan,
    folder: Path,
    on_jatos: bool = False,
    completion_url: str = "",
    progress: Progress = no_progress,
) -> Written:
    """Whole or not at all."""
    check_target(folder, on_jatos, completion_url)
    tokens, people = Tokens.new(plan.study, plan.construct), len(plan.courses)
    archive = f"{folder.absolute().name}{jatos.SUFFIX}"
    with new_folder(folder.absolute()) as draft:
        root = draft / f"tercet-{tokens.key}" if on_jatos else draft
        extensions = _write_media(
            store.path, plan, tokens, root / "media", part_of(progress, 0, 0.95)
        )
        _write_page(root, Script(plan, tokens, extensions), plan, on_jatos)
        if on_jatos:
            jatos.write_archive(draft / archive, root, f"Tercet round {tokens.key}", completion_url)
            shutil.rmtree(root)
    way = "jatos" if on_jatos else "browser"
    made = Round(time.time(), tokens.key, way, folder.absolute().name, people, plan.n_questions)
    store.update(lambda study: replace(study, rounds=(*study.rounds, made)))
    if on_jatos:
        steps = [f"Import {folder / archive} into JATOS, and give its study link to Prolific."]
        return Written(
            folder / archive,
            [*steps, "Then export the results from JATOS, and import that file here."],
        )
    steps = [f"Send people the folder {folder} to open its index.html, or put it on a web server."]
    steps += [f"Give each person a number of their own, from 1 to {people:,}."] * (people > 1)
    return Written(folder / "index.html", [*steps, "Import the files that they send back."])


def _copy_for(study_path: Path, study: Study, video: int) -> PlaybackCopy | None:
    return as_played(study_path, study, video) if study.settings.clip_s else None


def _kind_in_words(copy: PlaybackCopy | None) -> tuple[str, str]:
    if copy is None:
        return "still frame", ""
    return "clip", " of sound alone" if not copy.has_picture else " with sound" * copy.has_sound


def _write_media(
    study_path: Path, plan: Plan, tokens: Tokens, folder: Path, progress: Progress
) -> dict[int, list[str]]:
    """Returns each item's extensions. The files' order and times give nothing away."""
    study, items = plan.study, sorted(plan.items, key=tokens.names.__getitem__)
    extensions: dict[int, list[str]] = {item: [] for item in items}
    by_video: dict[int, list[int]] = {}
    folder.mkdir(parents=True)
    for count, item in enumerate(items):
        progress(count / len(items) * (0.05 if study.settings.clip_s else 1))
        by_video.setdefault(video := int(study.items["video"][item]), []).append(item)
        if source_of(study.videos[video]).shows and study.settings.channels != "sound":
            shutil.copyfile(
                frame_file(study_path, study, item), folder / f"{tokens.names[item]}.jpg"
            )
            extensions[item].append("jpg")
    done = 0.05
    for video, own in by_video.items():
        start, done = done, done + 0.95 * len(own) / len(items)
        if copy := _copy_for(study_path, study, video):
            source, ranges = source_of(study.videos[video]), {}
            for item in own:
                extensions[item].append(extension := extension_for(copy))
                ranges[folder / f"{tokens.names[item]}.{extension}"] = source.played(
                    study, item
                ) or (
                    0.0,
                    0.0,
                )
            write_clips(copy, ranges, part_of(progress, start, done))
    now = time.time()
    for file in folder.iterdir():
        os.utime(file, (now, now))
    return extensions


def _write_page(folder: Path, script: Script, plan: Plan, on_jatos: bool) -> None:
    for part in _PAGE.iterdir():
        text = part.read_text("utf-8").replace("<!-- host -->", _JATOS if on_jatos else _POLICY)
        (folder / part.name).write_text(text, "utf-8")
    # As scripts, because a page that is opened from disk may load nothing else.
    (folder / "pack.js").write_text(f"const PACK = {json.dumps(script.common(on_jatos))};\n")
    (folder / "shares").mkdir()
    for number, course in enumerate(plan.courses, 1):
        steps = json.dumps(script.share(number, course), separators=(",", ":"))
        (folder / "shares" / f"{number}.js").write_text(f"window.STEPS = {steps};\n")
