"""The attributes that people sorted by, where the study left that to them."""
