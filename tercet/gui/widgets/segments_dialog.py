"""Reading a file of segments, and asking the user whatever it leaves open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tercet.errors import InputError, UnsettledError
from tercet.gui.widgets.columns_dialog import RoleChoices, ask_for_roles
from tercet.gui.widgets.controls import text
from tercet.gui.widgets.dialogs import FormDialog, clarify, tell
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.roles import Roles
from tercet.io.formats.segment_columns import RECORDING, SEGMENT_ROLES, check_times, roles_by_name
from tercet.io.formats.segments import read_segments
from tercet.io.formats.table import NoHeaderError
from tercet.io.media.streams import Sound, Streams
from tercet.progress import Progress
from tercet.workflow.sources.part import Part
from tercet.workflow.sources.recording_names import matching
from tercet.workflow.sources.segmenting import with_segments

type Speakers = dict[int, list[Part]]  # the parts that replace the one at each place

_ADVICE = "Choose what each column holds. A segment needs a start, and an end or a duration."
_ROLES = RoleChoices(_ADVICE, SEGMENT_ROLES, roles_by_name, check_times)


@dataclass(frozen=True)
class SegmentsRequest:
    """The segments in `file`, for the part at `place`, with the user's answers so far."""

    window: QWidget
    file: Path
    parts: Sequence[Part]
    place: int
    media: Mapping[Path, Streams | Sound]
    done: Callable[[Speakers], object]
    roles: Roles = field(default_factory=dict)
    tiers: Sequence[str] = ()

    def start(self) -> None:
        title = f"Reading {self.file.name}"
        run_with_progress(self.window, title, self._read, self._finish, self._ask)

    def _read(self, _: Progress) -> tuple[Speakers, list[str]]:
        """A file that names several of the recordings serves all those with no segments yet."""
        found = read_segments(self.file, self.roles)
        places = [at for at, part in enumerate(self.parts) if not part.segments]
        if len(matching(found.recordings, [self.parts[at].file for at in places])) < 2:
            places = [self.place]
        parts, recording = [self.parts[at] for at in places], self.roles.get(RECORDING, "")
        result = with_segments(parts, [found], self.media, self.tiers, recording)
        return dict(zip(places, result.speakers, strict=True)), result.notes

    def _finish(self, outcome: tuple[Speakers, list[str]]) -> None:
        speakers, notes = outcome
        self.done(speakers)
        if notes:
            tell(self.window, "\n\n".join(notes))

    def _ask(self, error: Exception) -> None:
        def with_roles(roles: Roles) -> None:
            replace(self, roles={**self.roles, **roles}).start()

        if isinstance(error, NoHeaderError) and not self.roles:
            ask_for_roles(self.window, self.file, _ROLES, with_roles)
        elif isinstance(error, UnsettledError) and error.name == "tier":
            TiersDialog(self.window, error, lambda tiers: replace(self, tiers=tiers).start()).open()
        else:
            clarify(self.window, error, lambda role, value: with_roles({role: value}))


class TiersDialog(FormDialog):
    def __init__(
        self, window: QWidget, error: UnsettledError, chosen: Callable[[list[str]], object]
    ) -> None:
        self._window, self._chosen = window, chosen
        self.list = QListWidget()
        self.list.setAccessibleName("Tiers")
        self.list.setProperty("role", "plain")
        for place, name in enumerate(error.choices):
            entry = QListWidgetItem(name, self.list)
            entry.setCheckState(Qt.CheckState.Unchecked if place else Qt.CheckState.Checked)
        self.list.setCurrentRow(0)
        advice = text("Tick one for each speaker.", "muted")
        super().__init__(
            window, "Tiers", "Go on", self._go_on, text(error.question), self.list, advice
        )

    def _go_on(self) -> None:
        entries = map(self.list.item, range(self.list.count()))
        tiers = [each.text() for each in entries if each.checkState() == Qt.CheckState.Checked]
        if not tiers:
            raise InputError("Tick at least one tier.")
        chosen = self._chosen  # the dialog is gone by then
        QTimer.singleShot(0, self._window, lambda: chosen(tiers))
