"""Turn a video into a continuous-time label by asking people to compare its frames."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tercet.errors import InputError, TercetError
from tercet.version import __version__

if TYPE_CHECKING:
    from tercet.api.scripting import compare, evaluate, fuse, simulate
    from tercet.api.study import OpenStudy as open
    from tercet.engine.attributes.fitting import fit_groups
    from tercet.engine.attributes.measures import generalisation_error, ndcg
    from tercet.engine.fitting.cold import fit
    from tercet.engine.fitting.learner import Learner
    from tercet.engine.results.method import Method

# Imported on first use, so that the command line starts without numba.
_HOMES = {
    "compare": "api.scripting.compare",
    "evaluate": "api.scripting.evaluate",
    "fuse": "api.scripting.fuse",
    "simulate": "api.scripting.simulate",
    "fit": "engine.fitting.cold.fit",
    "fit_groups": "engine.attributes.fitting.fit_groups",
    "generalisation_error": "engine.attributes.measures.generalisation_error",
    "ndcg": "engine.attributes.measures.ndcg",
    "Learner": "engine.fitting.learner.Learner",
    "Method": "engine.results.method.Method",
    "open": "api.study.OpenStudy",
}
__all__ = ["InputError", "TercetError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tercet' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"tercet.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
