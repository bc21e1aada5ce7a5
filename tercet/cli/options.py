"""The arguments and options that commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

type Command = Callable[..., None]
type Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path)

study_argument = click.argument("study", type=PATH)
construct_option = click.option(
    "--construct", metavar="NAME", help="Which construct, where the study has several."
)
codes_option = click.option("--codes", is_flag=True, help="Replace annotators' names by codes.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask before answers are deleted.")
replace_option = click.option(
    "--replace", is_flag=True, help="Overwrite a file that is no earlier output of this kind."
)


def stacked(*decorators: Decorator) -> Decorator:
    """One decorator that has the effect of these, written one above the other."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def option_group(name: str, *options: Decorator) -> Callable[[Callable[..., object]], Decorator]:
    """Make a decorator from a function whose parameters are named after `options`.

    A command with that decorator has the options, and gets the function's result as `name`.
    """

    def group(build: Callable[..., object]) -> Decorator:
        def gather(command: Command) -> Command:
            @wraps(command)
            def gathered(**given: Any) -> None:
                values = {each: given.pop(each) for each in signature(build).parameters}
                command(**given, **{name: build(**values)})

            return gathered

        return stacked(*options, gather)

    return group
