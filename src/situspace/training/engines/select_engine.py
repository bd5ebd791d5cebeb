"""This module selects the engine that `training.engine` asks for."""

import logging

from torch import nn

from situspace.errors import SituspaceError
from situspace.experiment.examples import Examples
from situspace.networks.spec import Structure
from situspace.training.engines.compiled_engine import CompiledEngine
from situspace.training.engines.compiler import CompilerError
from situspace.training.engines.engine import Engine, Optimisation
from situspace.training.engines.torch_engine import TorchEngine

log = logging.getLogger(__name__)


def make_engine(
    wanted: str,
    device: str,
    network: nn.Module,
    structure: Structure,
    examples: Examples,
    optimisation: Optimisation,
    seed: int,
) -> Engine:
    """Return the wanted engine. `auto` falls back on torch if the compiled one is unavailable."""
    if wanted != "torch" and device == "cpu" and structure.has_compiled_step:
        try:
            return CompiledEngine(network, structure, examples, optimisation, seed)
        except CompilerError as error:
            if wanted == "compiled":
                raise SituspaceError(
                    f"training.engine is 'compiled', but {error}; use 'auto'"
                ) from None
            log.warning("Training with torch, not the compiled engine: %s.", error)
    return TorchEngine(network, examples, optimisation, seed, device)
