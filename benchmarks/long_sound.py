"""Time and peak memory for making a study of a long sound file. Linux only.

python -m benchmarks.long_sound 0.1 1 10      # hours
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

RATE = 16_000


def main(hours: list[float]) -> None:
    minute = np.random.default_rng(0).normal(0, 0.1, 60 * RATE) * np.sin(
        np.arange(60 * RATE) / 3000
    )
    for length in hours:
        with TemporaryDirectory() as folder:
            with soundfile.SoundFile(sound := Path(folder) / "long.wav", "w", RATE, 1) as file:
                for _ in range(round(60 * length)):
                    file.write(minute)
            start = time.perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", "tercet", "new", f"{folder}/s.h5", sound]
            )
            usage, seconds = os.wait4(child.pid, 0)[2], time.perf_counter() - start
        speed, megabytes = 3600 * length / seconds, usage.ru_maxrss / 1024
        print(f"{length:g} h: {speed:.0f} times faster than real time, {megabytes:.0f} MB")


if __name__ == "__main__":
    main(list(map(float, sys.argv[1:])))
