"""The sound of a playback copy, through the default audio device if there is one."""

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QIODevice, QLoggingCategory, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from tercet.gui.widgets.controls import text
from tercet.gui.widgets.layouts import row
from tercet.gui.widgets.preferences import preference, set_preference
from tercet.io.media.playback import PlaybackCopy
from tercet.io.media.playback_reader import SoundReader

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSink

# The window's thread refills the buffer, so it must outlast any stall of that thread.
BUFFER_S = 0.3


def open_sink(rate: int, channels: int) -> QAudioSink | None:
    """Open the default audio device. Returns None without one, or without Qt's sound libraries."""
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
    try:
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError:
        return None
    device = QMediaDevices.defaultAudioOutput()
    if device.isNull():
        return None
    form = QAudioFormat()
    form.setSampleRate(rate)
    form.setChannelCount(channels)
    form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    return QAudioSink(device, form)


class Volume(QWidget):
    """One level for all that plays on this computer."""

    def __init__(self, name: str = "Volume") -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(10, 100)
        self.slider.setSingleStep(5)
        self.slider.setAccessibleName(name)
        self.slider.setFixedWidth(110)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setValue(round(100 * self.level()))
        self.slider.valueChanged.connect(self._set)
        self.setLayout(row(text(name, "muted", wrap=False), self.slider))

    @staticmethod
    @cache
    def level() -> float:
        return int(preference("volume", "100")) / 100

    def showEvent(self, event: QShowEvent) -> None:
        self.slider.setValue(round(100 * self.level()))

    def _set(self, value: int) -> None:
        set_preference("volume", str(value))
        self.level.cache_clear()


class Speaker:
    """Plays one range. `feed` must be called often until `stop`."""

    def __init__(self, copy: PlaybackCopy, start_s: float, end_s: float) -> None:
        self._sound = SoundReader(copy, start_s, end_s)
        self._sink = open_sink(self._sound.rate, self._sound.channels)
        self._device: QIODevice | None = None
        if self._sink is not None:
            self._sink.setBufferSize(2 * self._sound.channels * round(BUFFER_S * self._sound.rate))
            self._device = self._sink.start()

    @property
    def audible(self) -> bool:
        return self._device is not None

    def feed(self) -> float | None:
        """Fill the device's buffer. Returns the seconds that it has played, if it is playing."""
        if self._sink is None or self._device is None:
            return None
        if self._sink.state().name == "StoppedState":  # the device was unplugged
            self._device = None
            return None
        self._sink.setVolume(Volume.level() ** 2)  # so that the slider's middle sounds half as loud
        if data := self._sound.read(self._sink.bytesFree()):
            self._device.write(data)
        return self._sink.processedUSecs() / 1e6

    def stop(self) -> None:
        if self._sink is not None:
            self._sink.reset()  # `stop` alone would first play what is in the buffer
            self._sink.stop()
        self._sink = self._device = None
        self._sound.close()
