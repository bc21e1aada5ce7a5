"""The views that put a question to an annotator, and the panel that holds them."""
