"""This objective trains a network on the truth conditions alone."""

import numpy as np

from situspace.experiment.objectives.objective import OBJECTIVES, Objective
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib


def truth_vector(space: Space, formula: str) -> np.ndarray:
    return space.vector(from_smtlib(formula))


OBJECTIVES["truth"] = Objective("without entities", 1, truth_vector)
