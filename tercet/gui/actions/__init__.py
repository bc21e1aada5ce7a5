"""What a menu entry or button does to a study, with the dialog that it opens."""
