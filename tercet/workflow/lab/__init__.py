"""Many annotators and computers: quality, packs, merging and the report."""
