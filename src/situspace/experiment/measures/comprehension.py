"""How far an output raises belief in the sentence, and in its competitors on average."""

import numpy as np

from situspace.experiment.measures.measure import MEASURES, Answers, Measure
from situspace.space.vectors import comprehension


def _take(answers: Answers) -> tuple[np.ndarray, np.ndarray]:
    each = comprehension(answers.competitors, answers.states[answers.competitor_of])
    sums, counts = (
        np.bincount(answers.competitor_of, w, len(answers.states)) for w in (each, None)
    )
    competing = sums / np.where(counts, counts, np.nan)
    return comprehension(answers.targets, answers.states), competing


MEASURES["comprehension"] = Measure(1, ("described", "competing"), _take)
