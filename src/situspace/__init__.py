"""situspace tests whether neural networks can learn the truth conditions of sentences.

The names in `__all__` are the whole public API. Start with one of these functions:

- `open_world` opens a world and its language, so that you can ask what sentences mean.
- `open_study` opens a study whose networks you can train in memory.
- `open_run` opens the stored results of a study that the workflow has run.
- `compare` compares the scores of two such studies.

The examples in the docstrings assume `import situspace`. They share the objects `world`, `study`,
`model` and `run`, and the docstrings of `Microworld`, `Study`, `TrainedModel` and `Run` show how
to make them.
"""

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
    from situspace.experiment.counterexamples import Counterexample
    from situspace.training.trial import Trial

__all__ = [
    "Comparison",
    "Counterexample",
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
_MODULES = {
    "SituspaceError": "errors",
    "WorldCheck": "api.check",
    "Comparison": "api.comparison",
    "compare": "api.comparison",
    "Study": "api.study",
    "open_study": "api.study",
    "TrainedModel": "api.model",
    "Counterexample": "experiment.counterexamples",
    "Trial": "training.trial",
    "Run": "api.run",
    "open_run": "api.run",
}


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that a job loads only the libraries that it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'situspace' has no attribute '{name}'")
    return getattr(import_module(f"situspace.{_MODULES.get(name, 'api.microworld')}"), name)


def __dir__() -> list[str]:
    return __all__
