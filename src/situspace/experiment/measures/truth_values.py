"""This measure checks an output's truth value in each situation of a binary space.

An output above ½ counts as "true". A sentence is true in few situations, so accuracy is balanced:
it is the mean of the accuracy where the sentence is true and the accuracy where it is false.
"""

import numpy as np

from situspace.experiment.measures.measure import MEASURES, Answers, Measure


def _accuracies(answers: Answers) -> tuple[np.ndarray, ...]:
    if not answers.binary:
        return ()
    true = answers.targets == 1
    right = (answers.states > 0.5) == true
    by_truth_value = np.ma.masked_array([right, right], mask=[~true, true])
    return by_truth_value.mean(axis=2).mean(axis=0).filled(), right.all(axis=1).astype(float)


MEASURES["truth_values"] = Measure(1, ("balanced_accuracy", "all_right"), _accuracies)
