"""Sorts, and the several attributes that one set of answers may hold. See docs/attributes.md."""
