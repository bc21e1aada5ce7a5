"""What a user does, with no window: create, ask, record, fit, merge, export."""
