"""Putting questions to one person: which comes next, and saving the answer."""
