"""Other tools' answers in, and labels and answers out."""
