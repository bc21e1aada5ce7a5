"""Files: videos, studies and other tools' formats. OpenCV and h5py are used here only."""
