"""Sorts, and the several attributes that they may hold. See docs/technical/attributes.md."""
