"""Making a playback copy of 1080p H.264, and the wait from asking for a clip to its first frame.

    python -m benchmarks.playback [--seconds 120] [--video FILE]

Without --video it needs ffmpeg on the PATH, to make the extraction benchmark's test video.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QCoreApplication, QEventLoop

from benchmarks.extraction import report
from tercet.gui.widgets.player import Player
from tercet.io.media.playback import make_copy


def measure(video: Path) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        return measure_in(Path(folder), video)


def measure_in(folder: Path, video: Path) -> dict[str, float]:
    start = time.perf_counter()
    copy = make_copy(video, folder)
    copy_s = time.perf_counter() - start

    app = QCoreApplication.instance() or QCoreApplication([])
    player, loop, waits_ms = Player(app), QEventLoop(), []
    player.frame_shown.connect(loop.quit)
    for start_s in np.random.default_rng(0).uniform(0, copy.end_s, 100):
        start = time.perf_counter()
        player.cue(copy, start_s, start_s + 3)
        player.play()
        loop.exec()
        waits_ms.append(1000 * (time.perf_counter() - start))
    player.unload()
    return {
        "copy_times_real_time": copy.end_s / copy_s,
        "copy_mb_an_hour": sum(f.stat().st_size for f in copy.files) / 1e6 * 3600 / copy.end_s,
        "start_median_ms": np.median(waits_ms),
        "start_95th_ms": np.percentile(waits_ms, 95),
    }


if __name__ == "__main__":
    report(measure, __doc__)
