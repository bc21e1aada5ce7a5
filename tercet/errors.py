"""Failures that a user can act on. Their message is one line that names the cause."""

from collections.abc import Sequence


class TercetError(Exception):
    """Shown to the user as it is, with no traceback."""


class InputError(TercetError, ValueError):
    """A file or an argument that Tercet cannot use."""


class StudyWarning(UserWarning):
    """A study was read, but its file alone did not hold all of it."""


class UnsettledError(InputError):
    """A file does not say something that only the user can. The window asks `question`."""

    def __init__(self, question: str, option: str, choices: Sequence[str] = ()) -> None:
        """Without `choices`, the answer is a number."""
        among = f" ({', '.join(choices[:12])})" if choices else ""
        super().__init__(f"{question} Say so with {option}{among}.")
        self.question, self.choices = question, choices
        self.name = option.strip("-").partition("=")[0]
