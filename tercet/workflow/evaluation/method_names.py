"""The fitting methods as people read and type them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tercet.engine.results.method import PARAMETERS, TITLES, Method
from tercet.errors import InputError

PAPER_METHODS = (
    Method("ste"),
    Method("tste", parameter=2.0),
    Method("tste", parameter=10.0),
    Method("gnmds"),
    Method("ckl", parameter=2.0),
    Method("ckl", parameter=10.0),
)
COMPARED_METHODS = (Method(), *PAPER_METHODS)


def parse_method(text: str | Method) -> Method:
    """Parse a name, and perhaps the method's parameter after a colon: "tste:2"."""
    if isinstance(text, Method):
        return text
    name, value = name_and_number(text)
    return Method(name.replace("-", ""), parameter=value)


def name_and_number(text: str) -> tuple[str, float | None]:
    """Split NAME or NAME:NUMBER."""
    name, colon, number = text.partition(":")
    try:
        return name.strip().lower(), float(number) if colon else None
    except ValueError:
        raise InputError(f'In "{text}", a number must follow the colon.') from None


def method_text(method: Method) -> str:
    """The inverse of `parse_method`."""
    return method.name if method.parameter is None else f"{method.name}:{method.parameter:g}"


def method_title(method: Method) -> str:
    parts = [TITLES[method.name]]
    if method.parameter is not None:
        parts.append(f"{PARAMETERS[method.name][0]} = {method.parameter:.3g}")
    if method.dimensions > 1:
        parts.append(f"{method.dimensions}-D")
    return ", ".join(parts)


def shaped(
    methods: Iterable[Method], dimensions: Sequence[int], restarts: int | None
) -> tuple[Method, ...]:
    """Each method once in each number of dimensions. The automatic one stays as it is."""
    varied = (
        method
        if method.name == "auto"
        else replace(
            method,
            dimensions=method.dimensions if count == 1 else count,
            restarts=method.restarts if restarts is None else restarts,
        )
        for method in methods
        for count in dimensions
    )
    return tuple(dict.fromkeys(varied))
