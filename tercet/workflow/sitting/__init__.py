"""One person's course through a study, and every word that they read."""
