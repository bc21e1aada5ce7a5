"""The first page: open a video or a study, or try the demo."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QWidget

from tercet.gui.widgets.controls import button, text, tooltip
from tercet.gui.widgets.layouts import card, centred, column, frame, row
from tercet.gui.widgets.preferences import recent_studies
from tercet.gui.widgets.theme import app_icon

type Action = Callable[[], object]


class StartPage(QWidget):
    def __init__(
        self,
        open_video: Action,
        open_study: Action,
        open_demo: Action,
        open_recent: Callable[[Path], object],
        simulate: Action,
    ) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(60))
        pitch = "Label arousal, pain or engagement over time, by comparing frames of a video."
        words = column(text("Tercet", "title"), text(pitch, "muted"), spacing=0)
        self.video_button = button("Open a video…", open_video, "primary")
        self.demo_button = button("Try the demo", open_demo)
        actions = (self.video_button, button("Open a study…", open_study), self.demo_button)
        for action in actions:
            action.setAutoDefault(True)
        drop = column(
            text("Drop a video here to start a study", "heading", centred=True),
            text("Or drop a study to go on with it.", "muted", centred=True),
            row(None, *actions, None, margin=8),
            margin=32,
        )
        self.recent = QListWidget()
        self.recent.setProperty("role", "plain")
        self.recent.setAccessibleName("Recent studies")
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(
                lambda item: self.isVisible() and open_recent(item.data(Qt.ItemDataRole.UserRole))
            )
        self._recent_card = card(text("Recent studies", "strong"), self.recent)
        heading = row(logo, words, spacing=16, grow=words)
        self.simulate_button = button("How many answers will my video need?", simulate, "link")
        planning = row(None, self.simulate_button, None)
        content = frame(
            column(heading, frame(drop, "drop"), planning, self._recent_card, spacing=20)
        )
        self.setLayout(column(centred(content, 680)))

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for path in recent_studies():
            item = QListWidgetItem(f"{path.stem}    —    {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(tooltip(str(path)))
        self.recent.setFixedHeight(self.recent.sizeHintForRow(0) * min(self.recent.count(), 5) + 4)
        self._recent_card.setVisible(self.recent.count() > 0)
        self.video_button.setFocus()
