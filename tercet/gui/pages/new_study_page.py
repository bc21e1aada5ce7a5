"""Setting up a study: the construct, and defaults for all the rest."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from tercet.engine.results.planning import expected_answers
from tercet.errors import UnsettledError
from tercet.gui.widgets.construct_form import ConstructForm
from tercet.gui.widgets.dialogs import STUDY_FILES, choose_target, error_in_words, settle
from tercet.gui.widgets.items_form import ItemsForm
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.kind_plans import KindPlans
from tercet.gui.widgets.parts import button, card, centred, column, form, frame, row, text
from tercet.io.study.store import StudyStore
from tercet.study import Settings, Study
from tercet.words import counted, duration_in_words, listed
from tercet.workflow.results.effort import plan_in_words, seconds_for
from tercet.workflow.setup.create import new_study, unused_path
from tercet.workflow.setup.settings import MAX_PLANNED, MAX_RATE

_HOW_MANY = "How many people will annotate?"


class NewStudyPage(QWidget):
    """`durations` are those of `videos`, in seconds, with NaN for unknown.

    With `items`, `videos` are folders of images, or files of answers about bare items.
    """

    def __init__(
        self,
        videos: Sequence[Path],
        durations: Sequence[float],
        created: Callable[[StudyStore], object],
        go_back: Callable[[], object],
        items: ItemsForm | None = None,
    ) -> None:
        super().__init__()
        self._videos, self._durations, self._created = videos, durations, created
        self.items, self.construct_form = items, ConstructForm()
        self.plans = KindPlans(self.construct_form.task)
        self.rate = self._number(MAX_RATE, " frames a second", value=1)
        self.rate.setMinimum(0.01)
        self.start = self._number(1e6, " s")
        self.end = self._number(1e6, " s", zero="The end of the video")
        self.clips = self._number(20, " s", zero="No clips: still frames")
        self.annotators = QSpinBox(minimum=1, maximum=MAX_PLANNED)
        self.annotators.setAccessibleName(_HOW_MANY)
        self.annotators.valueChanged.connect(self._estimate)
        self.file = QLineEdit(str(unused_path(videos[0].absolute().with_suffix(""), ".h5")))
        self.file.setAccessibleName("Save the study as")
        place = frame(row(self.file, button("Choose…", self._choose_file), grow=self.file))
        fields = form(
            ("Sample", self.rate),
            ("From", self.start),
            ("Until", self.end),
            ("Clip length", self.clips),
        )
        fields.setContentsMargins(0, 0, 0, 0)
        self._more = frame(fields)
        self._more.hide()
        self.more_button = button("Sampling and clips…", self._show_more, "link")
        self.estimate, self.problem = text(), text(role="bad")
        self.problem.hide()
        self.create_button = button("Create the study", self._create, "primary")
        for field in self.findChildren(QLineEdit) + self.construct_form.findChildren(QLineEdit):
            field.returnPressed.connect(self.create_button.click)
        self.file.returnPressed.connect(self.create_button.click)
        self.create_button.setAutoDefault(True)

        source = videos[0].name if len(videos) == 1 else counted(len(videos), "video")
        if items:
            source = listed([path.name for path in videos], 3)
            items.count.valueChanged.connect(self._estimate)
            items.ordered.toggled.connect(self._estimate)
        elif math.isfinite(total := sum(durations)):
            source += f", {duration_in_words(total)}"
        content = column(
            column(text("New study", "title"), text(source, "muted"), spacing=0),
            card(
                text("What should be labelled?", "strong"),
                self.construct_form,
                row(text(_HOW_MANY, "strong", wrap=False), self.annotators, None),
                text("Save the study as", "strong"),
                place,
                items or row(self.more_button, None),
                self._more,
            ),
            frame(column(self.estimate, self.plans, margin=12), "notice"),
            self.problem,
            row(None, button("Back", go_back), self.create_button),
            spacing=12,
        )
        self.setLayout(column(centred(frame(content), 680)))
        self.construct_form.task.currentIndexChanged.connect(self._estimate)
        self._estimate()

    def showEvent(self, event: QShowEvent) -> None:
        self.construct_form.setFocus(Qt.FocusReason.OtherFocusReason)

    def show_problem(self, error: Exception) -> None:
        self.setEnabled(True)
        if isinstance(error, UnsettledError):
            settle(self, error, lambda _, fps: self._create(fps))
            return
        self.problem.setText(error_in_words(error))
        self.problem.show()

    def _number(self, most: float, unit: str, value: float = 0, zero: str = "") -> QDoubleSpinBox:
        field = QDoubleSpinBox(maximum=most, suffix=unit, value=value)
        field.setSpecialValueText(zero)
        field.valueChanged.connect(self._estimate)
        return field

    def _show_more(self) -> None:
        self._more.show()
        self.rate.setFocus()
        self.more_button.hide()

    def _choose_file(self) -> None:
        if path := choose_target(self, "Save the study as", Path(self.file.text()), STUDY_FILES):
            self.file.setText(str(path))

    def _settings(self) -> Settings:
        people = self.annotators.value()
        return Settings(rate=self.rate.value(), clip_s=self.clips.value(), annotators=people)

    def _say_plan(self, count: int, noun: str, ordered: bool = True) -> None:
        settings = self._settings()
        answers = expected_answers(count, ordered=ordered, people=settings.annotators)
        plan = plan_in_words(answers, settings, self.construct_form.construct())
        self.estimate.setText(f"{counted(count, noun)}. {plan}")
        self.plans.show_times(partial(seconds_for, answers, Study(settings=settings)))

    def _estimate(self) -> None:
        if self.items:
            self._say_plan(self.items.count.value(), "item", self.items.ordered.isChecked())
            return
        start, end = self.start.value(), self.end.value() or math.inf
        lengths = [min(duration, end) - start for duration in self._durations]
        if not math.isfinite(sum(lengths)):
            self.estimate.setText("The video does not state its length. The effort is shown next.")
            return
        n_items = sum(math.ceil(max(length, 0) * self.rate.value()) for length in lengths)
        self._say_plan(n_items, "frame")

    def _create(self, fps: float = 0.0) -> None:
        path = self._videos[0].parent / Path(self.file.text().strip()).expanduser()
        bare = self.items if self.items and self.items.bare else None
        arguments = (
            path if path.suffix or path.is_dir() else path.with_suffix(".h5"),
            [] if bare else self._videos,
            [self.construct_form.construct()],
            self._settings(),
            self.start.value(),
            self.end.value() or math.inf,
            bare.count.value() if bare else None,
            self.items.ordered.isChecked() if self.items else None,
            fps,
        )
        self.setEnabled(False)
        self.problem.hide()
        Job(self, lambda _: new_study(*arguments), self._created, self.show_problem)
