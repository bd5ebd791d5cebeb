"""This module scores the outputs of a model that was trained and run elsewhere."""

import logging
from collections import defaultdict
from itertools import compress

import numpy as np
import pandas as pd

from situspace.analysis.learning import LEARNT
from situspace.errors import SituspaceError
from situspace.experiment.forms import Forms
from situspace.experiment.outputs import Outputs, checked_forms, checked_vectors, require_task
from situspace.experiment.tasks import Task
from situspace.experiment.world_scores import world_scores

log = logging.getLogger(__name__)


class Scorer:
    """A scorer takes the runs of one kind of model in turn, and refuses a run that it has had."""

    def __init__(self) -> None:
        self._runs: dict[str, list[tuple[str, np.ndarray, float]]] = defaultdict(list)
        self._parses: dict[tuple[str, str, frozenset[tuple[str, str]]], str] = {}

    def score(self, outputs: Outputs, task: Task, whole: bool = False) -> pd.DataFrame:
        """Return the scores. Unless they must be `whole`, all training sentences may be absent."""
        require_task(outputs, task)
        evaluation, held_out = task.evaluation, task.evaluation.held_out
        if task.split and not held_out.any():
            raise SituspaceError(f"{outputs.part}: none of its held-out sentences can be scored")
        forms = checked_forms(outputs, task) if outputs.has_forms else None
        if forms:
            vectors = forms.vectors(task.vectors)
        else:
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
        measured = evaluation.measure(states)
        if forms:
            self._require_new_forms(outputs, task)
            measured = measured.join(_form_scores(forms, task), on="sentence")
        else:
            self._require_new(outputs.name, task, states[held_out] if task.split else states)
        if self._parses and self._runs:
            raise SituspaceError(
                f"{outputs.name}: some files have forms and others numbers, so they are not runs "
                "of one kind of model; score each kind by itself"
            )
        scores = evaluation.complete(measured)[given].reset_index(drop=True)
        _warn_unless_learnt(outputs.name, scores[scores["phase"] == "train"])
        return scores

    def _require_new_forms(self, outputs: Outputs, task: Task) -> None:
        tested = set(compress(task.evaluation.sentences, task.evaluation.held_out))
        rows = zip(outputs.sentences, outputs.rows, strict=True)
        seed = str(outputs.others.get("seed", [""])[0])
        key = task.id, seed, frozenset(row for row in rows if row[0] in tested or not tested)
        if key in self._parses:
            raise SituspaceError(
                f"{outputs.name}: has the forms of {self._parses[key]}, so one model would count "
                "as two runs. Keep one of them; or, if they are two models, give each its `seed` "
                "in a column."
            )
        self._parses[key] = outputs.name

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


def _form_scores(forms: Forms, task: Task) -> pd.DataFrame:
    """Return each sentence's verdict and its scores in the world, of which none is unseen."""
    assert task.world
    sentences = task.sentences[task.sentences["sentence"].isin(task.evaluation.sentences)]
    scores = world_scores(forms, sentences, task.world.situations, None)
    scores = scores.drop(columns=["unseen_mcc", "unseen_all_right"])
    return scores.set_axis(sentences["sentence"]).join(forms.verdicts)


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
            "is perfect, so its results say little. Train it further, and check that any units are "
            "in the order of the targets'.",
            *(name, column, score, perfect),
        )
