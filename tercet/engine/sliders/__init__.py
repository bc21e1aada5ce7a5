"""Fusing several raters' slider ratings into one curve. See docs/sliders.md."""
