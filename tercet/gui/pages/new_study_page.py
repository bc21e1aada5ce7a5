"""Setting up a study: the construct, which parts of the videos, and defaults for all the rest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from tercet.engine.results.planning import expected_answers
from tercet.errors import InputError, UnsettledError
from tercet.gui.widgets.construct_form import ConstructForm, TaskTimes
from tercet.gui.widgets.controls import (
    Note,
    button,
    check_box,
    literal,
    shortened,
    text,
)
from tercet.gui.widgets.dialogs import (
    STUDY_FILES,
    choose_file,
    choose_target,
    clarify,
    error_in_words,
    tell,
)
from tercet.gui.widgets.layouts import Element, card, centred, column, form, frame, row
from tercet.gui.widgets.number_field import NumberField, WholeNumberField, check_fields
from tercet.gui.widgets.parts_editor import ItemsForm, PartsEditor
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.study.store import StudyStore
from tercet.progress import Cancelled, Progress
from tercet.study import Construct, Settings, Study
from tercet.words import counted, duration_in_words, listed
from tercet.workflow.results.effort import plan_in_words, seconds_for
from tercet.workflow.setup.adding import usual_clip
from tercet.workflow.setup.create import SetUp, new_study, unused_path
from tercet.workflow.setup.pilot import carried_in_words, constructs_of, read_pilot
from tercet.workflow.setup.settings import MAX_CLIP_S, MAX_PLANNED, MAX_RATE
from tercet.workflow.sources.part import Part


class NewStudyPage(QWidget):
    """With a PartsEditor, `paths` are recordings. Otherwise they hold images or answers."""

    def __init__(
        self,
        paths: Sequence[Path],
        material: PartsEditor | ItemsForm,
        created: Callable[[StudyStore], object],
        go_back: Callable[[], object],
    ) -> None:
        super().__init__()
        self._paths, self._created, self.material = paths, created, material
        self._pilot, self.construct_form = Study(), ConstructForm()
        self.plans = TaskTimes(self.construct_form.task)
        self.rate = NumberField(minimum=0.01, maximum=MAX_RATE, suffix=" a second", value=1)
        self.clips = NumberField(maximum=MAX_CLIP_S, suffix=" s")
        self.clips.setSpecialValueText("Still frames")
        self.annotators = WholeNumberField(minimum=1, maximum=MAX_PLANNED)
        self.file = QLineEdit(str(unused_path(paths[0].absolute().with_suffix(""), ".h5")))
        self.file.setAccessibleName("Save the study as")
        self.like = button("Like another study…", self._choose_pilot, "link")
        self.carry = check_box("Carry over its answers about the moments that both have", True)
        self.carry.hide()
        self.estimate, self.problem = text(), Note()
        self.create_button = button("Create the study", self._create, "primary")
        self.create_button.setAutoDefault(True)
        self._lay_out(go_back)
        for field in (self.file, *self.construct_form.findChildren(QLineEdit)):
            field.returnPressed.connect(self.create_button.click)
        self._usual_clip = 0.0
        for number in (self.rate, self.clips, self.annotators):
            number.valueChanged.connect(self._estimate)
        material.changed.connect(self._estimate)
        self.construct_form.task.currentIndexChanged.connect(self._estimate)
        self._estimate()

    def _lay_out(self, go_back: Callable[[], object]) -> None:
        material, paths = self.material, self._paths
        place = frame(row(self.file, button("Choose…", self._choose_file), grow=self.file))
        fields = form(("Annotators", self.annotators), ("Save it as", place))
        title = row(text("What should be labelled?", "strong", wrap=False), None, self.like)
        design: list[Element] = [title, self.construct_form, self.carry, fields]
        source = listed([path.name for path in paths], 3)
        halves = row(spacing=12)
        if isinstance(material, PartsEditor):
            sampling = row(
                form(("Items", self.rate)), form(("Clip length", self.clips)), spacing=24
            )
            recordings = card(material, sampling, grow=material)
            total = sum(media.duration_s for media in material.media.values())
            source = paths[0].name if len(paths) == 1 else counted(len(paths), "file")
            source += f", {duration_in_words(total)}" if math.isfinite(total) else ""
        else:
            design.append(material)
        plan = frame(column(self.estimate, self.plans, margin=12), "notice")
        halves.addLayout(column(card(*design), plan, spacing=12, grow=plan), 6)
        if isinstance(material, PartsEditor):
            halves.addWidget(recordings, 5)
        heading = row(
            text("New study", "title", wrap=False),
            text(shortened(source, 90), "muted", wrap=False),
            None,
            spacing=16,
        )
        actions = row(self.problem, None, button("Back", go_back), self.create_button)
        actions.setStretch(0, 100)
        content = frame(column(heading, halves, actions, spacing=12))
        self.setLayout(column(centred(content, 1240 if halves.count() > 1 else 680)))

    def showEvent(self, event: QShowEvent) -> None:
        self.construct_form.setFocus(Qt.FocusReason.OtherFocusReason)

    def show_problem(self, error: Exception) -> None:
        if isinstance(error, UnsettledError):
            clarify(self, error, lambda _, fps: self._create(fps))
            return
        self.problem.say("" if isinstance(error, Cancelled) else error_in_words(error))

    def copy_design(self, pilot: Study) -> None:
        """Fill the form from a pilot. Its first construct can be edited, and others are copied."""
        self._pilot, settings = pilot, pilot.settings
        self.construct_form.show_construct(pilot.constructs[0])
        self.rate.setValue(settings.rate)
        self.clips.setValue(settings.clip_s)
        self.annotators.setValue(settings.annotators)
        count = len(pilot.constructs)
        others = f", with its {count} constructs" if count > 1 else ""
        self.like.setText(literal(f"Like “{shortened(pilot.name, 20)}”{others}"))
        self.carry.setVisible(len(pilot.answers) > 0)
        self._estimate()

    def _choose_pilot(self) -> None:
        if path := choose_file(self, "Take the settings, wording and constructs of", STUDY_FILES):
            run_with_progress(
                self, "Reading", lambda _: read_pilot(path), self.copy_design, self.show_problem
            )

    def _choose_file(self) -> None:
        if path := choose_target(self, "Save the study as", Path(self.file.text()), STUDY_FILES):
            self.file.setText(str(path))

    def _settings(self) -> Settings:
        rate, like = self.rate.value(), self._pilot.settings
        rate = like.rate if rate == round(like.rate, 2) else rate  # the field rounds 1/3
        return replace(
            like, rate=rate, clip_s=self.clips.value(), annotators=self.annotators.value()
        )

    def _constructs(self) -> list[Construct]:
        typed, like = self.construct_form.construct(), constructs_of(self._pilot)
        if not like:
            return [typed]
        fields = {name: vars(typed)[name] for name in ("name", "low", "high", "questions", "named")}
        return [replace(like[0], **fields, first_name=like[0].key), *like[1:]]

    def _estimate(self) -> None:
        material = self.material
        if isinstance(material, ItemsForm):
            self._say_plan(material.count.value(), "item", material.ordered.isChecked())
            return
        parts, earlier = material.parts, self._usual_clip
        self._usual_clip = usual_clip(parts, material.media)
        segmented = all(part.segments for part in parts)
        if self._usual_clip != earlier and self.clips.value() == earlier:
            self.clips.setValue(self._usual_clip)
        for field in (self.rate, self.clips):
            field.setEnabled(not segmented)
        count = sum(p.n_items(material.media[p.file].duration_s, self.rate.value()) for p in parts)
        if math.isnan(count):
            self.estimate.setText("The video does not state its length. The effort is shown next.")
        else:
            noun = "segment" if segmented else "clip" if self.clips.value() else "frame"
            self._say_plan(int(count), noun, not material.whole.isChecked())

    def _say_plan(self, count: int, noun: str, ordered: bool) -> None:
        settings = self._settings()
        answers = expected_answers(count, settings.target_reliability, ordered, settings.annotators)
        paced = replace(self._pilot, settings=settings)
        plan = plan_in_words(answers, paced, self.construct_form.construct())
        self.estimate.setText(f"{counted(count, noun)}. {plan}")
        self.plans.show_times(partial(seconds_for, answers, paced))

    def _create(self, fps: float = 0.0) -> None:
        try:
            check_fields(self)
        except InputError as error:
            self.show_problem(error)
            return
        path = self._paths[0].parent / Path(self.file.text().strip()).expanduser()
        path = path if path.suffix or path.is_dir() else path.with_suffix(".h5")
        material, pilot, n_items, ordered = self.material, self._pilot, None, True
        if isinstance(material, PartsEditor):
            parts = [replace(part, fps=part.fps or fps) for part in material.parts]
        else:
            n_items = material.count.value() if material.bare else None
            ordered = material.ordered.isChecked()
            parts = [Part(folder, ordered=ordered) for folder in self._paths if not material.bare]
        constructs, settings = self._constructs(), self._settings()
        carry = bool(pilot.constructs) and self.carry.isChecked()

        def create(progress: Progress) -> StudyStore:
            # Unless answers are carried over, the open study samples while people answer.
            steps = SetUp(pilot, carry, progress=progress)
            return new_study(path, parts, constructs, settings, n_items, ordered, steps)

        def done(store: StudyStore) -> None:
            self._created(store)
            if carry and len(pilot.answers):
                tell(self.window(), carried_in_words(store.study, pilot))

        self.problem.hide()
        run_with_progress(self, "Making the study", create, done, self.show_problem)
