"""Fitting by any method: from nothing, live, or to compare methods."""
