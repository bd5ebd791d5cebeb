"""Whether an output has the right truth value in each situation of a binary space.

An output above ½ says "true". A sentence is true in few situations, so the share that is right is
balanced: the mean of the share among the situations where it is true and that among the others.
"""

import numpy as np

from situspace.experiment.measures.measure import MEASURES, Answers, Measure


def _take(answers: Answers) -> tuple[np.ndarray, ...]:
    if not np.isin(answers.targets, (0, 1)).all():
        return ()
    true = answers.targets == 1
    right = (answers.states > 0.5) == true
    sides = np.ma.masked_array([right, right], mask=[~true, true])
    return sides.mean(axis=2).mean(axis=0).filled(), right.all(axis=1).astype(float)


MEASURES["truth_values"] = Measure(1, ("balanced_accuracy", "all_right"), _take)
