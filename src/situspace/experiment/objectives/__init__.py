"""What networks can be taught. Each module that is imported here adds to OBJECTIVES."""

from situspace.experiment.objectives import entities, truth  # noqa: F401
from situspace.experiment.objectives.objective import OBJECTIVES

__all__ = ["OBJECTIVES"]
