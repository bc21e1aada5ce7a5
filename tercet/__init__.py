"""Turn a video into a continuous-time label by asking people to compare its frames."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tercet.errors import InputError, TercetError
from tercet.version import __version__

if TYPE_CHECKING:
    from tercet.engine.fitting import fit
    from tercet.engine.groups.fitting import fit_groups
    from tercet.engine.groups.measures import generalisation_error, ndcg
    from tercet.engine.learner import Learner
    from tercet.engine.method import Method
    from tercet.workflow.notebook import OpenStudy as open
    from tercet.workflow.scripting import compare, evaluate, fuse, simulate

__all__ = [
    "InputError",
    "Learner",
    "Method",
    "TercetError",
    "__version__",
    "compare",
    "evaluate",
    "fit",
    "fit_groups",
    "fuse",
    "generalisation_error",
    "ndcg",
    "open",
    "simulate",
]

# Imported on first use, so that the command line starts without numba.
_HOMES = {
    "compare": "workflow.scripting.compare",
    "evaluate": "workflow.scripting.evaluate",
    "fuse": "workflow.scripting.fuse",
    "simulate": "workflow.scripting.simulate",
    "fit": "engine.fitting.fit",
    "fit_groups": "engine.groups.fitting.fit_groups",
    "generalisation_error": "engine.groups.measures.generalisation_error",
    "ndcg": "engine.groups.measures.ndcg",
    "Learner": "engine.learner.Learner",
    "Method": "engine.method.Method",
    "open": "workflow.notebook.OpenStudy",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tercet' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"tercet.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
