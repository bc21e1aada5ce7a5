"""Pages and actions that are imported on first use, so that the window opens quickly."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any


def late(name: str) -> Callable[..., Any]:
    """`name` is "module.function" or "module.Class", within gui."""
    module, _, attribute = name.rpartition(".")
    return lambda *arguments: resolve_name(f"tercet.gui.{module}:{attribute}")(*arguments)
