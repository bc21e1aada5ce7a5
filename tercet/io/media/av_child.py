"""A script for the jobs that OpenCV cannot do: reading tags and sound, and writing H.264.

It runs in a process of its own, because PyAV and OpenCV each bring a build of FFmpeg and on macOS
the two clash. It imports nothing from Tercet, so that it starts quickly. `streams.py` calls it.
"""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from itertools import islice, takewhile
from typing import Any

import av
from av.container import InputContainer

UNTAGGED, BT601 = 2, 6  # FFmpeg's numbers for colour spaces
SOUND_RATE = 48_000
WAVEFORM_STEP = SOUND_RATE // 50
IN_STEP = SOUND_RATE // 50  # time stamps are rounded, so smaller slips are left alone
PLAYLISTS = {"applehttp", "concat", "dash", "hls", "imf", "rtp", "rtsp", "sdp"}
BARE_STREAMS = {"h264", "hevc", "vvc", "m4v", "mjpeg", "obu", "av1", "vc1"}  # with no container
TEXT_ART = {"adf", "bin", "idf", "tty", "xbin"}  # FFmpeg would play a text file as a film
# These formats name loudspeakers by the number of channels alone, whatever was recorded.
IMPLIED_LAYOUTS = {"flac", "opus", "vorbis"}


def open_local(path: str) -> InputContainer:
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"})


def describe(path: str) -> dict[str, Any]:
    """The fields of `streams.Streams`, or a `problem`."""
    av.logging.set_level(av.logging.WARNING)
    with av.logging.Capture() as log:
        container = open_local(path)
    av.logging.set_level(None)
    # Only this warning tells a length that the file states from one that FFmpeg has guessed.
    guessed = any("Estimating duration" in message for *_, message in log)
    with container:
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
            return describe_sound(container, guessed)
        video = videos[0]
        first_two = list(islice(decode_past_damage(container, video), 2))
        if len(first_two) < 2:
            return {"problem": "still" if first_two else "unreadable"}
        frame = first_two[0]
        # AVI has no presentation times: those of its frames are guesses.
        origin_s = start_of(video) if kind == "avi" or frame.pts is None else frame.time
        return {
            "origin_s": origin_s,
            "duration_s": math.nan if guessed else end_of(container, video) - origin_s,
            "fps": float(video.guessed_rate or video.average_rate or 30),
            "width": frame.width,
            "height": frame.height,
            "pixel_aspect": float(video.sample_aspect_ratio or 1),
            "on_its_side": round(frame.rotation) % 180 == 90,
            "interlaced": bool(frame.interlaced_frame),
            "untagged_yuv": frame.colorspace == UNTAGGED and frame.format.name.startswith("yuv4"),
            "eight_bit_420": frame.format.name == "yuv420p",
            "stamped": kind != "avi",
            "states_rate": kind not in BARE_STREAMS or bool(video.codec_context.framerate),
            "clock_may_jump": kind in ("mpeg", "mpegts"),
            "tracks": [track.codec_context.channels for track in tracks_of(container)],
        }


def describe_sound(container: InputContainer, guessed: bool) -> dict[str, Any]:
    if not (tracks := tracks_of(container)):
        return {"problem": "unreadable"}
    track = tracks[0]
    if (first := next(decode_past_damage(container, track), None)) is None:
        return {"problem": "no sound"}
    origin_s, end_s = first.time or 0.0, end_of(container, track)
    if guessed or math.isnan(end_s):
        packets = (each for each in container.demux(track) if each.pts is not None)
        end = max((each.pts + (each.duration or 0) for each in packets), default=math.nan)
        end_s = end * float(track.time_base)
    counts = [each.codec_context.channels for each in tracks]
    sound = {"origin_s": origin_s, "duration_s": end_s - origin_s, "tracks": counts}
    return {"problem": "sound only", "sound": sound}


def tracks_of(container: InputContainer) -> list[Any]:
    return [s for s in container.streams.audio if s.codec_context and s.codec_context.channels]


def start_of(stream: Any) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def end_of(container: InputContainer, stream: Any) -> float:
    """When the header says that this stream ends. Other streams may go on for longer."""
    if stream.duration:
        return start_of(stream) + float(stream.duration * stream.time_base)
    if "DURATION" in stream.metadata:  # Matroska
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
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


def add_h264(container: Any, rate: Fraction, width: int, height: int, **options: str) -> Any:
    stream = container.add_stream("libx264", rate, {"preset": "veryfast", **options})
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    stream.codec_context.colorspace = BT601
    stream.thread_type = "AUTO"
    return stream


def write_picture(target: str, width: int, height: int, fps: float) -> dict[str, Any]:
    """Encode the YUV 4:2:0 frames on standard input, evenly spaced and quick to seek in."""
    import numpy as np

    size = width * height * 3 // 2
    with av.open(f"file:{target}", "w", format="mp4") as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = add_h264(container, rate, width, height, crf="24", bf="0", g=str(round(fps)))
        while len(data := sys.stdin.buffer.read(size)) == size:
            planes = np.frombuffer(data, np.uint8).reshape(-1, width)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    return {}


def write_sound(
    path: str,
    target: str,
    seconds: float,
    shifts_s: list[float],
    join_s: list[float],
    channel: int,
    waveform: str = "",
) -> dict[str, Any]:
    """Write `seconds` of the sound as Ogg Opus, with silence wherever the video has none.

    Sound alone ends where its file does, and gets a `waveform`: a byte for each step's peak.

    A time stamp plus `shifts_s[n]` is a time in the copy, after n joins between recordings. A
    step of the clock outside the range `join_s` is such a join.

    `channel` counts from 1 through all the tracks, and 0 takes all of the first track's.
    """
    import numpy as np

    total, loudest = round(seconds * SOUND_RATE), 0
    with open_local(path) as source:
        every = [(t, place) for t in tracks_of(source) for place in range(t.codec_context.channels)]
        track, place = every[max(channel - 1, 0)]
        codec, index = track.codec_context, track.index
        is_mixed = codec.channels > 2 and not channel
        is_stereo = not channel and (codec.channels == 2 or is_surround(codec.name, codec.layout))
    channels = 2 if is_stereo else 1
    weigh = partial(mixing_weights, place=place if channel else None, stereo=is_stereo)
    pieces = partial(timed_sound, path, index, weigh, shifts_s, join_s)
    # A sum keeps each microphone as loud as it was. It is turned down only if it would clip.
    played = takewhile(lambda piece: piece[0] < seconds, pieces()) if is_mixed else ()
    peak = max((np.abs(samples).max() for time_s, samples in played if time_s >= 0), default=1)
    gain = (2**15 - 1) / max(peak, 1)
    with (
        av.open(f"file:{target}", "w", format="ogg") as container,
        open(waveform or os.devnull, "wb", buffering=1024) as peaks,  # noqa: PTH123
    ):
        layout = "mono" if channels == 1 else "stereo"
        options = {"compression_level": "3"}
        stream = container.add_stream("libopus", SOUND_RATE, options, layout=layout)
        stream.bit_rate = 48_000 * channels
        written, unmeasured = 0, np.empty(0, np.int16)

        def write(samples: Any) -> None:
            nonlocal written, unmeasured, loudest
            samples = samples[: total - written]
            if len(samples):
                frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", layout)
                frame.rate, frame.pts = SOUND_RATE, written
                container.mux(stream.encode(frame))
                written += len(samples)
                unmeasured, step = np.append(unmeasured, samples), WAVEFORM_STEP * channels
                steps, unmeasured = np.split(unmeasured, [len(unmeasured) // step * step])
                heights = np.abs(steps.reshape(-1, step), dtype=np.int32).max(axis=1)
                loudest = int(heights.max(initial=loudest))
                peaks.write(np.sqrt(heights * (255**2 / 2**15)).astype(np.uint8).tobytes())

        def silence_until(position: int) -> None:
            while written < min(position, total):
                write(np.zeros((min(position - written, SOUND_RATE), channels), np.int16))

        for time_s, mixed in pieces():
            samples = np.rint(gain * mixed).clip(-(2**15), 2**15 - 1).astype(np.int16)
            position = round(time_s * SOUND_RATE)
            if not written or abs(position - written) > IN_STEP:
                silence_until(position)
                samples = samples[max(0, written - position) :]
            write(samples)
            if written == total:
                break
        silence_until(0 if waveform else total)
        container.mux(stream.encode() if written else [])
    return {"seconds": written / SOUND_RATE, "loudest": loudest}


def is_surround(codec: str, layout: Any) -> bool:
    """Recorders and editors also call three or four microphones "2.1" or "quad"."""
    names = [each.name for each in layout.channels]
    return codec not in IMPLIED_LAYOUTS and len(names) >= 5 and "FC" in names


def mixing_weights(layout: Any, place: int | None, stereo: bool) -> Any:
    """A row for each channel of the source, and a column for each of the copy.

    No channel of a mix gets a weight of 0, since even the one for low effects may be a microphone.
    """
    import numpy as np

    count = layout.nb_channels
    if place is not None:
        return (np.arange(count) == place).astype(np.float32)[:, None]
    if not stereo or count == 1:
        return np.ones((count, 1 + stereo), np.float32)
    if count == 2:
        return np.eye(2, dtype=np.float32)
    # Loudspeakers have names such as FL, SR and FLC (left of centre). The rest are in the middle.
    sides = [each.name.removesuffix("C")[-1:] for each in layout.channels]
    middle = (math.sqrt(0.5),) * 2
    return np.array([{"L": (1, 0), "R": (0, 1)}.get(side, middle) for side in sides], np.float32)


def timed_sound(
    path: str, track: int, weigh: Callable[[Any], Any], shifts_s: list[float], join_s: list[float]
) -> Iterator[tuple[float, Any]]:
    """Pieces of sound with the copy's rate and channels, each with its time in the copy."""
    shifts = iter(shifts_s)
    shift_s, expected_s, form = next(shifts), None, None
    with open_local(path) as source:
        for frame in decode_past_damage(source, source.streams[track]):
            stamp_s = (expected_s or 0.0) if frame.pts is None else frame.time
            if expected_s is not None and not join_s[0] <= stamp_s - expected_s <= join_s[1]:
                shift_s = next(shifts, shift_s + expected_s - stamp_s)
            expected_s = stamp_s + frame.samples / frame.rate
            if (frame.format.name, frame.layout.name, frame.rate) != form:
                form = frame.format.name, frame.layout.name, frame.rate
                resampler = av.AudioResampler("flt", frame.layout, SOUND_RATE)
                weights = weigh(frame.layout)
            for piece in resampler.resample(frame):
                yield stamp_s + shift_s, piece.to_ndarray().reshape(-1, len(weights)) @ weights


def write_clips(picture: str, sound: str, fps: float) -> dict[str, Any]:
    """Cut a playback copy into MP4 files of H.264 and AAC, which every browser plays.

    Standard input lists each one's file, first frame and number of frames.
    """
    import numpy as np
    import soundfile

    rate = Fraction(fps).limit_denominator(1001)
    with ExitStack() as opened:
        film = opened.enter_context(open_local(picture)) if picture else None
        track = opened.enter_context(soundfile.SoundFile(sound)) if sound else None
        for target, first, count in json.load(sys.stdin):
            with av.open(f"file:{target}", "w", "mp4", {"movflags": "+faststart"}) as clip:
                if film:
                    source = film.streams.video[0]
                    video = add_h264(clip, rate, source.width, source.height, crf="25")
                if track:
                    layout = "mono" if track.channels == 1 else "stereo"
                    audio = clip.add_stream("aac", SOUND_RATE, layout=layout)
                    audio.bit_rate = 64_000 * track.channels
                    track.seek(min(round(first / fps * SOUND_RATE), track.frames))
                    samples = track.read(round(count / fps * SOUND_RATE), "float32", True, 0)
                    planes = np.ascontiguousarray(samples.T)
                    piece = av.AudioFrame.from_ndarray(planes, "fltp", layout)
                    piece.rate, piece.pts = SOUND_RATE, 0
                    clip.mux(audio.encode(piece) + audio.encode())
                if film:
                    film.seek(int(first / rate / (source.time_base or 1)), stream=source)
                    decoded = film.decode(source)
                    frames = (each for each in decoded if round((each.time or 0) * fps) >= first)
                    for number, frame in enumerate(islice(frames, count)):
                        frame.pts, frame.time_base, frame.pict_type = number, 1 / rate, 0
                        clip.mux(video.encode(frame))
                    clip.mux(video.encode())
    return {}


JOBS: dict[str, Callable[..., dict[str, Any]]] = {
    job.__name__: job for job in (describe, write_picture, write_sound, write_clips)
}


def main(job: str, arguments: str) -> None:
    if job != "describe" and sys.platform != "win32":
        os.nice(5)  # someone may be annotating meanwhile
    try:
        result = JOBS[job](**json.loads(arguments))
    except OSError as error:
        result = {"problem": "unreadable", "errno": error.errno}
    except av.FFmpegError:
        result = {"problem": "unreadable"}
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
