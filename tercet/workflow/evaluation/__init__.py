"""Comparing methods, scoring, simulating, slider ratings and the demos."""
