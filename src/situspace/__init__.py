"""Can neural networks learn truth conditions? These names are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from situspace.errors import SituspaceError
    from situspace.inspection.check import WorldCheck
    from situspace.inspection.comparison import Comparison, compare
    from situspace.inspection.microworld import Entailment, Meaning, Microworld, open_world
    from situspace.inspection.model import TrainedModel
    from situspace.inspection.run import Run, open_run
    from situspace.inspection.study import Study, open_study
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
    "WorldCheck": "inspection.check",
    "Comparison": "inspection.comparison",
    "compare": "inspection.comparison",
    "Study": "inspection.study",
    "open_study": "inspection.study",
    "TrainedModel": "inspection.model",
    "Trial": "training.trial",
    "Run": "inspection.run",
    "open_run": "inspection.run",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a job does not pay for libraries that it does not need."""
    if name not in __all__:
        raise AttributeError(f"module 'situspace' has no attribute '{name}'")
    return getattr(import_module(f"situspace.{_HOMES.get(name, 'inspection.microworld')}"), name)


def __dir__() -> list[str]:
    return __all__
