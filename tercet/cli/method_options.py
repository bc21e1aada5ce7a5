"""The options that choose how a label is fitted, the same in every command that fits one."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from tercet.engine.results.method import TITLES, Method
from tercet.workflow.evaluation.method_names import parse_method

type Command = Callable[..., None]

METHOD_HELP = "A method may carry its parameter: ste:SIGMA, tste:ALPHA or ckl:MU."


class MethodText(click.ParamType):  # type: ignore[type-arg]  # generic only in newer click
    """A method's name, and perhaps its parameter after a colon."""

    name = "|".join(TITLES)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{self.name}]"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> Method:
        return parse_method(value)


dimensions_option = click.option(
    "--dimensions", type=int, default=1, help="2 or more gives a map; not for auto."
)
restarts_option = click.option(
    "--restarts",
    type=int,
    help="Random starts, of which the best is kept (the paper: 30).  [default: by the data]",
)
methods_option = click.option(
    "--method", "methods", type=MethodText(), multiple=True, help=f"Repeat for more. {METHOD_HELP}"
)


def method_options(command: Command) -> Command:
    """Give `command` the argument `method`: a Method, or None for the study's own."""

    @click.option("--method", type=MethodText(), help=f"By default the study's. {METHOD_HELP}")
    @click.option("--parameter", type=float, help="Sigma of ste, alpha of tste or mu of ckl.")
    @dimensions_option
    @restarts_option
    @wraps(command)
    def with_method(
        method: Method | None,
        parameter: float | None,
        dimensions: int,
        restarts: int | None,
        **others: Any,
    ) -> None:
        if method is not None:
            parameter = method.parameter if parameter is None else parameter
            method = Method(method.name, dimensions, restarts, parameter)
        elif (parameter, dimensions, restarts) != (None, 1, None):
            raise click.UsageError("--parameter, --dimensions and --restarts need a --method.")
        command(method=method, **others)

    return with_method
