"""These objectives append a vector of the sentence's entities to its truth conditions."""

import numpy as np

from situspace.experiment.objectives.objective import OBJECTIVES, Objective
from situspace.experiment.objectives.truth import truth_vector
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib


def _by_atoms(space: Space, formula: str) -> np.ndarray:
    """Return the target whose entity vector is composed from the arguments of each atom."""
    return np.concatenate([truth_vector(space, formula), space.entity_vector(from_smtlib(formula))])


def _by_roles(space: Space, formula: str, entity_form: str) -> np.ndarray:
    """Return the target whose entity vector is composed from the fillers of the event's roles.

    That vector is 1 − ∏ over choices of (1 − ∏ over roles of the filler's vector). A λ-term has no
    roles, so its entity vector is composed by atoms.
    """
    if not entity_form:
        return _by_atoms(space, formula)
    return np.concatenate([truth_vector(space, formula), space.vector(from_smtlib(entity_form))])


OBJECTIVES["roles"] = Objective(
    "entities by roles", 1, _by_roles, ("formula", "entity_form"), entities=True
)
OBJECTIVES["atoms"] = Objective("entities by atoms", 1, _by_atoms, entities=True)
