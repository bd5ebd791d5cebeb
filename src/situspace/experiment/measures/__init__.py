"""A measure turns a network's output for each evaluated sentence into columns of the scores.

Each module that is imported here registers its measure in MEASURES.
"""

import pandas as pd

from situspace.experiment.measures import comprehension, correlation, truth_values  # noqa: F401
from situspace.experiment.measures.measure import MEASURES

__all__ = ["MEASURES", "headline_of"]


def headline_of(scores: pd.DataFrame) -> str:
    """Return the score that a table leads with.

    That is `mcc` in a binary space, or `all_right` in scores that were stored without it.
    """
    return next((name for name in ("mcc", "all_right") if name in scores), "advantage")
