"""One person's way through a study, and every word that they read."""
