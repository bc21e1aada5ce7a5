"""The kinds of question: how each is drawn, worded, checked, timed, stored and counted."""
