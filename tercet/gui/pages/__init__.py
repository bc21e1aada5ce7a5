"""What the window shows. A page knows the open study, and never the window."""
