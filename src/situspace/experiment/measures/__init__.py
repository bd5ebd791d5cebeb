"""What is read off a network for each evaluated sentence, as columns of the scores.

Each module that is imported here adds to MEASURES.
"""

from situspace.experiment.measures import comprehension, truth_values  # noqa: F401
from situspace.experiment.measures.measure import MEASURES

__all__ = ["MEASURES"]
