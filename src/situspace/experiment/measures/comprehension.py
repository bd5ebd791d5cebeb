"""Comprehension scores say how far an output raises belief in a sentence and in its competitors."""

import numpy as np

from situspace.experiment.measures.measure import MEASURES, Answers, Measure
from situspace.space.vectors import comprehension


def _comprehension_scores(answers: Answers) -> tuple[np.ndarray, np.ndarray]:
    """Return each sentence's score and its competitors' mean score, which is NaN without any."""
    competitor_scores = comprehension(answers.competitors, answers.states[answers.competitor_of])
    sums = np.bincount(answers.competitor_of, competitor_scores, len(answers.states))
    counts = np.bincount(answers.competitor_of, minlength=len(answers.states))
    competing = sums / np.where(counts, counts, np.nan)
    return comprehension(answers.targets, answers.states), competing


MEASURES["comprehension"] = Measure(1, ("described", "competing"), _comprehension_scores)
