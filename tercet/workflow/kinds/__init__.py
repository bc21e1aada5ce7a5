"""The kinds of question. Each owns its behaviour, behind `StoredKind` and `AskedKind`."""
