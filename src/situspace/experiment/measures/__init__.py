"""A measure turns a network's output for each evaluated sentence into columns of the scores.

Each module that is imported here registers its measure in MEASURES.
"""

from situspace.experiment.measures import comprehension, truth_values  # noqa: F401
from situspace.experiment.measures.measure import MEASURES

__all__ = ["MEASURES"]
