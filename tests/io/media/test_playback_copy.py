import sys

import numpy as np
import pytest

from tercet.errors import TercetError
from tercet.io.media.playback import PICTURE, find_copy, make_copy
from tercet.io.media.playback_reader import FrameReader, SoundReader
from tercet.progress import Cancelled
from tests.io.media.timecode import AWKWARD, BEEPS, beep_onsets_s


def sound_of(copy, start_s, end_s):
    reader = SoundReader(copy, start_s, end_s)
    samples = np.frombuffer(reader.read(1 << 30), np.int16)[:: reader.channels]
    reader.close()
    return samples


def flashes_s(copy):
    reader = FrameReader()
    lit = np.array([reader.read(copy, k).mean() > 128 for k in range(copy.n_frames)])
    reader.close()
    return [copy.time_of(k + 1) for k in np.flatnonzero(lit[1:] & ~lit[:-1])]


@pytest.mark.parametrize(
    "video", sorted(set(BEEPS.iterdir()) - {BEEPS / "README.md"}), ids=lambda path: path.name
)
def test_beep_and_flash_stay_together(video, tmp_path):
    copy = make_copy(video, tmp_path, start_s=0.3)
    assert find_copy(tmp_path) == copy
    assert flashes_s(copy) == pytest.approx([2.0])
    for start_s in (copy.start_s, 1.777):
        onsets = beep_onsets_s(sound_of(copy, start_s, copy.end_s))
        assert onsets == pytest.approx([2.0 - start_s], abs=0.01)


def test_sound_stays_in_step_across_a_join(tmp_path):
    joined = tmp_path / "joined.MTS"
    joined.write_bytes(2 * (BEEPS / "camcorder.MTS").read_bytes())
    copy = make_copy(joined, tmp_path)
    assert flashes_s(copy) == pytest.approx([2.0, 6.0])
    assert beep_onsets_s(sound_of(copy, 0, 8)) == pytest.approx([2.0, 6.0], abs=0.01)


def test_only_the_chosen_part_is_copied(tmp_path):
    copy = make_copy(BEEPS / "plain.mp4", tmp_path / "видео", 1.0, 3.0)
    assert (copy.start_s, copy.end_s, copy.n_frames) == (1.0, 3.0, 50)
    assert len(sound_of(copy, 1.0, 99.0)) == pytest.approx(2 * 48_000, abs=960)


def test_a_cancelled_or_cut_copy_is_no_copy(tmp_path):
    def cancel(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        make_copy(BEEPS / "plain.mp4", tmp_path, progress=cancel)
    assert list(tmp_path.iterdir()) == []
    copy = make_copy(BEEPS / "plain.mp4", tmp_path)
    (tmp_path / PICTURE).write_bytes(b"cut")
    assert find_copy(tmp_path) is None
    with pytest.raises(TercetError, match="missing or damaged"):
        FrameReader().read(copy, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_takes_no_more(tmp_path):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        with pytest.raises(TercetError, match=r"Cannot write .*playback\.mp4: file too large"):
            make_copy(AWKWARD / "h264_2997_bframes.mp4", tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert list(tmp_path.iterdir()) == []
