"""Failures that a user can act on. Their message is one line that names the cause."""


class TercetError(Exception):
    """Shown to the user as it is, with no traceback."""


class InputError(TercetError, ValueError):
    """A file or an argument that Tercet cannot use."""
