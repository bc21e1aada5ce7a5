"""Decoding video, and the frames and playback copies that are made from it."""
