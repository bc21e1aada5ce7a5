"""Plots, for pages and for files."""
