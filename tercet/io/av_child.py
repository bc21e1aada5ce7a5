"""A script for the jobs that OpenCV cannot do: reading a video's tags and its sound.

It runs in a process of its own, because PyAV and OpenCV each bring a build of FFmpeg and on macOS
the two clash. It imports nothing from Tercet, so that it starts quickly. `streams.py` calls it.
"""

import json
import math
import sys
from itertools import islice
from typing import Any

import av
from av.container import InputContainer

UNTAGGED = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED
PLAYLISTS = {"applehttp", "concat", "dash", "hls", "imf", "rtp", "rtsp", "sdp"}
TEXT_ART = {"adf", "bin", "idf", "tty", "xbin"}  # FFmpeg would play a text file as a film


def open_local(path: str) -> InputContainer:
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore")


def describe(path: str) -> dict[str, Any]:
    """The fields of `streams.Streams`, or a `problem`."""
    with open_local(path) as container:
        kind = container.format.name
        if kind in PLAYLISTS:
            return {"problem": "playlist"}
        if kind in TEXT_ART:
            return {"problem": "unreadable"}
        if kind == "image2" or kind.endswith("_pipe"):
            return {"problem": "still"}
        cover = av.stream.Disposition.attached_pic
        videos = [s for s in container.streams.video if not s.disposition & cover]
        if not videos:
            return {"problem": "sound only" if container.streams.audio else "unreadable"}
        video = videos[0]
        first_two = list(islice(decode_past_damage(container, video), 2))
        if len(first_two) < 2:
            return {"problem": "still" if first_two else "unreadable"}
        frame = first_two[0]
        start_s = float((video.start_time or 0) * (video.time_base or 0))
        # AVI has no presentation times: those of its frames are guesses.
        origin_s = start_s if kind == "avi" or frame.pts is None else frame.time
        return {
            "origin_s": origin_s,
            "duration_s": end_of(container, video, start_s) - origin_s,
            "fps": float(video.guessed_rate or video.average_rate or 30),
            "width": frame.width,
            "height": frame.height,
            "pixel_aspect": float(video.sample_aspect_ratio or 1),
            "on_its_side": round(frame.rotation) % 180 == 90,
            "interlaced": bool(frame.interlaced_frame),
            "untagged_yuv": frame.colorspace == UNTAGGED and frame.format.name.startswith("yuv4"),
            "eight_bit_420": frame.format.name == "yuv420p",
            "clock_may_jump": kind in ("mpeg", "mpegts"),
            "has_sound": any(s.codec_context for s in container.streams.audio),
        }


def end_of(container: InputContainer, video: Any, start_s: float) -> float:
    """When the header says that the picture ends. The sound may go on for longer."""
    if video.duration:
        return start_s + float(video.duration * video.time_base)
    if "DURATION" in video.metadata:  # Matroska
        hours, minutes, seconds = map(float, video.metadata["DURATION"].split(":"))
        return 3600 * hours + 60 * minutes + seconds
    if container.duration:
        return ((container.start_time or 0) + container.duration) / av.time_base
    return math.nan


def decode_past_damage(container: InputContainer, stream: Any) -> Any:
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.FFmpegError:
            continue


def main(job: str, arguments: str) -> None:
    try:
        result = {"describe": describe}[job](**json.loads(arguments))
    except av.FFmpegError:
        result = {"problem": "unreadable"}
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
