"""STE and its relatives, which know nothing of time or annotators."""
