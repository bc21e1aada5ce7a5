"""Making a study, and changing how it is set up."""
