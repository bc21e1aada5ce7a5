"""Compiling, banded algebra and the optimiser."""
