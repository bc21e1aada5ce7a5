"""The options of the commands that fit a label, or read curves to set beside one."""

import click

from tercet.cli.options import option_group
from tercet.engine.results.method import TITLES, Method
from tercet.workflow.evaluation.method_names import parse_method
from tercet.workflow.results.trace_files import Hints

METHOD_HELP = "A method may carry its parameter: ste:SIGMA, tste:ALPHA or ckl:MU."


class MethodText(click.ParamType[Method]):
    """A method's name, and perhaps its parameter after a colon."""

    name = "|".join(TITLES)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{self.name}]"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> Method:
        return parse_method(value)


restarts_option = click.option(
    "--restarts",
    type=int,
    help="Random starts, of which the best is kept (the paper: 30).  [default: by the data]",
)
methods_option = click.option(
    "--method", "methods", type=MethodText(), multiple=True, help=f"Repeat for more. {METHOD_HELP}"
)


@option_group(
    "method",
    click.option("--method", type=MethodText(), help=f"By default the study's. {METHOD_HELP}"),
    click.option("--parameter", type=float, help="Sigma of ste, alpha of tste or mu of ckl."),
    click.option("--dimensions", type=int, default=1, help="2 or more gives a map; not for auto."),
    restarts_option,
)
def method_options(
    method: Method | None, parameter: float | None, dimensions: int, restarts: int | None
) -> Method | None:
    """The method that the options describe, or None for the study's own."""
    if method is None:
        if (parameter, dimensions, restarts) != (None, 1, None):
            raise click.UsageError("--parameter, --dimensions and --restarts need a --method.")
        return None
    parameter = method.parameter if parameter is None else parameter
    return Method(method.name, dimensions, restarts, parameter)


@option_group(
    "hints",
    click.option("--video", metavar="NAME", help="Which video the files are of."),
    click.option(
        "--column", metavar="NAME", help="Which column, where they hold different things."
    ),
    click.option(
        "--rate", type=float, metavar="HZ", help="Values a second, in files with no times."
    ),
)
def hint_options(video: str | None, column: str | None, rate: float | None) -> Hints:
    """What the user says about a file of values over time, where the file leaves it open."""
    return Hints(video, column, rate)
