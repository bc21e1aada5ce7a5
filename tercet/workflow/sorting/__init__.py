"""Sorts as answers, and the attributes that are discovered from them."""
