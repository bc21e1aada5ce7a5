"""The open study as all pages share it, and the base of the widgets that show it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from tercet.errors import TercetError
from tercet.gui.widgets.dialogs import show_error, showing_errors
from tercet.gui.widgets.jobs import IdleJob, Job, LatestJob, Work
from tercet.io.study.store import StudyStore
from tercet.progress import Cancelled
from tercet.study import Study
from tercet.workflow.kinds.table import Task, task_of
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes
from tercet.workflow.results.effort import stopping_advice
from tercet.workflow.results.labels import fit_label, with_label
from tercet.workflow.sitting.live import LiveLabel, LiveRequest, LiveUpdate
from tercet.workflow.sitting.session import PREPARED_AHEAD, Session
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.sources.preparing import prepare, videos_to_prepare

# Answering has paused when no answer comes for this long, besides the time that the clips take.
PAUSE_S = 3.0


class Document(QObject):
    """`label` is the live fit, which is quick but depends on where it started. When answering
    pauses it is replaced by the final one, which is the fit that exports and commands make.
    """

    changed = Signal()  # anything but a new answer in the session: the construct, settings, items
    label_changed = Signal()
    page_wanted = Signal(str)  # by its title
    preparing = Signal()
    prepared = Signal(object)  # notes on damaged video, or the error that stopped it

    def __init__(self, store: StudyStore, window: QWidget, rng: np.random.Generator) -> None:
        """`window` is only a parent for dialogs. Call `refit` once the pages are built."""
        super().__init__(window)
        self.store, self.window, self.rng = store, window, rng
        self.construct = 0
        self.label: Label | None = None
        self.attributes: Attributes | None = None  # in place of a label, where people sort freely
        self.session: Session | None = None
        self.preparation: Job | None = None
        self.questions_ahead = PREPARED_AHEAD
        self._closed = self.fit_cancelled = False
        self._fit_is_due = True
        self._live = LiveLabel(0, rng)
        self._fits = LatestJob(self, self._accept, self._fit_failed)
        self._final_fit = IdleJob(self, self._accept_final, self._fit_failed)
        self.label_is_final = False
        self.figures_hidden = False  # then a final fit would only take the cores from the questions
        self._sizes = self._sizes_now()
        self._answered = False  # since the pages last started afresh
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.finalise)
        self._announced_items = store.study.n_items
        self._growth = QTimer(self, interval=500)
        self._growth.timeout.connect(self._announce_growth)

    @property
    def study(self) -> Study:
        return self.store.study

    @property
    def construct(self) -> int:
        """The chosen construct's index. It is kept by key, as merges and removals renumber."""
        keys = [construct.key for construct in self.study.constructs]
        return keys.index(self._construct_key) if self._construct_key in keys else 0

    @construct.setter
    def construct(self, index: int) -> None:
        self._construct_key = self.study.constructs[index].key

    @property
    def path(self) -> Path:
        return self.store.path

    @property
    def task(self) -> Task:
        return task_of(self.study.constructs[self.construct])

    @property
    def words(self) -> Wording:
        return Wording(self.study, self.construct)

    @property
    def fitting(self) -> bool:
        return self._fits.job is not None or self._fit_is_due

    @property
    def first_fit(self) -> Job | None:
        """The running fit, if the pages have nothing to show until it ends."""
        return None if self.label or self.attributes else self._fits.job

    @property
    def figures(self) -> Label | None:
        """The label whose figures may be shown: the final one, or the live one between answers."""
        return self.label if self.label_is_final or self._answered else None

    def verdict(self) -> tuple[bool, str, str]:
        """Whether the label is good enough; that in a few words; and what is left to do."""
        if self.figures is None and self.study.answer_count(self.construct):
            return False, "No verdict yet", "It comes when the label has been worked out."
        good, verdict, advice = stopping_advice(self.study, self.figures)
        if good and not self.label_is_final:
            return False, "Probably good enough", "Tercet checks this when answering pauses."
        return good, verdict, advice

    @property
    def is_preparing(self) -> bool:
        return self.preparation is not None and self.preparation.running

    def file_beside(self, ending: str) -> Path:
        """A name to suggest for an output: the study's own, with `ending` for its extension."""
        return self.path.with_name(self.path.stem + ending)

    def save(self, change: Callable[[Study], Study]) -> None:
        """Make a quick change and tell all pages. Raises if it is refused or cannot be saved."""
        self.store.update(lambda study: change(self._with_label(study)))
        self.reload()

    def apply(self, change: Callable[[Study], Study]) -> bool:
        """Call `save`, and show any failure to the user. Returns whether it worked."""
        with showing_errors(self.window):
            self.save(change)
            return True
        return False

    def reload(self) -> None:
        """Call after a job has changed the store. Pages start afresh from the study."""
        self._stop_fitting()
        self._sizes, self.label_is_final, self._answered = self._sizes_now(), False, False
        self._live = LiveLabel(self.construct, self.rng)
        self.label = self.attributes = self.session = None
        self._fit_is_due = True
        self._announced_items = self.study.n_items
        self.changed.emit()
        self.refit()

    def take_in(self) -> None:
        """Merge what a sync service brought. It renumbers, so no question may be on show."""
        if self.store.has_news and not self.is_preparing:
            self._keep_label()
            with suppress(TercetError):  # saving the next answer will report it
                self.store.take_in()
                self.reload()
                self.prepare_if_needed()

    def choose_construct(self, construct: int) -> None:
        if construct != self.construct:
            self._keep_label()
            self.construct = construct
            self.reload()

    def follow(self, session: Session) -> Session:
        """Fit the label of the session's construct, and prepare its questions."""
        self.choose_construct(session.construct)
        self.session, session.label = session, self.label
        self.refit()
        return session

    def refit(self) -> None:
        """Bring `label`, and the session's prepared questions, up to date in the background."""
        self.fit_cancelled = self._fit_is_due = False
        if (sizes := self._sizes_now()) != self._sizes:
            self._final_fit.discard()
            self._sizes, self.label_is_final, self._answered = sizes, False, True
            clips_s = 3 * self.study.settings.clip_s
            self._pause.start(round(1000 * (PAUSE_S + clips_s)))
        self._fits.request(self._snapshot)

    def finalise(self) -> None:
        """Answering has paused, so make the final fit as soon as the engine is free."""
        self._pause.stop()
        needed = self.label and self.task.named and not self.label_is_final
        if needed and not (self._final_fit.job or self.figures_hidden or self._closed):
            self._final_fit.start(partial(fit_label, self.study, self.construct, None))

    def prepare(self) -> None:
        """Sample new videos and rebuild lost frames, in the background."""
        if self.is_preparing or self._closed:
            return
        self.preparation = Job(self, partial(prepare, self.store), self._prepared, self._prepared)
        self._growth.start()
        self.preparing.emit()

    def prepare_if_needed(self) -> None:
        path, study = self.path, self.study
        Job(
            self,
            lambda _: videos_to_prepare(path, study),
            lambda pending: self.prepare() if pending else None,
        )

    def media_moved(self) -> None:
        self.changed.emit()
        self.prepare()

    def close(self) -> None:
        self._closed = True
        self.blockSignals(True)
        self._growth.stop()
        self._stop_fitting()
        if self.preparation:
            self.preparation.cancel()
            self.preparation.wait()
        self._keep_label()
        self.store.close()
        self.deleteLater()

    def _snapshot(self) -> Work:
        live, session = self._live, self.session
        request = session.request(self.questions_ahead) if session else LiveRequest(self.study)
        return lambda progress: live.update(request, progress)

    def _accept(self, update: LiveUpdate) -> None:
        if not self.label_is_final:
            self.label, self.attributes = update.label, update.attributes
        if self.session:
            self.session.accept(update)
        if not self._pause.isActive():
            self.finalise()
        self.label_changed.emit()

    def _accept_final(self, label: Label) -> None:
        self.label, self.label_is_final = label, True
        self.label_changed.emit()

    def _sizes_now(self) -> tuple[int, ...]:
        """Without a `reload`, a label can go out of date only if one of these grows."""
        return len(self.study.answers), len(self.study.retractions), self.study.n_items

    def _stop_fitting(self) -> None:
        self._pause.stop()
        self._fits.discard()
        self._final_fit.discard()

    def _fit_failed(self, error: Exception) -> None:
        self.fit_cancelled = isinstance(error, Cancelled)
        if self.fit_cancelled:
            self._stop_fitting()
            self.label_changed.emit()
        else:
            show_error(self.window, error)

    def _with_label(self, study: Study) -> Study:
        return study if self.label is None else with_label(study, self.label)

    def _keep_label(self) -> None:
        # A saved label only speeds up the next fit, so nothing is lost if this fails.
        with suppress(TercetError):
            self.store.update(self._with_label)

    def _announce_growth(self) -> None:
        if self.study.n_items != self._announced_items:
            self._announced_items = self.study.n_items
            self.changed.emit()
            self.refit()

    def _prepared(self, outcome: object) -> None:
        self._growth.stop()
        self._announce_growth()
        self.prepared.emit(outcome)


class DocumentView(QFrame):
    """A widget that runs `show_document` when it is shown, and on any of `signals` while it is."""

    def __init__(self, document: Document, *signals: SignalInstance) -> None:
        super().__init__()
        self.document = document
        for signal in signals:
            signal.connect(self.refresh)

    def show_document(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            self.show_document()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
