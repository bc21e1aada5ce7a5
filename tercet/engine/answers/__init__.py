"""Answers as arrays, and one likelihood term for each kind of them."""
