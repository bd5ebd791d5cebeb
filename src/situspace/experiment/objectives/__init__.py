"""An objective defines the targets that a network is trained on.

Each module that is imported here registers its objectives in OBJECTIVES.
"""

from situspace.experiment.objectives import entities, truth  # noqa: F401
from situspace.experiment.objectives.objective import OBJECTIVES

__all__ = ["OBJECTIVES"]
