"""A browser pack on disk: one page, each person's sitting, and the media that those need."""

import json
import os
import re
import shutil
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import new_folder
from tercet.io.formats import jatos
from tercet.io.media.playback import PlaybackCopy, extension_for, write_clips
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Reason, Round, Study
from tercet.words import counted, duration_in_words, listed
from tercet.workflow.browser.page import page_for
from tercet.workflow.browser.round_plan import Plan, check_round, plan_round, questions_in
from tercet.workflow.browser.script import Script
from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.kinds.table import ASKED
from tercet.workflow.results.effort import expected_pace
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.preparing import prepare
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import as_played


@dataclass(frozen=True)
class Written:
    file: Path  # the page, or the archive
    steps: list[str]  # what the lead does next


@dataclass(frozen=True)
class RoundDesign:
    folder: Path
    people: int
    questions: int  # for each of them
    construct: int = 0
    on_jatos: bool = False
    completion_url: str = ""

    def __post_init__(self) -> None:
        folder, url = self.folder, self.completion_url
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists. Give each round a folder of its own.")
        if url and not self.on_jatos:
            raise InputError(
                "A completion address goes with JATOS, which sends the answers by itself."
            )
        if url and not re.fullmatch(r"https://[^\s/<>\"]+[^\s<>\"]*", url):
            raise InputError(f"The completion address starts with https://, and {url} does not.")


class RoundDraft:
    """A round whose questions are chosen. Show the lead its `contents`, and then `write` it."""

    def __init__(
        self, store: StudyStore, design: RoundDesign, progress: Progress = no_progress
    ) -> None:
        self._store, self._design = store, design
        self.notes = prepare(store, part_of(progress, 0, 0.1))  # on damage met in the videos
        size = design.construct, design.people, design.questions
        check_round(store.path, store.study, *size)
        self._plan = plan_round(store.path, store.study, *size, part_of(progress, 0.1, 1))

    @property
    def contents(self) -> str:
        plan, study = self._plan, self._plan.study
        videos = study.items["video"][plan.items].tolist()
        copies = {video: _copy_for(self._store.path, study, video) for video in set(videos)}
        kinds = Counter(_media_in_words(copies[video]) for video in videos)
        media = " and ".join(counted(count, noun) + rest for (noun, rest), count in kinds.items())
        names = listed([study.videos[video].name for video in sorted(copies)], 5)
        asked = Counter(question.kind for question in questions_in(plan.sittings[0]))
        seconds = sum(count * expected_pace(study, ASKED[kind]) for kind, count in asked.items())
        lines = [
            f"The pack will hold {media}, from {names}. Anyone who has its address or its folder "
            "can see and keep them: check that the people in them have agreed to that.",
            f"Each person will need about {duration_in_words(seconds)}.",
        ]
        if not any(question.reason == Reason.SENTINEL for question in plan.questions):
            lines.append("It has no sentinels to check attention by. You can set some first.")
        if self._design.on_jatos and not self._design.completion_url:
            lines.append("It has no completion address. Prolific needs one, here or in JATOS.")
        fewest = min(
            sum(question.reason != Reason.PRACTICE for question in questions_in(steps))
            for steps in plan.sittings
        )
        if fewest < plan.n_questions:
            lines.append(f"The questions run out: some people get only {fewest:,}.")
        return "\n\n".join(lines)

    def write(self, progress: Progress = no_progress) -> Written:
        """Write the pack whole or not at all, and note the round in the study."""
        plan, design = self._plan, replace(self._design)  # the folder is checked again
        tokens, folder = Tokens.new(plan.study, plan.construct), design.folder.absolute()
        archive = f"{folder.name}{jatos.SUFFIX}"
        with new_folder(folder) as draft:
            root = draft / f"tercet-{tokens.key}" if design.on_jatos else draft
            writing = part_of(progress, 0, 0.95)
            extensions = _write_media(self._store.path, plan, tokens, root / "media", writing)
            _write_page(root, Script(plan, tokens, extensions), plan, design)
            if design.on_jatos:
                title = f"Tercet round {tokens.key}"
                jatos.write_archive(draft / archive, root, title, design.completion_url)
                shutil.rmtree(root)
        way = "jatos" if design.on_jatos else "browser"
        made = Round(time.time(), tokens.key, way, folder.name, design.people, design.questions)
        self._store.update(lambda study: replace(study, rounds=(*study.rounds, made)))
        return _next_steps(design, design.folder / (archive if design.on_jatos else "index.html"))


def _next_steps(design: RoundDesign, file: Path) -> Written:
    if design.on_jatos:
        first = f"Import {file} into JATOS, and give its study link to Prolific."
        return Written(
            file, [first, "Then export the results from JATOS, and import that file here."]
        )
    steps = [
        f"Send people the folder {design.folder} to open its index.html, or put it on a web server."
    ]
    if design.people > 1:
        steps.append(f"Give each person a number of their own, from 1 to {design.people:,}.")
    return Written(file, [*steps, "Import the files that they send back."])


def _copy_for(study_path: Path, study: Study, video: int) -> PlaybackCopy | None:
    return as_played(study_path, study, video) if study.settings.clip_s else None


def _media_in_words(copy: PlaybackCopy | None) -> tuple[str, str]:
    if copy is None:
        return "still frame", ""
    if not copy.has_picture:
        return "clip", " of sound alone"
    return "clip", " with sound" if copy.has_sound else ""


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
                file = folder / f"{tokens.names[item]}.{extension}"
                ranges[file] = source.played(study, item) or (0.0, 0.0)
            write_clips(copy, ranges, part_of(progress, start, done))
    now = time.time()
    for file in folder.iterdir():
        os.utime(file, (now, now))
    return extensions


def _write_page(folder: Path, script: Script, plan: Plan, design: RoundDesign) -> None:
    page = page_for(script.common(design.on_jatos, design.completion_url))
    (folder / "index.html").write_text(page, "utf-8")
    (folder / script.folder).mkdir()
    # As scripts, because a page that is opened from disk may load nothing else.
    for number, steps in enumerate([plan.spares, *plan.sittings]):
        data = json.dumps(script.steps(number, steps), separators=(",", ":"))
        file = folder / script.folder / f"{number}.js"
        file.write_text(f"document.currentScript.steps = {data};\n")
