"""Arrays in, arrays out: losses, fits, question choice, measures and simulation."""
