"""The Review page: the video above its label."""
