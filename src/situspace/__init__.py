"""Can neural networks learn truth conditions? These names are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from situspace.api.check import WorldCheck
    from situspace.api.comparison import Comparison, compare
    from situspace.api.microworld import Entailment, Meaning, Microworld, open_world
    from situspace.api.model import TrainedModel
    from situspace.api.run import Run, open_run
    from situspace.api.study import Study, open_study
    from situspace.errors import SituspaceError
    from situspace.training.trial import Trial

__all__ = [
    "Comparison",
    "Entailment",
    "Meaning",
    "Microworld",
    "Run",
    "SituspaceError",
    "Study",
    "TrainedModel",
    "Trial",
    "WorldCheck",
    "compare",
    "open_run",
    "open_study",
    "open_world",
]
_HOMES = {
    "SituspaceError": "errors",
    "WorldCheck": "api.check",
    "Comparison": "api.comparison",
    "compare": "api.comparison",
    "Study": "api.study",
    "open_study": "api.study",
    "TrainedModel": "api.model",
    "Trial": "training.trial",
    "Run": "api.run",
    "open_run": "api.run",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a job does not pay for libraries that it does not need."""
    if name not in __all__:
        raise AttributeError(f"module 'situspace' has no attribute '{name}'")
    return getattr(import_module(f"situspace.{_HOMES.get(name, 'api.microworld')}"), name)


def __dir__() -> list[str]:
    return __all__
