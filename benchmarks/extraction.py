"""Frame extraction from 1080p H.264, beside the ffmpeg program writing the same images.

    python -m benchmarks.extraction [--seconds 120] [--video FILE]

Needs ffmpeg on the PATH. Without --video it makes a grainy test video of about 8 Mbit/s.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from tercet.io.media import streams
from tercet.io.media.frames import extract_frames
from tercet.io.media.picture import fitted


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def make_video(path: Path, seconds: int) -> None:
    piece = path.with_name("piece.mp4")
    source = "testsrc2=s=1920x1080:r=30:d=5,noise=alls=8:allf=t"
    coding = "-c:v libx264 -preset veryfast -b:v 8M -pix_fmt yuv420p -colorspace bt709"
    ffmpeg("-f", "lavfi", "-i", source, *coding.split(), piece)
    ffmpeg("-stream_loop", -1, "-i", piece, "-t", seconds, "-c", "copy", path)


def measure(video: Path, repeats: int = 3) -> dict[str, float]:
    """Median seconds of each, taken in turns, and the wait for the first frames."""
    width, height = fitted(*streams.read_streams(video).display_size)
    filters = f"setpts=PTS-STARTPTS,fps=1:round=up,scale={width}:{height}"
    runs = []
    for _ in range(repeats):
        with TemporaryDirectory() as folder:
            start = time.perf_counter()
            ffmpeg("-i", video, "-vf", filters, "-q:v", 2, Path(folder) / "%06d.jpg")
            ffmpeg_s = time.perf_counter() - start
            streams._describe.cache_clear()  # every run pays for reading the header
            announced: list[float] = []
            start = time.perf_counter()
            extract_frames(
                video,
                Path(folder) / "tercet",
                on_frames=lambda _, log=announced: log.append(time.perf_counter()),
            )
            end = time.perf_counter()
            runs.append((ffmpeg_s, end - start, min(announced, default=end) - start))
    ffmpeg_s, tercet_s, first_s = map(statistics.median, zip(*runs, strict=True))
    return {
        "ffmpeg_s": ffmpeg_s,
        "tercet_s": tercet_s,
        "ratio": tercet_s / ffmpeg_s,
        "first_frames_s": first_s,
    }


def report(measure: Callable[[Path], dict[str, float]], description: str | None) -> None:
    """Print the figures for the video that the command line names, or for a made one."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--video", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        video = options.video or Path(folder) / "1080p.mp4"
        if not options.video:
            make_video(video, options.seconds)
        for name, value in measure(video).items():
            print(f"{name:22} {value:.2f}")


if __name__ == "__main__":
    report(measure, __doc__)
