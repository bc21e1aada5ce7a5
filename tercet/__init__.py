"""Turn a video into a continuous-time label by asking people to compare its frames."""
