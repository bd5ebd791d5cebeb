"""This module checks whether a network has learnt its training sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from situspace.experiment.examples import frequencies
from situspace.experiment.interpreter import Interpreter
from situspace.experiment.measures.correlation import matthews_correlation
from situspace.experiment.splits import held_out
from situspace.space.vectors import Space, comprehension
from situspace.training.trial import MODEL_KEYS, Trial
from situspace.world.formulas import from_smtlib

LEARNT = 0.8  # A model has learnt if it reaches this share of the targets' own score.
# Rectified outputs stay a little above 0 in many units, so Brouwer et al. (2021) report only 0.65.
LEARNT_RECTIFIED = 0.5
STILL_RISING = 0.01  # the gain in training score between the last two tenths of the epochs
_MOST_SENTENCES = 1000  # a sample of this size gives a model's mean `mcc` to about 0.01


def perfect_training_score(corpus: pd.DataFrame, space: Space, split: int) -> float:
    """Return the mean comprehension score of a split's training targets, weighted by frequency.

    In a fuzzy space it lies well below 1, and a network that has learnt everything gets no more.
    """
    sentences = corpus[corpus["consistent"] & held_out(corpus, split).isna()]
    weights = frequencies(sentences).groupby(sentences["formula"]).sum()
    targets = np.array([space.vector(from_smtlib(formula)) for formula in weights.index])
    return float(np.average(comprehension(targets, targets), weights=weights))


def training_mcc(
    network: Interpreter, trial: Trial, corpus: pd.DataFrame, space: Space
) -> float | None:
    """Return a model's mean `mcc` on its training sentences, weighted by frequency.

    Only those count whose output should be their own truth values. That leaves out a sentence that
    is taught several readings, and one that begins a longer one if every word has a target.
    """
    rows = trial.trained_on(corpus)
    if trial.regime.targets_at == "every_word":
        beginnings = {s[:end] for s in rows["sentence"] for end, c in enumerate(s) if c == " "}
        rows = rows[~rows["sentence"].isin(beginnings)]
    rows = rows[rows["readings"].isna()] if "readings" in rows else rows
    rows = rows.sample(min(len(rows), _MOST_SENTENCES), random_state=0)
    targets = np.reshape([space.vector(from_smtlib(f)) for f in rows["formula"]], (-1, space.units))
    if not (contingent := np.ptp(targets, axis=1) > 0).any():
        return None
    states = network.interpret(rows["sentence"][contingent].tolist())[:, : space.units]
    scores = matthews_correlation(states, targets[contingent])
    return float(np.average(scores, weights=frequencies(rows)[contingent]))


def judge_learning(
    trial: Trial, history: pd.DataFrame, perfect: float, mcc: float | None
) -> dict[str, Any]:
    """Say whether a model has learnt, by its `mcc` if it has one, and else by its history.

    `perfect` is the comprehension score of its targets, which is what a history records.
    """
    rectified = trial.structure.retrieves and trial.regime.loss == "mse"
    share = LEARNT_RECTIFIED if rectified else LEARNT
    scores = history["train_score"]
    kept = scores[history["best"]].item()
    if kept < share * perfect <= scores.iloc[-1]:
        advice = "An early epoch was kept: set `training.validation: last_epoch`."
    elif _is_rising(scores):
        advice = "They were still improving: raise `training.epochs`."
    else:
        loss = "" if trial.regime.loss == "cross_entropy" else "`training.loss: cross_entropy`, "
        advice = (
            f"Try a smaller `training.batch_size` with more `training.epochs`, {loss}or another "
            "`peak_rate` or `width`."
        )
    if trial.structure.family == "bag_of_words":
        advice = f"No setting can help if the language needs word order. {advice}"
    score, perfect = (kept, perfect) if mcc is None else (mcc, 1)
    learnt = not score < share * perfect
    facts = {"learnt": learnt, "score": score, "perfect": perfect, "advice": advice}
    return {"model": str(trial), "architecture": trial.key.architecture} | facts


def learning_warnings(judged: pd.DataFrame) -> Iterator[str]:
    """Yield a warning for each network that has models which did not learn, with what to try."""
    for architecture, trained in judged.groupby("architecture", sort=False):
        if len(failed := trained[~trained["learnt"]]):
            yield (
                f"{len(failed)} of the {len(trained)} {architecture} models have not learnt their "
                f"training sentences: they score {failed['score'].mean():z.2f}, where "
                f"{failed['perfect'].mean():.2f} is perfect, so their results say little. "
                f"{failed['advice'].mode()[0]}"
            )


def _is_rising(scores: pd.Series) -> bool:
    """Return whether the last tenth of the epochs scores clearly above the tenth before it."""
    tenth = max(len(scores) // 10, 1)
    return bool(
        scores.iloc[-tenth:].mean() - scores.iloc[-2 * tenth : -tenth].mean() > STILL_RISING
    )


def thinned(histories: pd.DataFrame, step: int) -> pd.DataFrame:
    """Keep every `step`th epoch of each model, with its first, its best and its last."""
    epochs = histories["epoch"]
    last = histories.groupby(MODEL_KEYS)["epoch"].transform("max").to_numpy()
    return histories[(epochs % step == 0) | (epochs == 1) | (epochs == last) | histories["best"]]
