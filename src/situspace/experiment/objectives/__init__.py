"""What networks can be taught. A name has letters and digits only, for it is part of a model's."""

from situspace.experiment.objectives import entities, truth

OBJECTIVES = {
    "truth": truth.TRUTH,
    "roles": entities.BY_ROLES,
    "atoms": entities.BY_ATOMS,
}
