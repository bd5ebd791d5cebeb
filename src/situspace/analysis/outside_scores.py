"""This module scores the outputs of a model that was trained and run elsewhere."""

import logging
from collections import defaultdict

import numpy as np
import pandas as pd

from situspace.analysis.learning import LEARNT
from situspace.errors import SituspaceError
from situspace.experiment.outputs import Outputs, checked_vectors, require_task
from situspace.experiment.tasks import Task

log = logging.getLogger(__name__)


class Scorer:
    """A scorer takes the runs of one kind of model in turn, and refuses a run that it has had."""

    def __init__(self) -> None:
        self._runs: dict[str, list[tuple[str, np.ndarray, float]]] = defaultdict(list)

    def score(self, outputs: Outputs, task: Task, whole: bool = False) -> pd.DataFrame:
        """Return the scores. Unless they must be `whole`, all training sentences may be absent."""
        require_task(outputs, task)
        evaluation, held_out = task.evaluation, task.evaluation.held_out
        if task.split and not held_out.any():
            raise SituspaceError(f"{outputs.part}: none of its held-out sentences can be scored")
        vectors = checked_vectors(outputs, set(task.sentences["sentence"]), task.vectors.units)
        given = np.array([sentence in vectors for sentence in evaluation.sentences])
        whole = whole or bool(given[~held_out].any()) or not task.split
        for needed, kind in ((held_out, "held-out"), (~held_out & whole, "training")):
            if len(missing := np.flatnonzero(needed & ~given)):
                first = evaluation.sentences[missing[0]]
                raise SituspaceError(
                    f"{outputs.name}: has no row for {len(missing):,} of the {needed.sum():,} "
                    f'{kind} sentences that are scored, such as "{first}"'
                )
        blank = np.zeros(task.vectors.units)
        states = np.array([vectors.get(sentence, blank) for sentence in evaluation.sentences])
        self._require_new(outputs.name, task, states[held_out] if task.split else states)
        scores = evaluation.complete(evaluation.measure(states))[given].reset_index(drop=True)
        _warn_unless_learnt(outputs.name, scores[scores["phase"] == "train"])
        return scores

    def _require_new(self, name: str, task: Task, states: np.ndarray) -> None:
        rounding = _rounding(states)
        for earlier, its_states, its_rounding in self._runs[task.id]:
            if np.abs(states - its_states).max() <= max(rounding, its_rounding):
                raise SituspaceError(
                    f"{name}: has the outputs of {earlier}, apart from rounding, so one model "
                    "would count as two runs. Keep one of them; or, if they are two models, save "
                    "their outputs unrounded."
                )
        self._runs[task.id].append((name, states, rounding))


def _rounding(values: np.ndarray) -> float:
    """Return how far the values may have been moved by the precision that they were saved with."""
    for decimals in range(5):
        if np.abs(values - values.round(decimals)).max() < 1e-7:
            return 0.5 * 10.0**-decimals + 1e-6
    return 2e-3 if np.abs(values - values.astype("float16")).max() < 1e-7 else 1e-5


def _warn_unless_learnt(name: str, trained: pd.DataFrame) -> None:
    # As for a trained network, a fuzzy space judges by the belief in the sentence itself.
    column = "mcc" if "mcc" in trained else "described"
    perfect = 1 if column == "mcc" else trained["ceiling_described"].mean()
    if (score := trained[column].mean()) < LEARNT * perfect:
        log.warning(
            "%s: the model has not learnt its training sentences: their `%s` is %.2f, where %.2f "
            "is perfect, so its results say little. Train it further, and check that its units are "
            "in the order of the targets'.",
            *(name, column, score, perfect),
        )
