"""Rounds of questions that people answer in a browser, and what they send back."""
