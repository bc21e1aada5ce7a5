from dataclasses import replace

from tercet.io.study.file import read_study
from tercet.study import Study, Video
from tercet.workflow.lab.material_text import material_in_words, recordings_in_words
from tercet.workflow.results.labels import fit_label


def test_a_file_counts_once_however_often_it_was_added(demo_path):
    study = read_study(demo_path)
    crops = [replace(study.videos[0], name=crop, crop=crop) for crop in ("0,0,9,9", "9,0,9,9")]
    study = replace(study, videos=tuple(crops))
    words = material_in_words(study, fit_label(study, 0), study.answers)
    assert "We sampled 1 video at" in words and "cropped to 2 fixed boxes in 1 video." in words

    its_sound = replace(crops[0], source="audio")
    turns = [Video(name, "audio segments", fingerprint="talk", segments=name) for name in "ab"]
    all_parts = Study(videos=(*crops, its_sound, *turns))
    assert recordings_in_words(all_parts) == "1 video and 1 sound recording"
